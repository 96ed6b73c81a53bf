#include "runtime/dry_run.hpp"

#include <fmt/core.h>

#include "runtime/open.hpp"
#include "sinter/error.hpp"

namespace sinter::detail::runtime {

Context& dry_context(std::string_view kind) {
  if (kind != "gpu" && kind != "cpu") throw DeviceError(fmt::format("SINTER_DRY_RUN={} is neither gpu nor cpu", kind));
  const bool gpu = kind == "gpu";
  DeviceInfo& device = *new DeviceInfo;
  device.name = fmt::format("a dry run for a {}", kind);
  device.is_gpu = gpu;
  device.is_cpu = device.shares_host_memory = !gpu;
  device.memory_bytes = std::int64_t{80} << 30;
  const Target target{.gpu_schedules = gpu,
                      .compute_units = gpu ? 132 : 2,
                      .max_group_size = 1024,
                      .max_argument_bytes = gpu ? 4096 : 1024,
                      .local_memory_bytes = gpu ? 48 << 10 : 1 << 20,
                      .cache_bytes = gpu ? 4 << 20 : 32 << 20,
                      .max_buffer_bytes = device.memory_bytes / 4,
                      .has_ptx = gpu,
                      .has_double_matrices = gpu,
                      .is_cpu = !gpu};
  Context& context = *new Context(device, target);
  context.open_as(new Context::Open(context, {}, {}));
  return context;
}

}  // namespace sinter::detail::runtime
