// What the project's own tests need beside the public functions. None of it is promised to last.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <cstdlib>

#include "base/operations.hpp"
#include "call.hpp"
#include "eval/narrow.hpp"

namespace sinter::detail::python {
namespace {

/// The device under another description, so that small arrays meet the kernels of large ones, and of other devices.
Device described(const Device& device, const nb::dict& limits) {
  runtime::Context& context = DeviceAccess::context_of(device);
  Target target = context.target();
  target.checks_memory = std::getenv("OCLGRIND_UNINITIALIZED") != nullptr;
  for (const auto [name, limit] : limits) {
    const auto key = nb::cast<std::string>(name);
    const auto value = nb::cast<int>(limit);
    if (key == "gpu") target.gpu_schedules = value != 0;
    if (key == "large") target.large_kernel_elements = value;
    if (key == "group") target.max_group_size = std::min(value, target.max_group_size);
    if (key == "local") target.local_memory_bytes = value;
    if (key == "arguments") target.max_argument_bytes = value;
    if (key == "fp64") target.has_fp64 = target.has_fp64 && value != 0;
    if (key == "narrow") target.max_narrow_index = value;
    if (key == "cache") target.cache_bytes = value;
    if (key == "units") target.compute_units = value;
  }
  return DeviceAccess::device_of(context.described_as(target));
}

}  // namespace

void bind_test_hooks(nb::module_& module) {
  module.def("_described", described);
  module.def("_has_gpu_schedules",
             [](const Device& device) { return DeviceAccess::context_of(device).target().gpu_schedules; });
  module.def("_narrow", [](const Variable& whole, int64_t first, int64_t end) {
    const Handle array = whole.array;
    return object_of(waiting([&] { return lazy::narrow(masked::settled(array), {first, end}); }));
  });
  module.def("_operations", [] {
    nb::list rows;
    for (const OpcodeInfo& row : operation_table)
      rows.append(nb::make_tuple(row.name, row.arity, row.ulp, signatures[&row - operation_table].complex));
    return rows;
  });
}

}  // namespace sinter::detail::python
