// Finds the devices, and describes them to the compiler.

#include <fmt/core.h>

#include <algorithm>

#include "base/os.hpp"
#include "runtime/open.hpp"
#include "sinter/error.hpp"

namespace sinter::detail::runtime {
namespace {

/// As 12, from a text such as "OpenCL C 1.2 Mesa". It is 0 if there is none.
int version_in(std::string_view text) {
  const size_t point = text.find('.');
  if (point == 0 || point >= text.size() - 1 || text.empty()) return 0;
  return 10 * (text[point - 1] - '0') + (text[point + 1] - '0');
}

/// Why the device cannot run our kernels, or nothing. An old driver need not answer the questions that follow these.
std::string reason_to_pass_over(const cl::Device& device) {
  const auto is_old = [](const std::string& version) { return version_in(version) < 12; };
  const std::string version = ask<CL_DEVICE_VERSION>(device);
  if (is_old(version)) return fmt::format("it has {}, and sinter needs 1.2", version);
  if (ask<CL_DEVICE_AVAILABLE>(device) == 0) return "it is not available";
  if (ask<CL_DEVICE_COMPILER_AVAILABLE>(device) == 0) return "its driver has no compiler";
  const std::string language = ask<CL_DEVICE_OPENCL_C_VERSION>(device);
  if (is_old(language)) return fmt::format("it has {}, and sinter needs 1.2", language);
  if (ask<CL_DEVICE_ENDIAN_LITTLE>(device) == 0) return "it is big-endian";
  if (ask<CL_DEVICE_PROFILE>(device) == "EMBEDDED_PROFILE" &&
      ask<CL_DEVICE_EXTENSIONS>(device).find("cles_khr_int64") == std::string::npos)
    return "it has no 64-bit integers";
  return "";
}

DeviceInfo inspect(const cl::Platform& platform, const cl::Device& device) {
  DeviceInfo info;
  info.device = device;
  info.platform = platform();
  info.name = ask<CL_DEVICE_NAME>(device);
  // A simulator claims every type, and is then given the GPU's schedule.
  info.is_gpu = (ask<CL_DEVICE_TYPE>(device) & CL_DEVICE_TYPE_GPU) != 0;
  info.is_cpu = !info.is_gpu && (ask<CL_DEVICE_TYPE>(device) & CL_DEVICE_TYPE_CPU) != 0;
  info.shares_host_memory = info.is_cpu || ask<CL_DEVICE_HOST_UNIFIED_MEMORY>(device) != 0;
  info.is_nvidia = ask<CL_PLATFORM_NAME>(platform).starts_with("NVIDIA");
  info.memory_bytes = static_cast<std::int64_t>(ask<CL_DEVICE_GLOBAL_MEM_SIZE>(device));
  const bool rounds = (ask<CL_DEVICE_SINGLE_FP_CONFIG>(device) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  const std::string rounding = rounds ? " -cl-fp32-correctly-rounded-divide-sqrt" : "";
  // Under rusticl on a CPU, a function that is not inlined crashes if it has an array of its own.
  const bool inlines = ask<CL_PLATFORM_NAME>(platform) == "rusticl";
  info.build_options = "-cl-std=CL1.2 -w" + rounding + (inlines ? " -Dnoinline=always_inline" : "");
  info.user_build_options = "-w" + rounding;
  info.identity = fmt::format("{}\n{}\n{}\n{}\n{}\n", info.name, ask<CL_DEVICE_VERSION>(device),
                              ask<CL_DRIVER_VERSION>(device), ask<CL_PLATFORM_VERSION>(platform), info.build_options);
  return info;
}

Target describe(const DeviceInfo& info) {
  const cl::Device& device = info.device;
  Target target;
  // A CPU's driver that has no vectors, such as Mesa's, runs items side by side as a GPU does.
  target.is_cpu = info.is_cpu && ask<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(device) > 1;
  target.gpu_schedules = !target.is_cpu;
  target.compute_units = static_cast<int>(ask<CL_DEVICE_MAX_COMPUTE_UNITS>(device));
  target.max_group_size = static_cast<int>(std::min<size_t>(
      {ask<CL_DEVICE_MAX_WORK_GROUP_SIZE>(device), ask<CL_DEVICE_MAX_WORK_ITEM_SIZES>(device)[0], 1024}));
  target.max_argument_bytes = static_cast<int>(std::min<size_t>(ask<CL_DEVICE_MAX_PARAMETER_SIZE>(device), 4096));
  target.local_memory_bytes = static_cast<std::int64_t>(ask<CL_DEVICE_LOCAL_MEM_SIZE>(device));
  target.cache_bytes =
      std::max<std::int64_t>(static_cast<std::int64_t>(ask<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(device)), 4 << 20);
  target.max_buffer_bytes = static_cast<std::int64_t>(ask<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(device));
  target.has_fp64 = ask<CL_DEVICE_DOUBLE_FP_CONFIG>(device) != 0;
  cl_uint generation = 0;
  if (info.is_nvidia && ask<CL_DEVICE_EXTENSIONS>(device).find("cl_nv_device_attribute_query") != std::string::npos) {
    check_query(device.getInfo(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, &generation));
  }
  target.has_ptx = generation >= 8;
  target.has_double_matrices = generation >= 9;
  return target;
}

struct Discovery {
  std::vector<Context*> contexts;
  std::vector<UnusableDevice> unusable;
};

Discovery discover() {
  Discovery all;
  std::vector<std::pair<DeviceInfo, Target>> found;
  cl_int failure = CL_SUCCESS;
  // PoCL and LLVM take over most signals as they start. Java then divides by zero with no exception.
  const os::KeptSignalHandlers handlers;
  for (const cl::Platform& platform : all_platforms()) {
    std::vector<cl::Device> devices;
    if (const cl_int status = platform.getDevices(CL_DEVICE_TYPE_ALL, &devices); status != CL_SUCCESS) failure = status;
    for (const cl::Device& device : devices) {
      if (std::string reason = reason_to_pass_over(device); !reason.empty()) {
        all.unusable.push_back({platform(), ask<CL_DEVICE_NAME>(device), std::move(reason)});
        continue;
      }
      const DeviceInfo info = inspect(platform, device);
      found.emplace_back(info, describe(info));
    }
  }
  // A driver whose hardware has gone must not hide the others.
  if (found.empty() && is_lack_of_resources(failure)) check_query(failure);
  for (const auto& [info, target] : found) all.contexts.push_back(new Context(*new DeviceInfo(info), target));
  return all;
}

const Discovery& discovery() {
  static const Discovery& only = *new Discovery(discover());
  return only;
}

}  // namespace

const std::vector<Context*>& all_contexts() { return discovery().contexts; }
const std::vector<UnusableDevice>& unusable_devices() { return discovery().unusable; }

Context& adopted_context(const cl::Context& context, const cl::CommandQueue& queue) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  for (Context* known : opened_contexts()) {
    if (known->open().queue() == queue()) return *known;
  }
  const cl::Device device = ask<CL_QUEUE_DEVICE>(queue);
  if (const std::string reason = reason_to_pass_over(device); !reason.empty())
    throw DeviceError(fmt::format("adopt: {} cannot be used: {}", ask<CL_DEVICE_NAME>(device), reason));
  const DeviceInfo info = inspect(cl::Platform(ask<CL_DEVICE_PLATFORM>(device)), device);
  const Target target = describe(info);
  Context& adopted = *new Context(*new DeviceInfo(info), target);
  adopted.open_as(new Context::Open(adopted, context, queue));
  return adopted;
}

}  // namespace sinter::detail::runtime
