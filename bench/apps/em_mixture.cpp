// A mixture of four normal distributions, fitted by expectation and maximisation.
#include "apps.hpp"

APP(em_mixture) {
  const int n = gpu ? 4'000'000 : 200'000, steps = longer(30);
  const auto x = stored(sn::square(3 * noise<float>({n, 1}, 1)));
  return [=] {
    auto mean = 2 * sn::arange<float>(4) + 1, variance = sn::ones<float>({4}), weight = sn::full<float>({4}, 0.25f);
    for (int step = 0; step < steps; ++step) {
      auto density = weight * sn::exp(-0.5f * sn::square(x - mean) / variance) / sn::sqrt(variance);
      auto share = density / sn::sum(density, 1, sn::keepdims);
      auto total = sn::sum(share, 0);
      mean = sn::sum(share * x, 0) / total;
      variance = sn::sum(share * sn::square(x - mean), 0) / total;
      weight = total / n;
    }
    return Figures{sn::sum(mean).item(), sn::sum(variance).item(), sn::max(weight).item()};
  };
}
