#include "catalogue.hpp"

#include <algorithm>

namespace workloads {
namespace {

using std::int64_t;
using Catalogue = std::vector<Workload>;

template <class T>
std::tuple<sn::Array<T>> as_tuple(sn::Array<T> result) {
  return {std::move(result)};
}

template <class... T>
std::tuple<T...> as_tuple(std::tuple<T...> results) {
  return results;
}

/// Returns its count of elements.
template <class T>
int64_t store(const sn::Array<T>& input) {
  sn::eval(input);
  return input.size();
}
int64_t store(int64_t count) { return count; }

template <class Function, class MakeInputs>
void add(Catalogue& all, const std::string& name, Function function, MakeInputs make_inputs) {
  const auto prepare = [=](const Sizes& sizes) {
    const auto inputs = make_inputs(sizes);
    const auto run = [=] {
      const auto results = as_tuple(std::apply(function, inputs));
      std::apply([](const auto&... result) { sn::eval(result...); }, results);
      return sn::astype<float>(std::get<0>(results));
    };
    return Prepared{run, std::apply([](const auto&... input) { return std::max({store(input)...}); }, inputs)};
  };
  all.push_back({name, prepare});
}

void add_workloads(Catalogue& all) {
  const auto two_vectors = [](const Sizes& size) {
    const int64_t n = size.leading(1 << 28, 1 << 24);
    return std::tuple(noise(n, 1), noise(n, 2));
  };
  add(all, "hypot2", hypot2, two_vectors);
  add(all, "black_scholes", black_scholes, [](const Sizes& size) {
    const int64_t n = size.leading(1 << 27, 1 << 22);
    return std::tuple(noise(n, 1, 5, 30), noise(n, 2, 1, 100), noise(n, 3, 0.25, 10));
  });
  add(all, "sq_distance", sq_distance, two_vectors);
  add(all, "softmax", softmax, [](const Sizes& size) {
    return std::tuple(noise({size.leading(65536, 4096), size(4096, 4096)}, 1, -5, 5));
  });
  add(all, "standardize", standardize, [](const Sizes& size) {
    return std::tuple(noise({size.leading(1 << 20, 65536), size(256, 256)}, 1, 10, 11));
  });
  add(all, "nearest", nearest, [](const Sizes& size) {
    return std::tuple(noise({size.leading(1 << 22, 1 << 18), 16}, 1), noise({32, 16}, 2));
  });
  add(all, "add_transposed", add_transposed, [](const Sizes& size) {
    const sn::Shape shape = size.grid(16384, 4096);
    const Floats a = noise(shape, 1);
    return std::tuple(a, size.gpu || size.tenth ? noise({shape[1], shape[0]}, 2) : a);
  });
  add(all, "heat", heat, [](const Sizes& size) { return std::tuple(noise(size.grid(16384, 4096), 1)); });
  add(all, "edges", edges, [](const Sizes& size) {
    return std::tuple(sn::astype<std::uint8_t>(noise({size.leading(16384, 4096), size(16384, 4096), 3}, 1, 0, 256)));
  });
  add(all, "mandelbrot", mandelbrot, [](const Sizes& size) {
    return std::tuple(sn::linspace<float>(-2, 1, size(8192, 2048)),
                      sn::linspace<float>(-1.5, 1.5, size.leading(8192, 2048)));
  });
  add(all, "mc_pi", mc_pi, [](const Sizes& size) { return std::tuple(size.leading(1 << 30, 1 << 24)); });
  add(all, "mc_asian", mc_asian, [](const Sizes& size) { return std::tuple(size.leading(1 << 24, 1 << 18)); });
  add(all, "small_chain", small_chain,
      [](const Sizes& /*size*/) { return std::tuple(noise(1024, 1), noise(1024, 2)); });
}

void add_schemes(Catalogue& all) {
  const auto three_grids = [](const Sizes& size) {
    const sn::Shape shape = size.grid(8192, 2048);
    return std::tuple(noise(shape, 1, 1, 2), noise(shape, 2), noise(shape, 3));
  };
  add(all, "shallow_water", shallow_water, three_grids);
  add(all, "fdtd", fdtd, [](const Sizes& size) {
    const sn::Shape shape = size.grid(8192, 2048);
    return std::tuple(noise(shape, 1), noise({shape[0], shape[1] - 1}, 2), noise({shape[0] - 1, shape[1]}, 3));
  });
  add(all, "cavity", cavity, three_grids);
  add(all, "nbody", nbody, [](const Sizes& size) {
    const int64_t n = size(16384, 4096) * 1000 / (size.tenth ? 3162 : 1000);  // the work is n squared
    return std::tuple(noise({n, 3}, 1), noise({n, 3}, 2), noise(n, 3));
  });
  add(all, "kmeans", kmeans, [](const Sizes& size) {
    return std::tuple(noise({size.leading(1 << 22, 1 << 18), 8}, 1), noise({16, 8}, 2));
  });
  add(all, "diffusion3d", diffusion3d, [](const Sizes& size) {
    return std::tuple(noise({size.leading(512, 200), size(512, 200), size(512, 200)}, 1));
  });
}

void add_primitives(Catalogue& all) {
  const auto vector_of = [](int64_t on_gpu, int64_t on_cpu) {
    return [=](const Sizes& size) { return std::tuple(noise(size.leading(on_gpu, on_cpu), 1)); };
  };
  const auto bytes = [](const Sizes& size) {
    return std::tuple(sn::astype<std::uint8_t>(noise(size.leading(1 << 30, 1 << 26), 1, 0, 256)));
  };
  const auto places = [](const Sizes& size) {
    return sn::astype<int>(noise(size.leading(1 << 26, 1 << 24), 2, 0, 1 << 16));
  };
  add(all, "cumsum", cumsum, vector_of(1 << 28, 1 << 24));
  add(all, "cumsum_columns", cumsum_columns,
      [](const Sizes& size) { return std::tuple(noise(size.grid(16384, 4096), 1)); });
  add(all, "sort", sort, vector_of(1 << 26, 1 << 24));
  add(all, "sort_rows", sort_rows, [](const Sizes& size) {
    return std::tuple(noise({size.leading(1 << 19, 1 << 15), size(128, 128)}, 1));
  });
  add(all, "argsort", argsort, vector_of(1 << 26, 1 << 22));
  add(all, "histogram", histogram, bytes);
  add(all, "read_bytes", read_bytes, bytes);
  add(all, "compact", compact, vector_of(1 << 28, 1 << 24));
  add(all, "gather", gather, [=](const Sizes& size) { return std::tuple(noise(1 << 16, 1), places(size)); });
  add(all, "add_at", add_at,
      [=](const Sizes& size) { return std::tuple(places(size), noise(places(size).shape(), 1)); });
  add(all, "top_k", top_k, vector_of(1 << 26, 1 << 24));
  add(all, "top_k_rows", top_k, [](const Sizes& size) {
    return std::tuple(noise({size.leading(16384, 4096), size(4096, 4096)}, 1));
  });
}

void add_algebra(Catalogue& all) {
  const auto factors = [](const Sizes& size) {
    return std::tuple(noise(size.grid(4096, 2048), 1), noise({size(4096, 2048), size(4096, 2048)}, 2));
  };
  add(all, "matmul", matmul, factors);
  add(all, "matmul_doubles", matmul_doubles, [=](const Sizes& size) {
    const auto [a, b] = factors(size);
    return std::tuple(sn::astype<double>(a), sn::astype<double>(b));
  });
  add(all, "dense_layer", dense_layer, [](const Sizes& size) {
    return std::tuple(noise({size.leading(1 << 20, 1 << 17), 64}, 1, -1, 1), noise({64, 64}, 2, -1, 1), noise(64, 3));
  });

  // Heavy diagonals, so that all answers agree closely.
  const auto small = [](const Sizes& size) {
    return noise({size.leading(1 << 20, 1 << 18), 4, 4}, 1) + 4 * sn::eye<float>(4);
  };
  add(all, "small_inv", small_inv, [=](const Sizes& size) { return std::tuple(small(size)); });
  add(all, "small_solve", solve, [=](const Sizes& size) {
    return std::tuple(small(size), noise({small(size).shape()[0], 4, 1}, 2));
  });
  const auto definite = [](const Sizes& size) {
    const int64_t n = size(4096, 1024) * 1000 / (size.tenth ? 2154 : 1000);  // the work is n cubed
    const Floats a = noise({n, n}, 1, -1, 1);
    return a + sn::transpose(a) + 256 * sn::eye<float>(n);
  };
  add(all, "cholesky", cholesky, [=](const Sizes& size) { return std::tuple(definite(size)); });
  add(all, "solve", solve,
      [=](const Sizes& size) { return std::tuple(definite(size), noise(definite(size).shape()[0], 2)); });

  const auto signal = [](const sn::Shape& shape) {
    return std::tuple(noise(shape, 1, -1, 1) + noise(shape, 2, -1, 1) * std::complex<float>(0, 1));
  };
  add(all, "fft", fft, [=](const Sizes& size) { return signal(size.leading(1 << 24, 1 << 21)); });
  add(all, "fft2", fft, [=](const Sizes& size) { return signal(size.grid(4096, 1024)); });
  add(all, "fft3", fft, [=](const Sizes& size) {
    return signal({size.leading(256, 128), size(256, 128), size(256, 128)});
  });
}

}  // namespace

int64_t Sizes::operator()(int64_t on_gpu, int64_t on_cpu) const {
  int64_t n = others.value_or(gpu ? on_gpu : on_cpu);
  for (int64_t divisor = 2; prime && divisor * divisor <= n; ++divisor) {
    if (n % divisor == 0) {
      --n;
      divisor = 1;
    }
  }
  return n;
}

int64_t Sizes::leading(int64_t on_gpu, int64_t on_cpu) const {
  return first.value_or((*this)(on_gpu, on_cpu) / (tenth ? 10 : 1));
}

const std::vector<Workload>& catalogue() {
  static const Catalogue every = [] {
    Catalogue all;
    add_workloads(all);
    add_schemes(all);
    add_primitives(all);
    add_algebra(all);
    return all;
  }();
  return every;
}

}  // namespace workloads
