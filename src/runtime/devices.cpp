// Finds the devices, describes them to the compiler, and chooses one.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>

#include "runtime/open.hpp"
#include "sinter/error.hpp"

namespace sinter::runtime {
namespace {

thread_local Context* scoped_context = nullptr;

DeviceInfo inspect(const cl::Platform& platform, const cl::Device& device) {
  DeviceInfo info;
  info.device = device;
  info.platform = platform();
  info.name = device.getInfo<CL_DEVICE_NAME>();
  // A simulator claims every type, and is then given the GPU's schedule.
  info.is_gpu = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU) != 0;
  info.is_cpu = !info.is_gpu && (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
  info.shares_host_memory = info.is_cpu || device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != 0;
  info.memory_bytes = static_cast<std::int64_t>(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
  const bool rounds = (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  const std::string rounding = rounds ? " -cl-fp32-correctly-rounded-divide-sqrt" : "";
  info.build_options = "-cl-std=CL1.2 -w" + rounding;
  info.user_build_options = "-w" + rounding;
  info.identity =
      fmt::format("{}\n{}\n{}\n{}\n{}\n", info.name, device.getInfo<CL_DEVICE_VERSION>(),
                  device.getInfo<CL_DRIVER_VERSION>(), platform.getInfo<CL_PLATFORM_VERSION>(), info.build_options);
  return info;
}

Target describe(const DeviceInfo& info) {
  const cl::Device& device = info.device;
  Target target;
  target.schedule = info.is_cpu ? Target::Schedule::cpu : Target::Schedule::gpu;
  target.is_cpu = info.is_cpu;
  target.compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  target.max_group_size = static_cast<int>(std::min<size_t>(
      {device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(), device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()[0], 1024}));
  target.max_argument_bytes = static_cast<int>(std::min<size_t>(device.getInfo<CL_DEVICE_MAX_PARAMETER_SIZE>(), 4096));
  target.local_memory_bytes = static_cast<std::int64_t>(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
  target.cache_bytes =
      std::max<std::int64_t>(static_cast<std::int64_t>(device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>()), 4 << 20);
  target.max_buffer_bytes = static_cast<std::int64_t>(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
  target.has_fp64 = device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0;
  target.has_blas = has_blas() && !info.is_cpu;
  cl_uint generation = 0;
  if (device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_device_attribute_query") != std::string::npos) {
    device.getInfo(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, &generation);
  }
  target.has_ptx = generation >= 8;
  return target;
}

std::vector<Context*> discover() {
  std::vector<Context*> contexts;
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);  // fails where no driver is installed, which leaves the list empty
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      if (device.getInfo<CL_DEVICE_AVAILABLE>() == 0 || device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == 0) continue;
      const DeviceInfo& info = *new DeviceInfo(inspect(platform, device));
      contexts.push_back(new Context(info, describe(info)));
    }
  }
  return contexts;
}

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

bool matches(const std::string& wish, size_t position, const DeviceInfo& device) {
  if (wish == "gpu") return device.is_gpu;
  if (wish == "cpu") return device.is_cpu;
  size_t index = 0;
  const char* end = wish.data() + wish.size();
  // A larger number is part of a name, as in 4090.
  if (const auto parsed = std::from_chars(wish.data(), end, index);
      parsed.ptr == end && !wish.empty() && wish.size() <= 2) {
    return index == position;
  }
  return lower_case(device.name).find(wish) != std::string::npos;
}

std::string wished_device() {
  const char* variable = std::getenv("SINTER_DEVICE");
  return variable != nullptr ? variable : "";
}

/// The devices that `SINTER_DEVICE` allows, the best first.
std::vector<Context*> candidates() {
  const std::vector<Context*>& contexts = all_contexts();
  if (contexts.empty()) {
    throw DeviceError(
        "there is no OpenCL device: install your GPU's OpenCL driver, or PoCL for the CPU (pocl-opencl-icd)");
  }
  std::vector<Context*> allowed;
  std::string list;
  for (size_t position = 0; position < contexts.size(); ++position) {
    const DeviceInfo& device = contexts[position]->device();
    const char* kind = device.is_gpu ? "gpu" : device.is_cpu ? "cpu" : "accelerator";
    list += fmt::format("\n  {}: {} ({})", position, device.name, kind);
    if (matches(lower_case(wished_device()), position, device)) allowed.push_back(contexts[position]);
  }
  if (allowed.empty())
    throw DeviceError(fmt::format("SINTER_DEVICE={} matches none of the devices:{}", wished_device(), list));
  const auto merit = [](const Context* context) {
    const DeviceInfo& device = context->device();
    return std::tuple(device.is_gpu, !device.shares_host_memory, context->target().compute_units);
  };
  std::stable_sort(allowed.begin(), allowed.end(),
                   [&](const Context* a, const Context* b) { return merit(a) > merit(b); });
  return allowed;
}

std::atomic<Context*> taken_in_turn = nullptr;

Context& chosen_context() {
  if (Context* taken = taken_in_turn.load(std::memory_order_acquire)) return *taken;
  static Context& best = *candidates()[0];
  return best;
}

}  // namespace

const std::vector<Context*>& all_contexts() {
  static const auto& contexts = *new std::vector<Context*>(discover());
  return contexts;
}

Context& current_context() { return scoped_context != nullptr ? *scoped_context : chosen_context(); }

void choose_in_turn(size_t turn) {
  std::vector<Context*> peers = candidates();
  // Another platform may offer the same hardware again.
  const DeviceInfo& best = peers[0]->device();
  std::erase_if(peers, [&](const Context* context) {
    const DeviceInfo& device = context->device();
    return device.platform != best.platform || device.is_gpu != best.is_gpu ||
           device.shares_host_memory != best.shares_host_memory;
  });
  Context* none = nullptr;
  taken_in_turn.compare_exchange_strong(none, peers[turn % peers.size()]);
}

std::string reason_for_choice() {
  const Context& chosen = chosen_context();
  if (all_contexts().size() == 1) return "it is the only device";
  if (taken_in_turn != nullptr) return "the ranks on a machine take its best devices in turn";
  const std::string order =
      "GPUs come first, then those with memory of their own, then those with the most compute units";
  if (!wished_device().empty())
    return fmt::format("it matches SINTER_DEVICE={}; among several matches, {}", wished_device(), order);
  return (chosen.is_gpu() ? "" : "there is no GPU; ") + order;
}

Context& adopted_context(const cl::Context& context, const cl::CommandQueue& queue) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  for (Context* known : opened_contexts()) {
    if (known->open().queue() == queue()) return *known;
  }
  const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
  const DeviceInfo& info = *new DeviceInfo(inspect(cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()), device));
  Context& adopted = *new Context(info, describe(info));
  adopted.open_as(new Context::Open(adopted, context, queue));
  return adopted;
}

Context* exchange_scoped_context(Context* context) { return std::exchange(scoped_context, context); }

bool is_out_of_memory(cl_int status) {
  return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
         status == CL_INVALID_BUFFER_SIZE;
}

void check(cl_int status, const char* doing, const DeviceInfo& device) {
  if (status == CL_SUCCESS) return;
  if (is_out_of_memory(status)) throw OutOfMemory(fmt::format("{} ran out of memory while {}", device.name, doing));
  throw DeviceError(fmt::format("{} failed with OpenCL error {} while {}", device.name, status, doing));
}

}  // namespace sinter::runtime
