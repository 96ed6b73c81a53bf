#pragma once

// The build limits this to OpenCL 1.2.
#include <CL/opencl.hpp>

#include <cstdint>
#include <string>

namespace sinter::detail::runtime {

struct DeviceInfo {
  cl::Device device;
  cl_platform_id platform = nullptr;
  std::string name;
  /// All that a built program depends on, apart from its source.
  std::string identity;
  std::string build_options, user_build_options;
  bool is_gpu = false;
  bool is_cpu = false;
  bool shares_host_memory = false;
  /// NVIDIA's own driver. Other platforms drive its devices too.
  bool is_nvidia = false;
  std::int64_t memory_bytes = 0;

  /// See dry_run.hpp.
  bool is_dry() const { return device() == nullptr; }
};

/// A driver's threads and handles do not outlive `fork`, so a child of a process that has used one would hang.
void note_driver_in_use();
bool is_forked();

bool is_out_of_memory(cl_int status);
/// Whether the status could come from any call, and so says nothing of what was asked.
bool is_lack_of_resources(cl_int status);

/// Throws OutOfMemory or DeviceError, which says what was being done, unless `status` is success.
void check(cl_int status, const char* doing, const DeviceInfo& device);
void check_query(cl_int status);

/// `getInfo`, but a failure throws. A question that the driver does not know gives zeros.
template <cl_uint name, class Object>
auto ask(const Object& object) {
  cl_int status = CL_SUCCESS;
  auto answer = object.template getInfo<name>(&status);
  if (status == CL_INVALID_VALUE) return decltype(answer)();
  check_query(status);
  return answer;
}

/// The platforms, of which there are none where no driver is installed.
std::vector<cl::Platform> all_platforms();

/// False too if the driver cannot say, so that nothing is freed early.
bool is_done(const cl::Event& event);

}  // namespace sinter::detail::runtime
