#include "plot.hpp"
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

/// The standard error of the Asian call's price, from independent runs of each length.
void compare_draws(const Market& market, std::int64_t steps, sn::Generator& rng) {
  constexpr int first_power = 8, last_power = 16, runs = 16;
  const Floats drift = market.drift() * market.years * sn::arange<float>(1, steps + 1) / steps;
  const auto errors = [&](const auto& normals_of_run) {
    std::vector<Floats> all;
    for (int run = 0; run < runs; ++run) {
      const Floats paths = sn::brownian_bridge(normals_of_run(run), market.years);
      all.push_back(sn::cumsum(market.payoff(market.spot * sn::mean(sn::exp(drift + market.volatility * paths), 1))));
      sn::eval(all.back());
    }
    const auto counts = 1 << sn::arange<int>(first_power, last_power + 1);
    const Floats prices = sn::stack(all)(sn::slice(), counts - 1) / sn::astype<float>(counts);
    const std::vector<float> spreads = sn::stddev(prices, 0).to_vector();
    return std::vector<double>(spreads.begin(), spreads.end());
  };
  const Curve random{"Random", "#d95f02", errors([&](int /*run*/) {
                       return rng.normal<float>({1 << last_power, steps});
                     })};
  const Curve sobol{"Sobol", "#1b6ca8", errors([&](int run) {
                      return sn::Sobol(steps, rng.stream(static_cast<std::uint64_t>(run)).state().seed)
                          .normal<float>(1 << last_power);
                    })};
  plot_errors("errors.svg", "Standard error of an Asian call", first_power, {random, sobol});
  std::cout << "Sobol points have " << std::setprecision(2) << sobol.errors.back() / random.errors.back()
            << " of the error at 65536 paths; see errors.svg\n";
}

void price(const Options& options, sn::Generator& rng) {
  const Market market{options.at("spot"), options.at("strike"), options.at("rate"), options.at("volatility"),
                      options.at("years")};
  if (market.spot * market.volatility * market.years == 0)
    throw std::invalid_argument("--spot, --volatility and --years must be above 0");
  const std::int64_t steps = count_of(options, "steps", 1);
  price_european(market, count_of(options, "paths", 2), rng);
  price_asian(market, count_of(options, "paths", 2), steps, rng);
  if (options.at("plot") > 0) compare_draws(market, steps, rng);
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv,
             "Prices European and Asian calls under Black and Scholes's model, and plots the error against the paths, "
             "for random and quasi-random draws.",
             {{"spot", 100},
              {"strike", 100},
              {"rate", 0.05},
              {"volatility", 0.2},
              {"years", 1},
              {"paths", 1e7},
              {"steps", 64},
              {"plot", 1}},
             price);
}
