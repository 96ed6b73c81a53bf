// A wave from a point source, by leapfrog steps, recorded along a row of receivers.
#include "apps.hpp"

APP(seismic) {
  const int n = gpu ? 2048 : 384, steps = longer(300);
  const auto speed = stored(0.1f + 0.1f * noise<float>({n - 2, n - 2}, 1));
  return [=] {
    const slice in(1, -1), back(none, -2), on(2, none);
    auto now = sn::zeros<float>({n, n}), before = now, loudest = sn::zeros<float>({n});
    for (int step = 0; step < steps; ++step) {
      auto next = 2 * now - before;
      next.at(in, in) += speed * (now(in, on) + now(in, back) + now(on, in) + now(back, in) - 4 * now(in, in));
      next.at(n / 2, n / 2) += std::sin(0.2f * static_cast<float>(step));
      before = now, now = next;
      loudest = sn::maximum(loudest, sn::abs(now(n / 2 - 40)));
    }
    return Figures{sn::stddev(now).item(), sn::sum(loudest).item()};
  };
}
