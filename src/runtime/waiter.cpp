#include "runtime/waiter.hpp"

#include <utility>

namespace sinter::detail::runtime {
namespace {

thread_local Waiter* current_waiter = nullptr;

}  // namespace

Waiter::Waiter() : outer_(std::exchange(current_waiter, this)) {}
Waiter::~Waiter() { current_waiter = outer_; }
Waiter* Waiter::current() { return current_waiter; }

void prepare_to_wait() {
  if (current_waiter != nullptr && current_waiter->is_interrupted()) throw Interrupted();
}

}  // namespace sinter::detail::runtime
