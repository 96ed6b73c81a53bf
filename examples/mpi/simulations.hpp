#pragma once

// Two simulations over ranks. The lines that name the world are all that differs from those for one device.

#include <cmath>
#include <sinter/mpi.hpp>

namespace simulations {

namespace sn = sinter;

struct Price {
  double mean, error;
};

/// An Asian call: spot and strike 100, rate 5%, volatility 20%, one year. Each count of ranks draws the same paths.
inline Price asian_call(const sn::mpi::World& world, sn::Generator& rng, std::int64_t paths, std::int64_t steps) {
  const double dt = 1 / static_cast<double>(steps);
  auto price = world.shard(sn::full<float>({paths}, 100));
  auto total = sn::zeros_like(price);
  for (std::int64_t step = 0; step < steps; ++step) {
    price *= sn::exp(0.03 * dt + 0.2 * std::sqrt(dt) * world.shard(rng.normal<float>({paths})));
    total += price;
  }
  const auto payoff = std::exp(-0.05) * sn::maximum(total * dt - 100, 0);
  const auto sums = world.sum(sn::stack({sn::sum(payoff), sn::sum(payoff * payoff)})).to_vector();
  const auto count = static_cast<double>(paths);
  const double mean = sums[0] / count;
  return {mean, std::sqrt((sums[1] / count - mean * mean) / (count - 1))};
}

/// A square plate with a hot patch.
inline sn::Array<float> hot_patch(std::int64_t size) {
  auto plate = sn::zeros<float>({size, size});
  plate.at(sn::slice(size / 4, size / 2), sn::slice(size / 4, 3 * size / 4)) = 100;
  return plate;
}

/// One step of the heat equation, which uses up a row and a column on each side.
inline sn::Array<float> diffuse(const sn::Array<float>& u) {
  const sn::slice low(sn::none, -2), mid(1, -1), high(2, sn::none);
  return u(mid, mid) + 0.2 * ((u(low, mid) + u(high, mid)) + (u(mid, low) + u(mid, high)) - 4 * u(mid, mid));
}

/// Steps with insulated edges, which act as mirrors. `depth` of them share one exchange, and fuse into one kernel.
inline sn::Array<float> heat(const sn::mpi::World& world, sn::Array<float> block, std::int64_t steps,
                             std::int64_t depth) {
  for (; steps > 0; steps -= depth) {
    const std::int64_t now = std::min(depth, steps);
    block = sn::pad(world.halo(block, now, sn::Border::symmetric), {{0, 0}, {now, now}}, sn::Border::symmetric);
    for (std::int64_t step = 0; step < now; ++step) block = diffuse(block);
  }
  return block;
}

}  // namespace simulations
