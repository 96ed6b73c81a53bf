// Devices, generators, modes and counters.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "eval/evaluate.hpp"
#include "gil.hpp"
#include "runtime/context.hpp"
#include "sinter/evaluation.hpp"
#include "sinter/random.hpp"

namespace sinter::detail::python {

void bind_runtime(nb::module_& module) {
  const auto context_of = DeviceAccess::context_of;
  nb::class_<Device>(module, "Device", "An OpenCL device.")
      .def_prop_ro("name", &Device::name)
      .def_prop_ro("is_gpu", &Device::is_gpu)
      .def_prop_ro(
          "number", [=](const Device& self) { return context_of(self).number(); }, "Its place in `devices()`.")
      .def_prop_ro("has_float64", [=](const Device& self) { return context_of(self).target().has_fp64; })
      .def(
          "__eq__", [](const Device& a, const Device& b) { return a == b; }, nb::is_operator())
      .def("__hash__", [=](const Device& self) { return context_of(self).number(); })
      .def("__repr__", [=](const Device& self) { return "<" + context_of(self).label() + ">"; });
  module.def("devices", devices, "Every device, in the order by which SINTER_DEVICE numbers them.");
  module.def("current_device", current_device, "Where new arrays live.");

  // Each of these three sets something for this thread, and returns what it was.
  module.def(
      "exchange_device",
      [=](const Device* device) {
        runtime::Context* before = runtime::exchange_scoped_context(device != nullptr ? &context_of(*device) : nullptr);
        return before != nullptr ? nb::cast(DeviceAccess::device_of(*before)) : nb::none();
      },
      nb::arg().none());
  module.def("exchange_fast_math", [](bool on) { return std::exchange(lazy::modes().fast_math, on); });
  module.def("exchange_unfused", [](bool on) { return std::exchange(lazy::modes().unfused, on); });

  module.def("counters", [] {
    const Stats now = stats();
    return nb::make_tuple(now.launches, now.compiles, now.disk_hits, now.bytes_in_use, now.peak_bytes,
                          now.bytes_pooled);
  });
  module.def("check_not_forked", runtime::check_not_forked);

  nb::class_<Generator>(module, "Generator")
      .def("__init__",
           [](Generator* self, uint64_t seed, uint64_t draws) {
             new (self) Generator(Generator::from_state({seed, draws}));
           })
      .def("_state", [](const Generator& self) { return std::pair(self.state().seed, self.state().draws); })
      .def("_stream_seed", [](const Generator& self, uint64_t number) { return self.stream(number).state().seed; });
}

}  // namespace sinter::detail::python
