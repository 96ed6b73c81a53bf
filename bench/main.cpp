// Times each workload. A benchmark is named `workload/variant`:
//
//   fused, unfused   as sinter runs it, and with one kernel for each operation
//   prime, tenth     fused, with each large extent made prime, and with a tenth of the elements
//
// Inputs are on the device, and the time ends after a wait. The counter `answer` lets compare.py check the result.

#include <benchmark/benchmark.h>

#include <chrono>
#include <optional>
#include <string>

#include "baselines.hpp"
#include "catalogue.hpp"

namespace {

using namespace workloads;

/// A mean in which each position has its own weight.
double fingerprint(const Floats& result) {
  return sn::mean(sn::abs(result) * noise(result.shape(), 99, 0.5, 1.5)).item();
}

void add(const Workload& workload) {
  for (const std::string variant : {"fused", "unfused", "prime", "tenth"}) {
    const auto measure = [=, first_call = 0.0](benchmark::State& state) mutable {
      const Prepared work = workload.prepare({sn::current_device().is_gpu(), variant == "prime", variant == "tenth"});
      std::optional<sn::Unfused> unfused;
      if (variant == "unfused") unfused.emplace();
      const auto run = [&] {
        Floats result = work.run();
        sn::sync();
        return result;
      };

      sn::sync();
      sn::reset_stats();
      const auto start = std::chrono::steady_clock::now();
      const auto first = run();
      if (first_call == 0) first_call = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      state.counters["first_call_s"] = first_call;
      state.counters["launches"] = static_cast<double>(sn::stats().launches);
      run();
      for (auto iteration : state) {
        static_cast<void>(iteration);
        run();
      }
      unfused.reset();
      state.counters["answer"] = fingerprint(first);
    };
    benchmark::RegisterBenchmark((workload.name + "/" + variant).c_str(), measure)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const sn::Device device = sn::current_device();
  benchmark::AddCustomContext("device", device.name());
  benchmark::AddCustomContext("device_kind", device.is_gpu() ? "gpu" : "cpu");
  for (const Workload& workload : catalogue()) add(workload);
  register_bare_launch(device.name());
  register_user_kernel();
  register_picture();
  if (!device.is_gpu()) register_eigen();
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
