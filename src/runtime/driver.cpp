#include "runtime/driver.hpp"

#include <fmt/core.h>

#include <atomic>

#include "base/os.hpp"
#include "runtime/context.hpp"
#include "sinter/error.hpp"

namespace sinter::detail::runtime {
namespace {

std::atomic<bool> forked;

void check_for(std::string_view subject, cl_int status, const char* doing) {
  if (status == CL_SUCCESS) return;
  if (is_out_of_memory(status)) throw OutOfMemory(fmt::format("{} ran out of memory while {}", subject, doing));
  throw DeviceError(fmt::format("{} failed with OpenCL error {} while {}", subject, status, doing));
}

}  // namespace

void note_driver_in_use() {
  check_not_forked();
  static std::once_flag once;
  std::call_once(once, [] { os::after_fork_in_child([] { forked = true; }); });
}

bool is_forked() { return forked.load(std::memory_order_relaxed); }

void check_not_forked() {
  if (!is_forked()) return;
  throw DeviceError(
      "this process was made by fork() after its parent had used OpenCL, and drivers do not work in such a child: "
      "fork before the first array is made, or start a new program");
}

bool is_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
         status == CL_INVALID_BUFFER_SIZE;
}

bool is_lack_of_resources(cl_int status) { return status == CL_OUT_OF_RESOURCES || is_out_of_memory(status); }

void check(cl_int status, const char* doing, const DeviceInfo& device) { check_for(device.name, status, doing); }
void check_query(cl_int status) { check_for("the driver", status, "answering a query"); }

std::vector<cl::Platform> all_platforms() {
  note_driver_in_use();
  std::vector<cl::Platform> platforms;
  if (const cl_int status = cl::Platform::get(&platforms); is_lack_of_resources(status)) check_query(status);
  return platforms;
}

bool is_done(const cl::Event& event) {
  cl_int state = CL_QUEUED;
  return event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &state) == CL_SUCCESS && state <= CL_COMPLETE;
}

}  // namespace sinter::detail::runtime
