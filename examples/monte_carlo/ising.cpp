#include <sinter/image.hpp>

#include "support.hpp"

namespace {

using Spins = sn::Array<std::int8_t>;

/// Metropolis's rule, on the two colours of a chessboard in turn: squares of one colour are never neighbours.
Spins sweep(Spins spins, double temperature, sn::Generator& rng) {
  const auto line = sn::arange<int>(spins.shape()[0]);
  for (const int colour : {0, 1}) {
    const Spins field = sn::roll(spins, 1, 0) + sn::roll(spins, -1, 0) + sn::roll(spins, 1, 1) + sn::roll(spins, -1, 1);
    const auto accepted =
        rng.uniform<float>(spins.shape()) < sn::exp(sn::astype<float>(spins * field) * (-2 / temperature));
    spins = sn::where(accepted && ((line(sn::slice(), sn::newaxis) + line) & 1) == colour, -spins, spins);
    sn::eval(spins);
  }
  return spins;
}

void simulate(const Options& options, sn::Generator& rng) {
  // Sweeps in a row are alike, so the error comes from the means of long blocks of them.
  constexpr std::int64_t blocks = 20;
  constexpr std::int64_t settling_blocks = 4;
  const std::int64_t side = count_of(options, "side", 2);
  const std::int64_t sweeps = count_of(options, "sweeps", blocks) / blocks;
  if (side % 2 != 0) throw std::invalid_argument("--side must be even");
  Spins spins = sn::ones<std::int8_t>({side, side});
  sn::eval(spins);
  std::vector<float> means;
  Progress progress;
  for (std::int64_t block = 1; block <= settling_blocks + blocks; ++block) {
    Floats total = sn::array<float>({0});
    for (std::int64_t i = 0; i < sweeps; ++i) {
      spins = sweep(spins, options.at("temperature"), rng);
      total += sn::abs(sn::mean(sn::astype<float>(spins))) / sweeps;
      sn::eval(total);
    }
    if (const float mean = total.item(); block > settling_blocks) means.push_back(mean);
    progress.show(block, settling_blocks + blocks);
  }
  const Floats found = sn::array(means);
  report("magnetisation", {sn::mean(found).item(), std::sqrt(sn::var(found).item() / (blocks - 1))});
  if (options.at("draw") != 0) sn::image::write("ising.png", sn::astype<std::uint8_t>(spins > 0) * 255);
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv,
             "Finds the magnetisation of the 2-D Ising model. With --draw=1 it writes the last spins to ising.png.",
             {{"side", 256}, {"temperature", 2}, {"sweeps", 4000}, {"draw", 0}}, simulate);
}
