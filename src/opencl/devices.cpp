#include "sinter/opencl/devices.hpp"

#include <fmt/core.h>

#include <sstream>

#include "base/containers.hpp"
#include "eval/evaluate.hpp"
#include "opencl/built.hpp"

namespace sinter {
namespace {

const runtime::DeviceInfo& info_of(const Device& device) { return detail::DeviceAccess::context_of(device).device(); }
cl::Platform platform_of(const Device& device) { return cl::Platform(info_of(device).platform); }

DeviceKind kind_of(const Device& device) {
  return device.is_gpu() ? DeviceKind::gpu : info_of(device).is_cpu ? DeviceKind::cpu : DeviceKind::accelerator;
}

/// Platforms name a CPU as they like, but a machine has one. Other devices are the same if their identifiers are, or
/// where they have none, their names.
bool is_same_hardware(const Device& a, const Device& b) {
  if (platform_of(a)() == platform_of(b)() || kind_of(a) != kind_of(b)) return false;
  if (kind_of(a) == DeviceKind::cpu) return true;
  const auto identifier = [](const Device& device) {
    std::array<cl_uchar, CL_UUID_SIZE_KHR> uuid{};
    const bool known =
        clGetDeviceInfo(info_of(device).device(), CL_DEVICE_UUID_KHR, uuid.size(), uuid.data(), nullptr) == CL_SUCCESS;
    return known ? std::optional(uuid) : std::nullopt;
  };
  return identifier(a) && identifier(b) ? identifier(a) == identifier(b) : a.name() == b.name();
}

}  // namespace

std::string detail::query_bytes(const Device& device, cl_device_info what) {
  size_t size = 0;
  const cl_int status = clGetDeviceInfo(info_of(device).device(), what, 0, nullptr, &size);
  if (status == CL_INVALID_VALUE)
    throw DeviceError(fmt::format("query: {} has no answer to {:#x}", device.name(), what));
  runtime::check_query(status);
  std::string bytes(size, '\0');
  runtime::check_query(clGetDeviceInfo(info_of(device).device(), what, size, bytes.data(), nullptr));
  return bytes;
}

bool DeviceProperties::has_extension(const std::string& extension) const { return contains(extensions, extension); }

std::vector<Platform> platforms() {
  std::vector<Platform> all;
  for (const cl::Platform& platform : runtime::all_platforms()) {
    all.push_back({runtime::ask<CL_PLATFORM_NAME>(platform), runtime::ask<CL_PLATFORM_VENDOR>(platform),
                   runtime::ask<CL_PLATFORM_VERSION>(platform), devices()});
    std::erase_if(all.back().devices, [&](const Device& device) { return platform_of(device)() != platform(); });
    for (const runtime::UnusableDevice& device : runtime::unusable_devices()) {
      if (device.platform == platform()) all.back().passed_over.push_back({device.name, device.reason});
    }
  }
  return all;
}

std::vector<Device> devices(DeviceKind kind) {
  std::vector<Device> some = devices();
  std::erase_if(some, [&](const Device& device) { return kind_of(device) != kind; });
  return some;
}

DeviceProperties properties(const Device& device) {
  const cl::Device& native = info_of(device).device;
  const Target& target = detail::DeviceAccess::context_of(device).target();
  DeviceProperties found{};
  found.name = device.name();
  found.vendor = runtime::ask<CL_DEVICE_VENDOR>(native);
  found.version = runtime::ask<CL_DEVICE_VERSION>(native);
  found.driver = runtime::ask<CL_DRIVER_VERSION>(native);
  found.platform = runtime::ask<CL_PLATFORM_NAME>(platform_of(device));
  found.kind = kind_of(device);
  const std::vector<Device> all = devices();
  for (size_t earlier = 0; earlier < all.size() && info_of(all[earlier]).device() != native() && !found.same_as;
       ++earlier) {
    if (is_same_hardware(all[earlier], device)) found.same_as = earlier;
  }
  found.compute_units = target.compute_units;
  found.max_group_size = static_cast<int64_t>(runtime::ask<CL_DEVICE_MAX_WORK_GROUP_SIZE>(native));
  std::copy_n(runtime::ask<CL_DEVICE_MAX_WORK_ITEM_SIZES>(native).begin(), 3, found.max_group_extents.begin());
  found.memory_bytes = info_of(device).memory_bytes;
  found.local_memory_bytes = target.local_memory_bytes;
  found.max_buffer_bytes = target.max_buffer_bytes;
  std::istringstream words(runtime::ask<CL_DEVICE_EXTENSIONS>(native));
  for (std::string word; words >> word;) found.extensions.push_back(word);
  found.has_fp64 = target.has_fp64;
  found.has_fp16 = found.has_extension("cl_khr_fp16");
  found.has_images = runtime::ask<CL_DEVICE_IMAGE_SUPPORT>(native) != 0;
  found.takes_spirv = opencl::takes_spirv(info_of(device));
  found.runs_out_of_order =
      (runtime::ask<CL_DEVICE_QUEUE_PROPERTIES>(native) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  return found;
}

std::string why_chosen() { return runtime::reason_for_choice(); }

void release_cached_resources() {
  runtime::finish_all();
  opencl::forget_built_programs();
  for (runtime::Context* context : runtime::opened_contexts()) lazy::release_caches(*context);
}

}  // namespace sinter
