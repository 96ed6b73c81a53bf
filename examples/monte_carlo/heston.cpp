#include "support.hpp"

namespace {

void price(const Options& options, sn::Generator& rng) {
  const std::int64_t paths = count_of(options, "paths", 2), steps = count_of(options, "steps", 1);
  const double rate = options.at("rate"), years = options.at("years"), dt = years / static_cast<double>(steps);
  const double correlation = -options.at("anticorrelation");
  if (correlation < -1) throw std::invalid_argument("--anticorrelation must be at most 1");

  // Euler's steps. A variance that has fallen below 0 counts as 0.
  const auto payoffs = [&](const Floats& spot, const Floats& first_variance, const Floats& long_variance) {
    Floats growth = sn::zeros<float>({paths}), variance = growth + first_variance;
    for (std::int64_t step = 0; step < steps; ++step) {
      const Floats shock = rng.normal<float>({paths}), other = rng.normal<float>({paths});
      const Floats usable = sn::maximum(variance, 0), spread = sn::sqrt(usable * dt);
      growth += (rate - usable / 2) * dt + spread * shock;
      variance +=
          options.at("reversion") * (long_variance - usable) * dt +
          options.at("volatility") * spread * (correlation * shock + std::sqrt(1 - correlation * correlation) * other);
    }
    return std::exp(-rate * years) * sn::maximum(spot * sn::exp(growth) - options.at("strike"), 0);
  };

  // The derivatives come from the same paths as the price, in the same kernel. Batches give their standard errors.
  const auto greeks = sn::value_and_grad([&](auto... market) { return sn::mean(payoffs(market...)); });
  const auto number = [&](const char* name) { return static_cast<float>(options.at(name)); };
  constexpr int batches = 16;
  std::vector<Floats> rows;
  Progress progress;
  for (int batch = 1; batch <= batches; ++batch) {
    const auto [value, slopes] = greeks(number("spot"), number("variance"), number("long-variance"));
    rows.push_back(sn::array<float>(
        {value.item(), std::get<0>(slopes).item(), std::get<1>(slopes).item(), std::get<2>(slopes).item()}));
    progress.show(batch, batches);
  }
  const Floats table = sn::stack(rows);
  const std::vector<float> means = sn::mean(table, 0).to_vector(), variances = sn::var(table, 0).to_vector();
  const std::array names{"Price", "Delta", "By the variance", "By the long variance"};
  for (size_t i = 0; i < names.size(); ++i) report(names[i], {means[i], std::sqrt(variances[i] / (batches - 1))});
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, "Prices a European call under Heston's model, with its Greeks, from 16 batches of paths.",
             {{"spot", 100},
              {"strike", 100},
              {"rate", 0.05},
              {"years", 1},
              {"variance", 0.04},
              {"long-variance", 0.04},
              {"reversion", 2},
              {"volatility", 0.2},
              {"anticorrelation", 0.7},
              {"paths", 1e5},
              {"steps", 100}},
             price);
}
