// How plain loops are run. The random programs check their values against NumPy's.

#include <numeric>

#include "support.hpp"
#include "workloads.hpp"

namespace {

sn::Array<float> samples(const sn::Shape& shape, std::uint32_t seed = 1) {
  return stored(workloads::noise(shape, seed));
}

/// The launches of `make` and of reading its result, whose bits must be those that a kernel for each operation gives.
std::int64_t checked_launches(const std::function<sn::Array<float>()>& make) {
  Floats fused;
  const std::int64_t launches = measure([&] { fused = make().to_vector(); }).launches;
  const sn::Unfused unfused;
  CHECK((make().to_vector() == fused));
  return launches;
}

sn::Array<float> lorenz(sn::Array<float> state, int steps) {
  const auto slope = [](const sn::Array<float>& at) {
    const auto x = at(slice(), 0), y = at(slice(), 1), z = at(slice(), 2);
    return sn::stack({10 * (y - x), x * (28 - z) - y, x * y - 3 * z}, 1);
  };
  for (int step = 0; step < steps; ++step) state += 0.002f * slope(state + 0.001f * slope(state));
  return state;
}

}  // namespace

TEST_CASE("a state of short rows stays in registers", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  const auto start = samples({1001, 3});
  CHECK(checked_launches([&] { return lorenz(start, 100); }) == 1);

  const auto turn = samples({3, 3}, 2) * 0.5f;
  const auto knots = stored(sn::arange<float>(5)), values = samples({5}, 3);
  const auto mixed = [&] {
    auto state = start;
    for (int step = 0; step < 50; ++step) {
      state = sn::concat({state(slice(), slice(1, none)), sn::max(state, 1, sn::keepdims)}, 1);
      state = sn::astype<float>(sn::interp(sn::matmul(state, turn), knots, values));
    }
    return state;
  };
  CHECK(measure([&] { sn::eval(mixed()); }).launches <= 2);
  const Floats fused = mixed().to_vector();
  const sn::Unfused unfused;
  CHECK(sn::allclose(mixed(), sn::array(fused, start.shape())));
}

TEST_CASE("chains with running moments are run once, whichever is read first", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  const auto sample = [] {
    sn::Generator rng(1);
    auto x = sn::zeros<float>({5000, 4}), total = x;
    auto accepted = sn::zeros<int>({5000});
    for (int step = 0; step < 150; ++step) {
      const auto proposal = x + rng.uniform<float>({5000, 4}) - 0.5f;
      const auto accept = sn::max(sn::abs(proposal), 1) < 1;
      x = sn::where(accept(slice(), newaxis), proposal, x);
      accepted += accept;
      total += x;
    }
    const auto count = static_cast<float>(sn::sum(accepted).item());
    return sn::max(total, 0) + count;
  };
  CHECK(checked_launches(sample) <= 6);
  CHECK(measure([&] { sn::eval(sample()); }).peak_bytes < 6 * 5000 * 4 * 4);
}

TEST_CASE("a price and its standard error share one simulation", "[loops]") {
  sn::Generator rng(1);
  auto price = sn::ones<float>({100'000});
  for (int step = 0; step < 252; ++step) price *= 1 + 0.01f * rng.normal<float>({100'000});
  const auto payoff = sn::maximum(price - 1, 0);
  CHECK(has(sn::explain(sn::stddev(payoff)), "loops over"));
  CHECK(measure([&] { sn::eval(sn::mean(payoff)); }).peak_bytes < 2 * 4 * 100'000);
  CHECK_FALSE(has(sn::explain(sn::stddev(payoff)), "loops over"));
}

TEST_CASE("a recurrence over 2,048 rows or columns is one kernel, in place", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  const bool by_rows = GENERATE(true, false);
  const auto k = samples(by_rows ? sn::Shape{2048, 70} : sn::Shape{70, 2048});
  const auto line = [&](const sn::Array<float>& a, int i) { return by_rows ? a(i) : a(slice(), i); };
  const auto eliminate = [&](sn::Array<float> c) {
    for (int i = 1; i < 2048; ++i) {
      const auto next = line(k, i) / (3 - line(k, i) * line(c, i - 1));
      by_rows ? void(c.at(i) = next) : void(c.at(slice(), i) = next);
    }
    return c;
  };
  CHECK(checked_launches([&] { return eliminate(k); }) <= 2);

  auto own = stored(k + 1);
  const sn::Stats in_place = measure([&] { sn::eval(eliminate(std::move(own))); });
  CHECK(in_place.launches == 1);
  CHECK(in_place.peak_bytes < k.size());
}

TEST_CASE("steps that do not read each other's writes are one more axis", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  const auto x = samples({300, 40});
  const auto differences = [&] {
    auto out = sn::zeros_like(x);
    for (int i = 1; i < 300; ++i) out.at(i) = (x(i) - x(i - 1)) * i;
    return out;
  };
  CHECK(checked_launches(differences) <= 2);
  CHECK_FALSE(has(sn::explain(differences()), "a recurrence"));
}

TEST_CASE("ten times the steps need no more builds and no more memory", "[loops]") {
  const auto start = samples({20'000, 3});
  const auto run = [&](int steps) {
    const DeviceWith cold_caches;
    const auto own = sn::array(start.to_vector(), start.shape());
    return measure([&] { sn::eval(lorenz(own, steps)); });
  };
  const sn::Stats shorter = run(100), longer = run(1000);
  CHECK(builds(longer) <= builds(shorter));
  CHECK(longer.peak_bytes < shorter.peak_bytes + start.size() * 4 / 2);
}

TEST_CASE("a state that all lines read is not overwritten by one of them", "[loops]") {
  const DeviceWith all_large([](sn::Target& target) { target.large_kernel_elements = 1; });
  auto x = stored(sn::zeros<int>({300, 40})), shared = stored(sn::arange<int>(40));
  for (int step = 0; step < 30; ++step) x += shared += 1;
  const std::string plan = sn::explain(x, shared);
  CHECK(has(plan, "loops over 30 steps"));
  CHECK(plan.find("works in place") == plan.rfind("works in place"));
  sn::eval(x, shared);
  CHECK(x(-1, 2).item() == 30 * 2 + 30 * 31 / 2);
}

TEST_CASE("small steps with reductions stay in one group, though their slices grow", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  const int n = 100;
  const auto lower = stored(samples({n, n}) / n);
  const Floats weights = lower.to_vector();
  auto x = stored(sn::ones<float>({n}));
  std::vector<double> expected(n, 1);
  const sn::Stats stats = measure([&] {
    for (int i = 1; i < n; ++i) x.at(i) -= sn::sum(lower(i, slice(i)) * x(slice(i)));
    sn::eval(x);
  });
  for (size_t i = 1; i < n; ++i) {
    for (size_t j = 0; j < i; ++j) expected[i] -= weights[i * n + j] * expected[j];
  }
  CHECK(stats.launches < n / 2);
  CHECK(sn::allclose(x, sn::array(Floats(expected.begin(), expected.end()))));
}

TEST_CASE("a sum rides on the kernel that makes its operand", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  const auto u = samples({700, 301});
  const auto wave = sn::sin(u);
  const auto next = GENERATE(true, false) ? wave : wave + sn::roll(wave, 1, 0) + sn::roll(wave, 1, 1);
  const auto total = sn::sum(next * next);
  CHECK(measure([&] { sn::eval(next, total); }).launches == 2);
  double expected = 0;
  for (const float value : next.to_vector()) expected += value * value;
  CHECK(total.item() == Approx(expected).epsilon(1e-6));
}

TEST_CASE("sums of a value and of its square share a loop, and store no array", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  const auto u = samples({700 * 301});
  const auto both = [&] {
    const auto wave = sn::exp(sn::sin(u));
    return sn::stack({sn::sum(wave), sn::sum(wave * wave)});
  }();
  CHECK(has(sn::explain(both), "sum x2"));
  CHECK(measure([&] { sn::eval(both); }).peak_bytes < u.size());
  double expected = 0, squares = 0;
  for (const double value : u.to_vector()) {
    expected += std::exp(std::sin(value));
    squares += std::exp(2 * std::sin(value));
  }
  CHECK(sn::allclose(both, sn::array(Floats{static_cast<float>(expected), static_cast<float>(squares)})));
}

TEST_CASE("writes to all the planes of an array are one kernel", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  const auto source = samples({9, 30, 40});
  const auto streamed = [&](sn::Array<float> f) {
    for (int k = 0; k < 9; ++k) f.at(k) = sn::roll(source(k), {k / 3 - 1, k % 3 - 1}, {0, 1});
    return f;
  };
  CHECK(checked_launches([&] { return streamed(samples(source.shape(), 2)); }) <= 2);
}

TEST_CASE("a lattice takes one kernel and two arrays for each step", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  const auto start = samples({9, 200, 500});
  const auto flow = [&] {
    auto f = start;
    for (int step = 0; step < 12; ++step) {
      const auto mixed = 0.5f * f + sn::sqrt(sn::max(f, 0)) / 4;
      for (int k = 0; k < 9; ++k) f.at(k) = sn::roll(mixed(k), {k / 3 - 1, k % 3 - 1}, {0, 1});
    }
    return f;
  };
  CHECK(checked_launches(flow) <= 13);
  CHECK(measure([&] { sn::eval(flow()); }).peak_bytes < 3 * 4 * start.size());
}

TEST_CASE("a GPU reads a matrix once for its rows' sums and then its columns'", "[loops]") {
  const WithSchedule gpu(1);
  const int rows = 70'001, columns = 64;
  const auto x = stored(sn::floor(3 * samples({rows, columns})) - 1), w = stored(sn::floor(2 * samples({columns}, 2)));
  const auto gradient = sn::matmul(sn::sign(sn::matmul(x, w)), x);
  CHECK(has(sn::explain(gradient), "as its operand is made"));
  const Floats all = x.to_vector(), weights = w.to_vector();
  Floats expected(columns);
  for (auto row = all.begin(); row != all.end(); row += columns) {
    const float along = std::inner_product(weights.begin(), weights.end(), row, 0.0f);
    for (int j = 0; j < columns; ++j) expected[static_cast<size_t>(j)] += along > 0 ? row[j] : along < 0 ? -row[j] : 0;
  }
  CHECK(gradient.to_vector() == expected);
}

TEST_CASE("a block that shrinks takes few builds, and is written in place", "[loops]") {
  UNDER_BOTH_SCHEDULES;
  const int n = 240;
  const auto start = stored(samples({n, n}) + n * sn::eye<float>(n));
  const DeviceWith cold_caches;
  auto a = sn::array(start.to_vector(), start.shape());
  const sn::Stats stats = measure([&] {
    for (int k = 0; k + 1 < n; ++k) {
      const auto rest = slice(k + 1, none);
      a.at(rest, k) /= a(k, k);
      a.at(rest, rest) -= a(rest, k, newaxis) * a(k, rest);
    }
    sn::eval(a);
  });
  CHECK(builds(stats) <= 16);
  CHECK(stats.launches <= 2 * n);
  const auto product = sn::matmul(sn::tril(a, -1) + sn::eye<float>(n), sn::triu(a));
  CHECK(sn::max(sn::abs(product - sn::array(start.to_vector(), start.shape()))).item() < 1e-3f);
}

TEST_CASE("places that many scatters share are sorted once, and the sums keep their bits", "[loops]") {
  const WithSchedule gpu(1);
  const DeviceWith all_large([](sn::Target& target) { target.large_kernel_elements = 1; });
  const auto from = stored(sn::astype<int>(samples({9000}) * 500));
  const auto to = stored(sn::astype<int>(sn::square(samples({9000}, 2)) * 500));
  const auto spread = [&](bool reads) {
    auto x = samples({500}, 3);
    for (int step = 0; step < 8; ++step) {
      sn::add_at(x, to, 0.1f * x(from));
      if (reads) sn::eval(x);
    }
    return x;
  };
  const std::string plan = sn::explain(spread(false));
  CHECK(has(plan, " sort int32(9000,): it is a primitive"));
  CHECK(plan.find(" sort int32(9000,): it is a primitive") == plan.rfind(" sort int32(9000,): it is a primitive"));
  CHECK((spread(false).to_vector() == spread(true).to_vector()));
}
