#pragma once

// The build limits this to OpenCL 1.2.
#include <CL/opencl.hpp>

#include <cstdint>
#include <string>

namespace sinter::runtime {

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
  std::int64_t memory_bytes = 0;
};

bool is_out_of_memory(cl_int status);

/// Throws OutOfMemory or DeviceError, which says what was being done, unless `status` is success.
void check(cl_int status, const char* doing, const DeviceInfo& device);

}  // namespace sinter::runtime
