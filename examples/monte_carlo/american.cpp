// Longstaff and Schwartz's method. Going back from the last date, a fit over all paths estimates what it is worth to
// wait.

#include "support.hpp"

namespace {

void price(const Options& options, sn::Generator& rng) {
  const double spot = options.at("spot"), strike = options.at("strike"), rate = options.at("rate");
  const double volatility = options.at("volatility"), years = options.at("years");
  if (spot * strike * volatility * years == 0)
    throw std::invalid_argument("--spot, --strike, --volatility and --years must be above 0");
  const std::int64_t paths = count_of(options, "paths", 2), dates = count_of(options, "dates", 1);
  const double dt = years / static_cast<double>(dates);

  // A Brownian bridge draws the paths backwards, so only one date is ever in memory. Prices are in units of the strike.
  Floats motion = rng.normal<float>({paths}, 0, std::sqrt(years));
  const auto price_at = [&](double time) {
    return spot / strike * sn::exp((rate - volatility * volatility / 2) * time + volatility * motion);
  };
  Floats cash = sn::maximum(1 - price_at(years), 0);
  Progress progress;
  for (std::int64_t date = dates - 1; date > 0; --date) {
    const double share = static_cast<double>(date) / static_cast<double>(date + 1);
    motion = share * motion + rng.normal<float>({paths}, 0, std::sqrt(share * dt));
    cash *= std::exp(-rate * dt);
    const Floats gain = 1 - price_at(static_cast<double>(date) * dt);
    // Only paths with something to gain count in the fit.
    const Floats basis = sn::where(gain(sn::slice(), sn::newaxis) > 0, sn::vander(gain, 4), 0);
    const Floats waiting = sn::matmul(basis, sn::linalg::lstsq(basis, cash).solution);
    cash = sn::where(gain > 0 && gain > waiting, gain, cash);
    progress.show(dates - date, dates - 1);
  }
  const Floats values = strike * std::exp(-rate * dt) * cash;
  report("American put",
         {std::max<double>(values.mean().item(), strike - spot), sn::stddev(values).item() / std::sqrt(paths)});
}

}  // namespace

int main(int argc, char** argv) {
  return run(
      argc, argv, "Prices a put that may be exercised on any of some dates, by least squares.",
      {{"spot", 36}, {"strike", 40}, {"rate", 0.06}, {"volatility", 0.2}, {"years", 1}, {"paths", 2e5}, {"dates", 50}},
      price);
}
