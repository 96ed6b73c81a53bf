#include "runtime/waits.hpp"

#include <chrono>
#include <future>

#include "runtime/waiter.hpp"

namespace sinter::detail::runtime {
namespace {

using namespace std::chrono_literals;

/// A GPU's driver spins in its own waits too, and may be slow to call back. On a CPU, spinning takes a core from the
/// kernels, which made those of a few milliseconds up to 1.4 times as slow.
constexpr auto longest_spin = 50ms;
constexpr auto longest_sleep = 20ms;

/// Ready once the command has ended, if the driver calls back.
std::future<void> end_of(cl::Event& event) {
  auto ended = std::make_unique<std::promise<void>>();
  std::future<void> future = ended->get_future();
  const auto tell = [](cl_event /*event*/, cl_int /*status*/, void* promise) {
    std::unique_ptr<std::promise<void>>(static_cast<std::promise<void>*>(promise))->set_value();
  };
  if (event.setCallback(CL_COMPLETE, tell, ended.get()) != CL_SUCCESS) return {};
  static_cast<void>(ended.release());  // NOLINT(bugprone-unused-return-value): the callback owns it
  return future;
}

bool is_under_way(const cl::Event& event) {
  cl_int state = CL_COMPLETE;
  return event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &state) == CL_SUCCESS && state > CL_COMPLETE;
}

}  // namespace

bool wait_for(cl::Event event, const cl::CommandQueue& queue, const DeviceInfo& device) {
  if (Waiter* waiter = Waiter::current(); waiter != nullptr && queue.flush() == CL_SUCCESS) {
    const auto end_of_spin = std::chrono::steady_clock::now() + (device.is_gpu ? longest_spin : 0ms);
    for (std::future<void> ended; is_under_way(event);) {
      if (waiter->is_interrupted()) return false;
      if (std::chrono::steady_clock::now() < end_of_spin) continue;
      if (!ended.valid()) ended = end_of(event);
      if (!ended.valid() || ended.wait_for(longest_sleep) == std::future_status::ready) break;
    }
  }
  return event.wait() == CL_SUCCESS;
}

void let_drain(const cl::CommandQueue& queue, const DeviceInfo& device) {
  if (Waiter::current() == nullptr) return;
  prepare_to_wait();
  cl::Event last;
  if (queue.enqueueMarkerWithWaitList(nullptr, &last) == CL_SUCCESS && !wait_for(last, queue, device))
    prepare_to_wait();
}

}  // namespace sinter::detail::runtime
