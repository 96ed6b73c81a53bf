// ports NAME: runs a program that was ported from NumPy on the arrays of in.npz, and writes its results to out.npz.

#include <cstdint>
#include <functional>
#include <map>

#include "workloads.hpp"

namespace {

namespace sn = sinter;
using sn::none, sn::slice;
using Doubles = sn::Array<double>;

auto expected_shortfall(Doubles returns) {
  auto paths = 100 * sn::exp(sn::cumsum(returns, 1));
  auto stopped = sn::any(paths < 80, 1);
  auto losses = 100 - paths(slice(), -1);
  losses.at(stopped) = 20;
  auto at_risk = sn::quantile(losses, 0.9);
  return std::tuple(at_risk, sn::mean(losses(losses >= at_risk)), sn::sort(losses)(slice(-10, none)));
}

auto equalize(sn::Array<std::uint8_t> picture) {
  auto counts = sn::bincount(sn::ravel(picture), 256);
  auto total = sn::cumsum(counts);
  auto darkest = sn::min(total(counts > 0));
  auto table = sn::round(sn::maximum(total - darkest, 0) * 255 / (picture.size() - darkest));
  return table.astype<std::uint8_t>()(picture);
}

auto particles_in_cells(Doubles x, Doubles v) {
  for (int step = 0; step < 3; ++step) {
    x = x + 0.5 * v;
    auto inside = x >= 0 && x < 64;
    std::tie(x, v) = std::tuple(x(inside), v(inside));
    auto cell = sn::floor(x).astype<std::int64_t>();
    auto density = sn::zeros<double>(65);
    sn::add_at(density, cell, cell + 1 - x);
    sn::add_at(density, cell + 1, x - cell);
    v = v - 0.01 * sn::diff(density)(cell);
  }
  auto order = sn::argsort(x);
  return std::tuple(x(order), v(order), sn::searchsorted(x(order), sn::arange<int>(64)));
}

auto area_under_roc(Doubles scores, sn::Array<bool> labels) {
  auto order = sn::argsort(-scores);
  auto ends = sn::concat({sn::diff(scores(order)) != 0, sn::array<bool>({true})});
  auto hits = sn::cumsum(labels(order))(ends);
  auto misses = sn::flatnonzero(ends) + 1 - hits;
  auto height = sn::pad(hits / hits(-1), {1, 0});
  auto width = sn::diff(sn::pad(misses / misses(-1), {1, 0}));
  return sn::sum(width * (height(slice(1, none)) + height(slice(none, -1))) / 2);
}

/// NumPy names an archive's arrays so.
std::string name_at(size_t place) { return "arr_" + std::to_string(place); }

template <class Result, class... Inputs>
std::function<void()> runner(Result (*program)(Inputs...)) {
  return [program] {
    const auto run = [&]<size_t... place>(std::index_sequence<place...>) {
      return program(sn::load<typename std::decay_t<Inputs>::value_type>("in.npz", name_at(place))...);
    };
    std::vector<sn::NamedArray> named;
    std::apply([&](const auto&... result) { (named.emplace_back(name_at(named.size()), result), ...); },
               std::tuple(run(std::index_sequence_for<Inputs...>())));
    sn::savez("out.npz", named);
  };
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> programs{{"expected_shortfall", runner(expected_shortfall)},
                                                              {"equalize", runner(equalize)},
                                                              {"particles_in_cells", runner(particles_in_cells)},
                                                              {"area_under_roc", runner(area_under_roc)},
                                                              {"shallow_water", runner(workloads::shallow_water)},
                                                              {"fdtd", runner(workloads::fdtd)},
                                                              {"cavity", runner(workloads::cavity)},
                                                              {"nbody", runner(workloads::nbody)},
                                                              {"kmeans", runner(workloads::kmeans)},
                                                              {"diffusion3d", runner(workloads::diffusion3d)}};
  if (argc != 2) return 2;
  programs.at(argv[1])();
}
