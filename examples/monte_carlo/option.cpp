#include "support.hpp"

namespace {

struct Market {
  double spot, strike, rate, volatility, years;

  double discount() const { return std::exp(-rate * years); }
  double drift() const { return rate - volatility * volatility / 2; }
  Floats payoff(const Floats& price) const { return discount() * sn::maximum(price - strike, 0); }

  /// The value of a call on a price whose logarithm, relative to the spot, is normal.
  double lognormal_call(double mean, double variance) const {
    const auto below = [](double x) { return std::erfc(-x / std::sqrt(2)) / 2; };
    const double d = (mean - std::log(strike / spot)) / std::sqrt(variance);
    return discount() * (spot * std::exp(mean + variance / 2) * below(d + std::sqrt(variance)) - strike * below(d));
  }
};

void price_european(const Market& market, std::int64_t paths, sn::Generator& rng) {
  const auto payoff = [&](const Floats& z) {
    return market.payoff(market.spot *
                         sn::exp(market.drift() * market.years + market.volatility * std::sqrt(market.years) * z));
  };
  report("European", estimate(paths, 1 << 26, [&](std::int64_t count) { return payoff(rng.normal<float>({count})); }));
  report("European, antithetic", estimate(paths, 1 << 26, [&](std::int64_t count) {
           const Floats z = rng.normal<float>({count});
           return (payoff(z) + payoff(-z)) / 2;
         }));
}

void price_asian(const Market& market, std::int64_t paths, std::int64_t steps, sn::Generator& rng) {
  const auto n = static_cast<double>(steps);
  const double dt = market.years / n;
  // The call on the geometric mean follows that on the arithmetic one closely, and its value is known.
  const double geometric = market.lognormal_call(
      market.drift() * dt * (n + 1) / 2, market.volatility * market.volatility * dt * (n + 1) * (2 * n + 1) / (6 * n));
  for (const bool controlled : {false, true}) {
    report(controlled ? "Asian, control variate" : "Asian", estimate(paths, 1 << 24, [&](std::int64_t count) {
             Floats growth = sn::zeros<float>({count});
             Floats prices = growth;
             Floats logarithms = growth;
             for (std::int64_t step = 0; step < steps; ++step) {
               growth += rng.normal<float>({count}, market.drift() * dt, market.volatility * std::sqrt(dt));
               prices += sn::exp(growth);
               logarithms += growth;
             }
             const Floats payoff = market.payoff(market.spot / n * prices);
             return controlled ? payoff - market.payoff(market.spot * sn::exp(logarithms / n)) + geometric : payoff;
           }));
  }
}

void price(const Options& options, sn::Generator& rng) {
  const Market market{options.at("spot"), options.at("strike"), options.at("rate"), options.at("volatility"),
                      options.at("years")};
  if (market.spot * market.volatility * market.years == 0)
    throw std::invalid_argument("--spot, --volatility and --years must be above 0");
  const std::int64_t steps = count_of(options, "steps", 1);
  price_european(market, count_of(options, "paths", 2), rng);
  price_asian(market, count_of(options, "paths", 2), steps, rng);
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, "Prices European and Asian calls under Black and Scholes's model.",
             {{"spot", 100},
              {"strike", 100},
              {"rate", 0.05},
              {"volatility", 0.2},
              {"years", 1},
              {"paths", 1e7},
              {"steps", 64}},
             price);
}
