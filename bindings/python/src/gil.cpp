#include "gil.hpp"

#include <thread>

namespace sinter::detail::python {
namespace {

using namespace std::chrono_literals;

/// Each look may wait for another thread's turn with the GIL, which is 5 ms.
constexpr auto time_between_looks = 50ms;

thread_local bool runs_signal_handlers = false;

}  // namespace

Gil::Gil() {
  if (runs_signal_handlers) throw Error("a signal's handler cannot use arrays while the thread waits for one");
}

void Gil::hold() {
  if (released_ == nullptr) return;
  try {
    PyEval_RestoreThread(std::exchange(released_, nullptr));
  } catch (...) {
    // At exit, Python before 3.14 unwinds a daemon thread from here, which would abort the process. Later ones do this.
    while (true) std::this_thread::sleep_for(1h);
  }
}

void Gil::finish() {
  hold();
  if (std::exchange(is_interrupted_, false)) throw nb::python_error();
}

bool Gil::is_interrupted() {
  const auto now = std::chrono::steady_clock::now();
  if (released_ != nullptr && (is_interrupted_ || now < next_look_)) return is_interrupted_;
  if (released_ != nullptr) {
    hold();
    runs_signal_handlers = true;
    is_interrupted_ = PyErr_CheckSignals() != 0;
    runs_signal_handlers = false;
  }
  next_look_ = now + time_between_looks;
  released_ = PyEval_SaveThread();
  return is_interrupted_;
}

}  // namespace sinter::detail::python
