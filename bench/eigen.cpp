// The workloads in Eigen, on one thread, each in the fastest plain form that was found. Results are allocated once.

#include <benchmark/benchmark.h>

#include <Eigen/Core>
#include <functional>
#include <memory>
#include <unsupported/Eigen/SpecialFunctions>

#include "baselines.hpp"
#include "workloads.hpp"

namespace {

using Grid = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Row = Eigen::Array<float, 1, Eigen::Dynamic>;
using Eigen::Index;
/// Runs once, into the given result.
using Job = std::function<void(Grid&)>;

Grid noise(Index rows, Index columns, std::uint32_t salt, float low = 0, float high = 1) {
  Grid grid(rows, columns);
  workloads::noise({rows, columns}, salt, low, high).copy_to({grid.data(), static_cast<size_t>(grid.size())});
  return grid;
}

void add(const std::string& name, const std::function<Job()>& prepare) {
  const auto measure = [prepare](benchmark::State& state) {
    const Job job = prepare();
    Grid result;
    job(result);
    for (auto iteration : state) {
      static_cast<void>(iteration);
      job(result);
    }
    state.counters["answer"] = (result.abs() * noise(result.rows(), result.cols(), 99, 0.5, 1.5)).cast<double>().mean();
  };
  benchmark::RegisterBenchmark((name + "/eigen").c_str(), measure)->UseRealTime()->Unit(benchmark::kMillisecond);
}

Job black_scholes() {
  const Index n = 1 << 22;
  return [s = noise(1, n, 1, 5, 30), k = noise(1, n, 2, 1, 100), t = noise(1, n, 3, 0.25, 10), d1 = Grid(), n1 = Grid(),
          n2 = Grid(), discounted = Grid(), put = Grid()](Grid& call) mutable {
    d1 = ((s / k).log() + 0.065F * t) / (0.3F * t.sqrt());
    n1 = 0.5F * (1 + (d1 * std::sqrt(0.5F)).erf());
    n2 = 0.5F * (1 + ((d1 - 0.3F * t.sqrt()) * std::sqrt(0.5F)).erf());
    discounted = k * (-0.02F * t).exp();
    call = s * n1 - discounted * n2;
    put = discounted * (1 - n2) - s * (1 - n1);
  };
}

Job softmax() {
  return [x = noise(4096, 4096, 1, -5, 5)](Grid& out) {
    out.resizeLike(x);
    for (Index i = 0; i < x.rows(); ++i) {
      out.row(i) = (x.row(i) - x.row(i).maxCoeff()).exp();
      out.row(i) /= out.row(i).sum();
    }
  };
}

Job standardize() {
  return [x = noise(65536, 256, 1, 10, 11)](Grid& out) {
    Row mean = Row::Zero(x.cols());
    Row squares = mean;
    for (Index i = 0; i < x.rows(); ++i) mean += x.row(i);
    mean /= static_cast<float>(x.rows());
    for (Index i = 0; i < x.rows(); ++i) squares += (x.row(i) - mean).square();
    const Row deviation = (squares / static_cast<float>(x.rows())).sqrt();
    out.resizeLike(x);
    for (Index i = 0; i < x.rows(); ++i) out.row(i) = (x.row(i) - mean) / deviation;
  };
}

Job nearest() {
  return [points = noise(1 << 18, 16, 1), centres = noise(32, 16, 2)](Grid& out) {
    out.resize(1, points.rows());
    for (Index i = 0; i < points.rows(); ++i) {
      Index best = 0;
      (centres.rowwise() - points.row(i)).square().rowwise().sum().minCoeff(&best);
      out(i) = static_cast<float>(best);
    }
  };
}

Job heat() {
  return [start = noise(4096, 4096, 1), buffers = std::array{Grid(4096, 4096), Grid(4096, 4096)}](Grid& out) mutable {
    out.resize(4080, 4080);
    for (size_t step = 0; step < 8; ++step) {
      const Grid& u = step == 0 ? start : buffers[step % 2];
      const auto n = static_cast<Index>(4094 - 2 * step);
      const auto at = [&](Index y, Index x) { return u.block(y, x, n, n); };
      (step == 7 ? out : buffers[1 - step % 2]).topLeftCorner(n, n) =
          at(1, 1) + 0.2F * (at(0, 1) + at(2, 1) + at(1, 2) + at(1, 0) - 4 * at(1, 1));
    }
  };
}

Job mandelbrot() {
  return [cx = Row(Row::LinSpaced(2048, -2, 1)), cy = Row(Row::LinSpaced(2048, -1.5, 1.5))](Grid& count) {
    count.setZero(2048, 2048);
    Row x, y, xx, yy;
    for (Index i = 0; i < count.rows(); ++i) {
      x = y = Row::Zero(2048);
      for (int step = 0; step < 32; ++step) {
        xx = x.square();
        yy = y.square();
        const auto inside = xx + yy <= 4;
        y = inside.select(2 * x * y + cy(i), y);
        x = inside.select(xx - yy + cx, x);
        count.row(i) += inside.cast<float>();
      }
    }
  };
}

Job small_chain(Index size) {
  return [a = noise(1, size, 1), b = noise(1, size, 2)](Grid& out) {
    out = (a * b + 1).tanh() * (a - b) / (1 + a * a) + b;
  };
}

/// `small_chain` in both libraries at growing sizes, to show where a launch starts to pay.
void add_crossover(Index size) {
  const std::string name = "crossover/" + std::to_string(size);
  add(name, [=] { return small_chain(size); });
  const auto measure = [=](benchmark::State& state) {
    const workloads::Floats a = workloads::noise(size, 1), b = workloads::noise(size, 2);
    sinter::eval(a, b);
    sinter::eval(workloads::small_chain(a, b));
    sinter::sync();
    for (auto iteration : state) {
      static_cast<void>(iteration);
      sinter::eval(workloads::small_chain(a, b));
      sinter::sync();
    }
  };
  benchmark::RegisterBenchmark((name + "/sinter").c_str(), measure)->UseRealTime()->Unit(benchmark::kMillisecond);
}

}  // namespace

void register_eigen() {
  add("hypot2",
      [] { return [a = noise(1, 1 << 24, 1), b = noise(1, 1 << 24, 2)](Grid& out) { out = a * a + b * b; }; });
  add("black_scholes", black_scholes);
  add("sq_distance", [] {
    return [a = noise(4096, 4096, 1), b = noise(4096, 4096, 2)](Grid& out) {
      out.setConstant(1, 1, (a - b).square().rowwise().sum().sum());
    };
  });
  add("softmax", softmax);
  add("standardize", standardize);
  add("nearest", nearest);
  add("add_transposed", [] { return [a = noise(4096, 4096, 1)](Grid& out) { out = a + a.transpose(); }; });
  add("heat", heat);
  add("mandelbrot", mandelbrot);
  add("small_chain", [] { return small_chain(1024); });
  for (Index size = 1 << 12; size <= 1 << 24; size *= 2) add_crossover(size);
}
