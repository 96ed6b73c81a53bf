// A filter of the second order, run along many channels sample by sample.
#include "apps.hpp"

APP(iir_bank) {
  const int channels = gpu ? 65536 : 4096, samples = 1000;
  const auto x = noise<float>({samples, channels}, 1);
  return [=] {
    auto y = sn::zeros_like(x);
    for (int t = 2; t < samples; ++t)
      y.at(t) = 0.1f * (x(t) + 2 * x(t - 1) + x(t - 2)) + 0.9f * y(t - 1) - 0.3f * y(t - 2);
    return Figures{sn::mean(y).item(), sn::stddev(y).item()};
  };
}
