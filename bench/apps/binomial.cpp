// American puts on a binomial tree, which loses a node at each step back.
#include "apps.hpp"

APP(binomial) {
  const int options = gpu ? 4096 : 256, steps = 500;
  const auto strike = stored(80 + 40 * noise<float>({options, 1}, 1));
  return [=] {
    const float up = 1.009f, chance = 0.503f, discount = 0.9999f;
    auto price = 100 * sn::exp(std::log(up) * (2 * sn::arange<float>(steps + 1) - steps));
    auto value = sn::maximum(strike - price, 0);
    for (int step = 0; step < steps; ++step) {
      price = up * price(slice(none, -1));
      value = discount * (chance * value(slice(), slice(1, none)) + (1 - chance) * value(slice(), slice(none, -1)));
      value = sn::maximum(value, strike - price);
    }
    return Figures{sn::mean(value).item(), sn::stddev(value).item()};
  };
}
