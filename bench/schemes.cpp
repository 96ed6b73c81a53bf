#include "workloads.hpp"

namespace workloads {

using sn::ellipsis, sn::newaxis, sn::none, sn::slice;

namespace {
const slice all, low(none, -2), mid(1, -1), high(2, none);
}

// Lax and Friedrichs' scheme for the conservative equations, in a periodic basin.
Triple shallow_water(Floats h, Floats hu, Floats hv) {
  const auto advance = [](const Floats& q, const Floats& fx, const Floats& fy) {
    auto mean = 0.25 * (sn::roll(q, 1, 0) + sn::roll(q, -1, 0) + sn::roll(q, 1, 1) + sn::roll(q, -1, 1));
    return mean - 0.02 * (sn::roll(fx, -1, 1) - sn::roll(fx, 1, 1) + sn::roll(fy, -1, 0) - sn::roll(fy, 1, 0));
  };
  for (int step = 0; step < 4; ++step) {
    auto u = hu / h, v = hv / h, pressure = 4.905 * h * h;
    auto shear = hu * v;
    std::tie(h, hu, hv) =
        Triple{advance(h, hu, hv), advance(hu, hu * u + pressure, shear), advance(hv, shear, hv * v + pressure)};
  }
  return {h, hu, hv};
}

// Maxwell's equations on Yee's staggered grid, with a source at one point.
Triple fdtd(Floats e, Floats hx, Floats hy) {
  const slice head(none, -1), tail(1, none);
  for (int step = 0; step < 8; ++step) {
    hx -= 0.5 * (e(all, tail) - e(all, head));
    hy += 0.5 * (e(tail) - e(head));
    e.at(mid, mid) += 0.5 * (hy(tail, mid) - hy(head, mid) - hx(mid, tail) + hx(mid, head));
    e.at(100, 100) += 0.1 * step;
  }
  return {e, hx, hy};
}

// One step of the flow in a box with a moving lid: Jacobi's iteration for the pressure, then the velocity.
Triple cavity(Floats u, Floats v, Floats p) {
  const auto dx = [](const Floats& f) { return 0.5 * (f(mid, high) - f(mid, low)); };
  const auto dy = [](const Floats& f) { return 0.5 * (f(high, mid) - f(low, mid)); };
  const auto around = [](const Floats& f) { return f(mid, high) + f(mid, low) + f(high, mid) + f(low, mid); };
  auto source = 10 * (dx(u) + dy(v)) - sn::pow(dx(u), 2) - 2 * dy(u) * dx(v) - sn::pow(dy(v), 2);
  for (int iteration = 0; iteration < 12; ++iteration) {
    p.at(mid, mid) = 0.25 * (around(p) - source);
    p.at(all, -1) = p(all, -2);
    p.at(0) = p(1);
    p.at(all, 0) = p(all, 1);
    p.at(-1) = 0;
  }
  const auto advance = [&](Floats f, const Floats& gradient) {
    auto c = f(mid, mid);
    auto carried = u(mid, mid) * (c - f(mid, low)) + v(mid, mid) * (c - f(low, mid));
    f.at(mid, mid) = c + 0.1 * (0.1 * (around(f) - 4 * c) - carried - gradient);
    return f;
  };
  std::tie(u, v) = Pair{advance(u, dx(p)), advance(v, dy(p))};
  u.at(-1) = 1;
  return {u, v, p};
}

// One step under all-pairs gravity.
Pair nbody(const Floats& position, const Floats& velocity, const Floats& mass) {
  auto gap = position(newaxis) - position(all, newaxis);
  auto pull = mass * sn::pow(sn::sum(gap * gap, 2) + 0.01, -1.5);
  auto faster = velocity + 1e-4 * sn::sum(gap * pull(ellipsis, newaxis), 1);
  return {position + 1e-4 * faster, faster};
}

// Two rounds of Lloyd's algorithm.
Floats kmeans(const Floats& points, Floats centres) {
  for (int round = 0; round < 2; ++round) {
    auto member = sn::astype<float>(nearest(points, centres)(all, newaxis) == sn::arange<int>(centres.shape()[0]));
    centres = sn::sum(member(ellipsis, newaxis) * points(all, newaxis), 0) / sn::sum(member, 0)(all, newaxis);
  }
  return centres;
}

Floats diffusion3d(Floats u) {
  for (int step = 0; step < 8; ++step) {
    auto around = u(low, mid, mid) + u(high, mid, mid) + u(mid, low, mid) + u(mid, high, mid) + u(mid, mid, low) +
                  u(mid, mid, high);
    u.at(mid, mid, mid) += 0.1 * (around - 6 * u(mid, mid, mid));
  }
  return u;
}

}  // namespace workloads
