#include "workloads.hpp"

#include <cmath>

namespace workloads {

using sn::ellipsis, sn::keepdims, sn::newaxis, sn::none, sn::slice;

Floats hypot2(const Floats& a, const Floats& b) { return a * a + b * b; }

Pair black_scholes(const Floats& s, const Floats& k, const Floats& t) {
  const double r = 0.02;
  const double v = 0.3;
  const auto cdf = [](const Floats& d) { return 0.5 * (1 + sn::erf(d * std::sqrt(0.5))); };
  auto spread = v * sn::sqrt(t);
  auto d1 = (sn::log(s / k) + (r + 0.5 * v * v) * t) / spread;
  auto n1 = cdf(d1);
  auto n2 = cdf(d1 - spread);
  auto discounted = k * sn::exp(-r * t);
  return {s * n1 - discounted * n2, discounted * (1 - n2) - s * (1 - n1)};
}

Floats sq_distance(const Floats& a, const Floats& b) { return sn::sum(sn::pow(a - b, 2)); }

Floats softmax(const Floats& x) {
  auto e = sn::exp(x - sn::max(x, 1, keepdims));
  return e / sn::sum(e, 1, keepdims);
}

Floats standardize(const Floats& x) { return (x - sn::mean(x, 0)) / sn::stddev(x, 0); }

Longs nearest(const Floats& points, const Floats& centres) {
  return sn::argmin(sn::sum(sn::pow(points(slice(), newaxis) - centres(newaxis), 2), 2), 1);
}

Floats add_transposed(const Floats& a, const Floats& b) { return a + sn::transpose(b); }

Floats heat(Floats u) {
  const slice low(none, -2), mid(1, -1), high(2, none);
  for (int step = 0; step < 8; ++step) {
    auto c = u(mid, mid);
    u = c + 0.2 * (u(low, mid) + u(high, mid) + u(mid, high) + u(mid, low) - 4 * c);
  }
  return u;
}

Bytes edges(const Bytes& rgb) {
  const auto blur = [](auto at) {
    return (at(slice(none, -4)) + 4 * at(slice(1, -3)) + 6 * at(slice(2, -2)) + 4 * at(slice(3, -1)) +
            at(slice(4, none))) /
           16;
  };
  const slice low(none, -2), mid(1, -1), high(2, none);
  auto f = sn::astype<float>(rgb);
  auto g = 0.299 * f(ellipsis, 0) + 0.587 * f(ellipsis, 1) + 0.114 * f(ellipsis, 2);
  auto h = blur([&](slice columns) { return g(slice(), columns); });
  auto s = blur([&](slice rows) { return h(rows); });
  auto gx = (s(low, high) + 2 * s(mid, high) + s(high, high)) - (s(low, low) + 2 * s(mid, low) + s(high, low));
  auto gy = (s(high, low) + 2 * s(high, mid) + s(high, high)) - (s(low, low) + 2 * s(low, mid) + s(low, high));
  return sn::astype<std::uint8_t>(sn::clip(sn::sqrt(gx * gx + gy * gy), 0, 255));
}

sn::Array<int> mandelbrot(const Floats& re, const Floats& im) {
  auto cx = re(newaxis, slice());
  auto cy = im(slice(), newaxis);
  auto x = sn::zeros_like(cx + cy);
  auto y = x;
  auto count = sn::zeros<int>(x.shape());
  for (int step = 0; step < 32; ++step) {
    auto xx = x * x;
    auto yy = y * y;
    auto inside = xx + yy <= 4;
    y = sn::where(inside, 2 * x * y + cy, y);
    x = sn::where(inside, xx - yy + cx, x);
    count = count + inside;
  }
  return count;
}

sn::Array<double> mc_pi(std::int64_t n) {
  sn::Generator rng(42);
  auto x = rng.uniform<float>({n});
  auto y = rng.uniform<float>({n});
  return 4 * (sn::sum(x * x + y * y <= 1) / n);
}

Floats mc_asian(std::int64_t n) {
  sn::Generator rng(42);
  auto s = sn::full<float>({n}, 100);
  auto total = sn::zeros<float>({n});
  for (int step = 0; step < 32; ++step) {
    s = s * sn::exp(0.001 + 0.035 * rng.normal<float>({n}));
    total = total + s;
  }
  return sn::mean(sn::clip(total / 32 - 100, 0, none));
}

Floats small_chain(const Floats& a, const Floats& b) { return sn::tanh(a * b + 1) * (a - b) / (1 + a * a) + b; }

Floats noise(const sn::Shape& shape, std::uint32_t salt, float low, float high) {
  auto hash = (sn::arange<std::uint32_t>(sn::zeros<bool>(shape).size()) + salt * 7919) * 1540483477;
  hash = (hash ^ (hash >> 15)) * 668265263;
  return sn::reshape(low + (high - low) * (sn::astype<float>(hash >> 8) * 0x1p-24F), shape);
}

}  // namespace workloads
