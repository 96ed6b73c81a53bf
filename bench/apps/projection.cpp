// Flow in a cavity with a moving lid, by projection: a pressure solve within each time step.
#include "apps.hpp"

APP(projection) {
  const int n = gpu ? 512 : 128, steps = longer(20), sweeps = 30;
  return [=] {
    using Field = sn::Array<float>;
    const slice all, in(1, -1), back(none, -2), on(2, none);
    const auto along = [&](const Field& f) { return 0.5f * (f(in, on) - f(in, back)); };
    const auto across = [&](const Field& f) { return 0.5f * (f(on, in) - f(back, in)); };
    const auto around = [&](const Field& f) { return f(in, on) + f(in, back) + f(on, in) + f(back, in); };
    auto u = sn::zeros<float>({n, n}), v = u, p = u;
    for (int step = 0; step < steps; ++step) {
      u.at(-1) = 0.5f;
      const auto change = [&](const Field& f) {
        return 0.2f * (around(f) - 4 * f(in, in)) - u(in, in) * along(f) - v(in, in) * across(f);
      };
      const auto du = change(u), dv = change(v);
      u.at(in, in) += du;
      v.at(in, in) += dv;
      const auto divergence = along(u) + across(v);
      for (int sweep = 0; sweep < sweeps; ++sweep) {
        p.at(in, in) = 0.25f * (around(p) - divergence);
        p.at(all, 0) = p(all, 1);
        p.at(all, -1) = p(all, -2);
        p.at(0) = p(1);
        p.at(-1) = 0;
      }
      u.at(in, in) -= along(p);
      v.at(in, in) -= across(p);
    }
    return Figures{sn::stddev(u).item(), sn::stddev(v).item(), sn::stddev(p).item()};
  };
}
