#pragma once

// Recording is over in a moment, so it keeps the GIL. The first wait lets go of it, until the call has ended: no thread
// that holds it then waits for one of our locks, whose owner may need it to look for signals.

#include <chrono>

#include "objects.hpp"
#include "runtime/waiter.hpp"

namespace sinter::detail::python {

class Gil final : runtime::Waiter {
 public:
  Gil();
  ~Gil() { hold(); }

  void hold();
  /// Holds it, and throws what a signal's handler has raised during a wait.
  void finish();

 private:
  bool is_interrupted() override;

  PyThreadState* released_ = nullptr;
  std::chrono::steady_clock::time_point next_look_;
  bool is_interrupted_ = false;
};

/// Runs an action that may wait, and that touches no Python object.
template <class Action>
auto waiting(Gil& gil, const Action& action) {
  try {
    auto result = action();
    gil.finish();
    return result;
  } catch (...) {
    gil.finish();
    throw;
  }
}

template <class Action>
auto waiting(const Action& action) {
  Gil gil;
  return waiting(gil, action);
}

}  // namespace sinter::detail::python
