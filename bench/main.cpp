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
#include "workloads.hpp"

namespace {

using namespace workloads;
using std::int64_t;

/// Adjusts a workload's extents to the device and the variant.
struct Sizes {
  int64_t operator()(int64_t on_gpu, int64_t on_cpu) const {
    int64_t n = gpu ? on_gpu : on_cpu;
    for (int64_t divisor = 2; prime && divisor * divisor <= n; ++divisor) {
      if (n % divisor == 0) {
        --n;
        divisor = 1;
      }
    }
    return n;
  }

  int64_t leading(int64_t on_gpu, int64_t on_cpu) const { return (*this)(on_gpu, on_cpu) / (tenth ? 10 : 1); }
  sn::Shape grid(int64_t on_gpu, int64_t on_cpu) const { return {leading(on_gpu, on_cpu), (*this)(on_gpu, on_cpu)}; }

  bool gpu, prime, tenth;
};

template <class T>
std::tuple<sn::Array<T>> as_tuple(sn::Array<T> result) {
  return {std::move(result)};
}

template <class... T>
std::tuple<T...> as_tuple(std::tuple<T...> results) {
  return results;
}

template <class T>
void store(const sn::Array<T>& input) {
  sn::eval(input);
}
void store(int64_t /*count*/) {}

/// A mean in which each position has its own weight.
double fingerprint(const Floats& result) {
  return sn::mean(sn::abs(result) * noise(result.shape(), 99, 0.5, 1.5)).item();
}

template <class Function, class MakeInputs>
void add(const std::string& name, Function function, MakeInputs make_inputs) {
  for (const std::string variant : {"fused", "unfused", "prime", "tenth"}) {
    const auto measure = [=, first_call = 0.0](benchmark::State& state) mutable {
      const auto inputs = make_inputs(Sizes{sn::current_device().is_gpu(), variant == "prime", variant == "tenth"});
      std::apply([](const auto&... input) { (store(input), ...); }, inputs);
      std::optional<sn::Unfused> unfused;
      if (variant == "unfused") unfused.emplace();
      const auto run = [&] {
        auto results = as_tuple(std::apply(function, inputs));
        std::apply([](const auto&... result) { sn::eval(result...); }, results);
        sn::sync();
        return results;
      };

      sn::sync();
      sn::reset_stats();
      const auto start = std::chrono::steady_clock::now();
      const auto first = std::get<0>(run());
      if (first_call == 0) first_call = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      state.counters["first_call_s"] = first_call;
      state.counters["launches"] = static_cast<double>(sn::stats().launches);
      run();
      for (auto iteration : state) {
        static_cast<void>(iteration);
        run();
      }
      unfused.reset();
      state.counters["answer"] = fingerprint(sn::astype<float>(first));
    };
    benchmark::RegisterBenchmark((name + "/" + variant).c_str(), measure)->UseRealTime()->Unit(benchmark::kMillisecond);
  }
}

void add_workloads() {
  const auto two_vectors = [](const Sizes& size) {
    const int64_t n = size.leading(1 << 28, 1 << 24);
    return std::tuple(noise(n, 1), noise(n, 2));
  };
  add("hypot2", hypot2, two_vectors);
  add("black_scholes", black_scholes, [](const Sizes& size) {
    const int64_t n = size.leading(1 << 27, 1 << 22);
    return std::tuple(noise(n, 1, 5, 30), noise(n, 2, 1, 100), noise(n, 3, 0.25, 10));
  });
  add("sq_distance", sq_distance, two_vectors);
  add("softmax", softmax, [](const Sizes& size) {
    return std::tuple(noise({size.leading(65536, 4096), size(4096, 4096)}, 1, -5, 5));
  });
  add("standardize", standardize, [](const Sizes& size) {
    return std::tuple(noise({size.leading(1 << 20, 65536), size(256, 256)}, 1, 10, 11));
  });
  add("nearest", nearest, [](const Sizes& size) {
    return std::tuple(noise({size.leading(1 << 22, 1 << 18), 16}, 1), noise({32, 16}, 2));
  });
  add("add_transposed", add_transposed, [](const Sizes& size) {
    const sn::Shape shape = size.grid(16384, 4096);
    const Floats a = noise(shape, 1);
    return std::tuple(a, size.gpu || size.tenth ? noise({shape[1], shape[0]}, 2) : a);
  });
  add("heat", heat, [](const Sizes& size) { return std::tuple(noise(size.grid(16384, 4096), 1)); });
  add("edges", edges, [](const Sizes& size) {
    return std::tuple(sn::astype<std::uint8_t>(noise({size.leading(16384, 4096), size(16384, 4096), 3}, 1, 0, 256)));
  });
  add("mandelbrot", mandelbrot, [](const Sizes& size) {
    return std::tuple(sn::linspace<float>(-2, 1, size(8192, 2048)),
                      sn::linspace<float>(-1.5, 1.5, size.leading(8192, 2048)));
  });
  add("mc_pi", mc_pi, [](const Sizes& size) { return std::tuple(size.leading(1 << 30, 1 << 24)); });
  add("mc_asian", mc_asian, [](const Sizes& size) { return std::tuple(size.leading(1 << 24, 1 << 18)); });
  add("small_chain", small_chain, [](const Sizes& /*size*/) { return std::tuple(noise(1024, 1), noise(1024, 2)); });
}

void add_schemes() {
  const auto three_grids = [](const Sizes& size) {
    const sn::Shape shape = size.grid(8192, 2048);
    return std::tuple(noise(shape, 1, 1, 2), noise(shape, 2), noise(shape, 3));
  };
  add("shallow_water", shallow_water, three_grids);
  add("fdtd", fdtd, [](const Sizes& size) {
    const sn::Shape shape = size.grid(8192, 2048);
    return std::tuple(noise(shape, 1), noise({shape[0], shape[1] - 1}, 2), noise({shape[0] - 1, shape[1]}, 3));
  });
  add("cavity", cavity, three_grids);
  add("nbody", nbody, [](const Sizes& size) {
    const int64_t n = size(16384, 4096) * 1000 / (size.tenth ? 3162 : 1000);  // the work is n squared
    return std::tuple(noise({n, 3}, 1), noise({n, 3}, 2), noise(n, 3));
  });
  add("kmeans", kmeans, [](const Sizes& size) {
    return std::tuple(noise({size.leading(1 << 22, 1 << 18), 8}, 1), noise({16, 8}, 2));
  });
  add("diffusion3d", diffusion3d, [](const Sizes& size) {
    return std::tuple(noise({size.leading(512, 200), size(512, 200), size(512, 200)}, 1));
  });
}

void add_primitives() {
  const auto vector_of = [](int64_t on_gpu, int64_t on_cpu) {
    return [=](const Sizes& size) { return std::tuple(noise(size.leading(on_gpu, on_cpu), 1)); };
  };
  const auto bytes = [](const Sizes& size) {
    return std::tuple(sn::astype<std::uint8_t>(noise(size.leading(1 << 30, 1 << 26), 1, 0, 256)));
  };
  const auto places = [](const Sizes& size) {
    return sn::astype<int>(noise(size.leading(1 << 26, 1 << 24), 2, 0, 1 << 16));
  };
  add("cumsum", cumsum, vector_of(1 << 28, 1 << 24));
  add("cumsum_columns", cumsum_columns, [](const Sizes& size) { return std::tuple(noise(size.grid(16384, 4096), 1)); });
  add("sort", sort, vector_of(1 << 26, 1 << 24));
  add("sort_rows", sort_rows, [](const Sizes& size) {
    return std::tuple(noise({size.leading(1 << 19, 1 << 15), size(128, 128)}, 1));
  });
  add("argsort", argsort, vector_of(1 << 26, 1 << 22));
  add("histogram", histogram, bytes);
  add("read_bytes", read_bytes, bytes);
  add("compact", compact, vector_of(1 << 28, 1 << 24));
  add("gather", gather, [=](const Sizes& size) { return std::tuple(noise(1 << 16, 1), places(size)); });
  add("add_at", add_at, [=](const Sizes& size) { return std::tuple(places(size), noise(places(size).shape(), 1)); });
  add("matmul", matmul, [](const Sizes& size) {
    return std::tuple(noise(size.grid(4096, 1024), 1), noise({size(4096, 1024), size(4096, 1024)}, 2));
  });
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  const sn::Device device = sn::current_device();
  benchmark::AddCustomContext("device", device.name());
  benchmark::AddCustomContext("device_kind", device.is_gpu() ? "gpu" : "cpu");
  add_workloads();
  register_bare_launch(device.name());
  register_user_kernel();
  register_picture();
  add_schemes();
  add_primitives();
  if (!device.is_gpu()) register_eigen();
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
