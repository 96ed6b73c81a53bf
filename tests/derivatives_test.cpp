// The typed face of derivatives and of Sobol points, against closed forms; and what they cost.

#include <sinter/opencl.hpp>

#include "support.hpp"

namespace {

using Doubles = sn::Array<double>;

bool is_near(const Doubles& got, const Doubles& want) { return sn::max(sn::abs(got - want)).item() < 1e-12; }

}  // namespace

TEST_CASE("derivatives keep their arguments' types", "[api]") {
  NEEDS_DOUBLES;
  const Doubles x = stored(sn::linspace(1, 2, 12));
  const auto product = [](const Doubles& a, const Doubles& b) { return a * a * b; };
  const auto [value, slopes] = sn::value_and_grad([&](auto a, auto b) { return sn::sum(product(a, b)); })(x, 3.0);
  CHECK(is_near(value, 3 * sn::sum(x * x)));
  CHECK(is_near(std::get<0>(slopes), 6 * x));
  CHECK(is_near(std::get<1>(slopes), sn::sum(x * x)));
  CHECK(is_near(sn::jvp(product, std::tuple(x, x), std::tuple(x, 2 * x)).second, 4 * x * x * x));
  CHECK(is_near(sn::vjp([](const Doubles& a) { return a * sn::stop_gradient(a); }, x).second(x), x * x));

  const sn::Array<float> bend = sn::grad(sn::grad([](auto a) { return a * a * a; }))(2.0F);
  CHECK(bend.item() == 12);
  const auto cube = sn::elementwise<float(float)>("x", "return x * x * x;").with_derivative("return 3 * x * x;");
  CHECK(sn::grad([&](auto a) { return cube(a); })(3.0F).item() == 27);
}

TEST_CASE("a price and its Greeks share a kernel, and store no path", "[api]") {
  UNDER_BOTH_SCHEDULES;
  constexpr std::int64_t paths = 1 << 18;
  sn::Generator rng(1);
  const auto greeks = sn::value_and_grad([&](auto spot, auto sigma) {
    sn::Array<float> price = spot + sn::zeros<float>({paths});
    for (int step = 0; step < 4; ++step) price *= sn::exp(sigma / 2 * rng.normal<float>({paths}) - sigma * sigma / 8);
    return sn::mean(sn::maximum(price - 100, 0));
  });
  const sn::Stats stats = measure([&] {
    const auto [value, slopes] = greeks(100.0F, 0.2F);
    // Black and Scholes's, within five standard errors.
    CHECK(std::abs(value.item() - 7.9656) < 0.13);
    CHECK(std::abs(std::get<0>(slopes).item() - 0.53983) < 0.006);
    CHECK(std::abs(std::get<1>(slopes).item() - 39.695) < 0.75);
  });
  CHECK(stats.launches <= 2);
  CHECK(stats.peak_bytes < paths);
}

TEST_CASE("steps share the numbers that are the same in all of them, and no others", "[api]") {
  NEEDS_DOUBLES;
  const Doubles x = stored(sn::linspace(0, 1, 12));
  const auto shares = [&](int odd_step) {
    const auto total = [&](const Doubles& rate) {
      Doubles y = x;
      for (int step = 0; step < 3; ++step) y = y * x + sn::exp(rate / (step == odd_step ? 3.0 : 2.0));
      return y;
    };
    const Doubles slope = sn::jvp(total, sn::zeros<double>({}), sn::ones<double>({})).second;
    const bool is_shared = !has(sn::explain(slope), "exp x3");
    CHECK(is_near(slope, (x * x + 1) / 2 + x / (odd_step == 1 ? 3 : 2)));
    return is_shared;
  };
  CHECK(shares(-1));
  CHECK(!shares(1));
}

TEST_CASE("the way back through a loop keeps few of its states", "[api]") {
  constexpr int side = 1 << 14, steps = 400;
  const sn::Array<float> start = stored(sn::linspace<float>(0, 1, side));
  const auto total = [](sn::Array<float> state) {
    for (int step = 0; step < steps; ++step) state = (state + sn::roll(state, 1)) / 2 - 1e-3F * state * state;
    return sn::sum(state);
  };
  float backwards = 0;
  const sn::Stats stats = measure([&] { backwards = sn::sum(sn::grad(total)(start) * start).item(); });
  CHECK(std::abs(backwards / sn::jvp(total, start, start).second.item() - 1) < 1e-4);
  CHECK(stats.peak_bytes < std::int64_t{steps} / 4 * side * 4);
}

TEST_CASE("Sobol points go on where they stopped, and fuse", "[api]") {
  sn::Sobol plain(2);
  CHECK(plain.uniform<float>(2).to_vector() == Floats{0, 0, 0.5, 0.5});
  CHECK(plain.uniform<float>(2).to_vector() == Floats{0.75, 0.25, 0.25, 0.75});
  const sn::Stats stats =
      measure([] { CHECK(std::abs(sn::mean(sn::square(sn::Sobol(8, 1).normal<float>(1 << 16))).item() - 1) < 1e-4); });
  CHECK(stats.peak_bytes < 8 << 16);  // a byte for each coordinate
}
