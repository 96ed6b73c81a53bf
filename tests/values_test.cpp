// Results that array libraries are known to get wrong.

#include <algorithm>
#include <climits>

#include "support.hpp"

TEST_CASE("graphs that differ only in their wiring have their own plans", "[values]") {
  const auto p = sn::array<int>({7});
  const auto q = sn::array<int>({3});
  const auto read = [&](auto formula) { return formula(p + q, p - q).item(); };
  CHECK(read([](auto s, auto d) { return s * d - s; }) == 30);
  CHECK(read([](auto s, auto d) { return s * d - d; }) == 36);
  CHECK(read([](auto s, auto d) { return s - d; }) == 6);
  CHECK(read([](auto s, auto d) { return d - s; }) == -6);
}

TEST_CASE("a write reads its right side first", "[values]") {
  UNDER_BOTH_SCHEDULES;
  auto x = stored(sn::reshape(sn::arange<int>(9), {3, 3}));
  x += sn::transpose(x);
  CHECK(x.to_vector() == Ints{0, 4, 8, 4, 8, 12, 8, 12, 16});

  const int n = 3'000'000;
  for (const int end : {n, n / 4}) {
    auto y = stored(sn::ones<int>({n}));
    y.at(slice(1, end)) += y(slice(none, end - 1));
    const Ints values = y.to_vector();
    CHECK(values[0] == 1);
    CHECK(std::count(values.begin() + 1, values.begin() + end, 2) == end - 1);
  }
  auto square = stored(sn::reshape(sn::arange<int>(1 << 20), {1024, 1024}));
  square += sn::transpose(square);
  CHECK(stored(square)(1000, 3).item() == 1003 * 1025);
}

TEST_CASE("indices go past 32 bits", "[values]") {
  std::uint64_t total = 0;
  const auto one = sn::array<std::uint8_t>({1});
  const sn::Stats stats = measure([&] { total = sn::sum(sn::broadcast_to(one, {65537, 65537})).item(); });
  CHECK(total == 4295098369);
  CHECK(stats.peak_bytes < 1 << 20);
  UNDER_BOTH_SCHEDULES;
  const auto far = sn::reshape(sn::arange<std::int64_t>(3LL << 32), {3, -1});
  CHECK(far(slice(), -1).to_vector() == Longs{(1LL << 32) - 1, (2LL << 32) - 1, (3LL << 32) - 1});
}

TEST_CASE("float sums do not stall or cancel", "[values]") {
  UNDER_BOTH_SCHEDULES;
  const auto ones = stored(sn::ones<float>({1 << 25, 2}));
  CHECK(sn::sum(sn::reshape(ones, {-1})(slice(1 << 25))).item() == 33554432);
  CHECK(sn::sum(ones, 0).to_vector() == Floats{33554432, 33554432});
  CHECK(std::abs(sn::var(sn::array<float>({10000, 10001, 10002})).item() - 2.0 / 3) < 1e-7);
  auto with_infinity = sn::ones<float>({100000});
  with_infinity.at(5) = INFINITY;
  CHECK(sn::sum(stored(with_infinity)).item() == INFINITY);
}

TEST_CASE("NaN wins wherever it lies, and ties go to the first", "[values]") {
  UNDER_BOTH_SCHEDULES;
  const auto small = sn::array<float>({2, NAN, 7, NAN});
  CHECK(std::isnan(sn::max(small).item()));
  CHECK(sn::argmax(small).item() == 1);
  CHECK(sn::nanmax(small).item() == 7);
  CHECK(sn::max(sn::array<float>({-INFINITY, -INFINITY})).item() == -INFINITY);
  CHECK(sn::argmax(sn::array<int>({5, 9, 9})).item() == 1);
  for (const int place : {0, 15, 16, 255, 256, 1023, 1024, 4095, 4096, 16383, 16384, 100001}) {
    Floats values(100003, 1);
    values[static_cast<size_t>(place)] = values.back() = NAN;
    const auto a = sn::array(values);
    const auto top = sn::max(a);
    const auto first = sn::argmin(a);
    sn::eval(top, first);
    CHECK(std::isnan(top.item()));
    CHECK(first.item() == place);
  }
}

TEST_CASE("empty arrays reduce to identities or errors", "[values]") {
  const auto e = sn::zeros<float>({0, 3});
  CHECK(sn::sum(e, 0).to_vector() == Floats{0, 0, 0});
  CHECK(sn::prod(e).item() == 1);
  CHECK(has(error_of<sn::ShapeError>([&] { sn::max(e); }), "max: the shape (0, 3)"));
  CHECK(sn::max(e, 1).shape() == sn::Shape{0});
  CHECK(std::isnan(sn::mean(e).item()));
  CHECK((sn::all(e).item() && !sn::any(e).item()));
  CHECK(sn::concat({e, sn::ones<float>({1, 3}), e}).to_vector() == Floats{1, 1, 1});
  CHECK(sn::pad(e, {{1, 0}, {0, 0}}).to_vector() == Floats{0, 0, 0});
}

TEST_CASE("views of pending values", "[values]") {
  UNDER_BOTH_SCHEDULES;
  const auto w = sn::pow(sn::array<int>({0, 1, 2}) * 2, 2);
  CHECK((w(slice(), newaxis) + w(newaxis, slice())).to_vector() == Ints{0, 4, 16, 4, 8, 20, 16, 20, 32});
  CHECK(sn::reshape(sn::transpose(sn::array<int>({{0, 1, 2}, {3, 4, 5}})) + 1, {6}).to_vector() ==
        Ints{1, 4, 2, 5, 3, 6});

  const auto a = sn::array<int>({1, 2});
  const auto small = a + 1;
  const auto large = a + sn::array<int>({{10, 20}, {30, 40}, {50, 60}});
  sn::eval(small, large);
  CHECK(small.to_vector() == Ints{2, 3});
  CHECK(large.to_vector() == Ints{11, 22, 31, 42, 51, 62});
}

TEST_CASE("a reshape may cut across a broadcast or a written part", "[values]") {
  UNDER_BOTH_SCHEDULES;
  const auto row = sn::array<int>({1, 2, 3, 4, 5, 6});
  const auto grid = sn::array(Ints(12, 0), {2, 6});
  CHECK(sn::reshape(grid + row, {3, 4}).to_vector() == Ints{1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6});
  auto written = grid;
  written.at(slice(), slice(4, none)) = 1;
  CHECK(sn::reshape(written + 1, {3, 4}).to_vector() == Ints{1, 1, 1, 1, 2, 2, 1, 1, 1, 1, 2, 2});
}

TEST_CASE("reductions over different axes share a kernel", "[values]") {
  UNDER_BOTH_SCHEDULES;
  const auto rows = sn::reshape(sn::flip(stored(sn::reshape(sn::arange<int>(1024), {16, 64})), 1), {-1, 8});
  const auto top = sn::max(sn::ravel(rows + sn::array(Ints(8, 1))));
  const auto total = sn::sum(rows);
  sn::eval(top, total);
  CHECK((top.item() == 1024 && total.item() == 1023 * 512));
}

TEST_CASE("index arithmetic stays short however many views are stacked", "[values]") {
  auto a = sn::array<int>({0, 1, 2, 3, 4, 5});
  // A perfect shuffle of six elements comes round after four.
  for (int i = 0; i < 41; ++i) a = sn::reshape(sn::transpose(sn::reshape(a, {2, 3})), {6});
  CHECK(a.to_vector() == Ints{0, 3, 1, 4, 2, 5});
}

TEST_CASE("products are not contracted", "[values]") {
  UNDER_BOTH_SCHEDULES;
  const auto x = sn::array(Floats(100, 1 + 0x1p-12F));
  CHECK((x * x - sn::array(Floats(100, 1 + 0x1p-11F))).to_vector() == Floats(100, 0));
}

TEST_CASE("one lane's argument does not change another's result", "[values]") {
  Floats values(64, 1e-4F);
  values[1] = 0x1p23F;
  const Floats sines = sn::sin(sn::array(values)).to_vector();
  CHECK(std::count(sines.begin(), sines.end(), 1e-4F) == 63);
  const Floats powers = sn::exp(sn::array(Floats(1003, 0.7F))).to_vector();
  CHECK(powers == Floats(1003, powers[0]));
}

TEST_CASE("integers round down, wrap and never trap", "[values]") {
  UNDER_BOTH_SCHEDULES;
  const auto a = sn::array<int>({-7, 7, 5, INT_MIN});
  const auto b = sn::array<int>({2, -2, 0, -1});
  CHECK(sn::floor_divide(a, b).to_vector() == Ints{-4, -4, 0, INT_MIN});
  CHECK((a % b).to_vector() == Ints{1, -1, 0, 0});
  const auto u = sn::array<std::uint8_t>({200});
  CHECK(sn::floor_divide(u + u, 2).item() == 72);
  CHECK((sn::array<int>({-1}) < sn::array<unsigned>({1})).item());
  CHECK(((u < 300).item() && (-1 < u).item() && !(u == 456).item()));
  CHECK(sn::round(sn::array<float>({0.5, 1.5, 2.5})).to_vector() == Floats{0, 2, 2});
  const auto reals = sn::array<float>({-1e20, -1.9, NAN, 300, 1e20});
  CHECK(sn::astype<std::uint8_t>(reals).to_vector() == std::vector<std::uint8_t>{0, 0, 0, 255, 255});
  CHECK(sn::astype<int>(reals).to_vector() == Ints{INT_MIN, -1, 0, 300, INT_MAX});
}

TEST_CASE("an expression outlives its operands and their host memory", "[values]") {
  const auto product = [] {
    Ints values{1, 2, 3};
    const auto t = sn::array(values);
    std::fill(values.begin(), values.end(), 5);
    const auto k = sn::array(values);
    return t * k;
  };
  CHECK(product().to_vector() == Ints{5, 10, 15});
}

TEST_CASE("a draw is one value, however it is read", "[values]") {
  UNDER_BOTH_SCHEDULES;
  const auto draw = [] { return sn::Generator(7).normal<float>({1000}); };
  const auto r = draw();
  CHECK((r - r).to_vector() == Floats(1000, 0));
  CHECK((r * 1).to_vector() == r.to_vector());
  CHECK(draw()(slice(5, 9)).to_vector() == r(slice(5, 9)).to_vector());
}

TEST_CASE("long slices of a draw have its values wherever they start, and share their kernels", "[values]") {
  UNDER_BOTH_SCHEDULES;
  constexpr std::int64_t length = 40'001;
  const auto draw = [] { return sn::Generator(7).normal<float>({length + 40}); };
  const Floats whole = draw().to_vector();
  const sn::Stats stats = measure([&] {
    for (std::int64_t start = 1; start < 40; start += 2) {
      const float* first = whole.data() + start;
      CHECK(std::ranges::equal(draw()(slice(start, start + length)).to_vector(), std::span(first, length)));
    }
  });
  CHECK(stats.compiles < 10);  // of 20 starts
}

TEST_CASE("a long slice of a draw meets the right elements, is summed once, and writes no others", "[values]") {
  UNDER_BOTH_SCHEDULES;
  constexpr std::int64_t length = 200'001;
  // With fewer draws, a GPU would keep its stores aligned instead.
  const auto draw = [] {
    sn::Generator random(7);
    const auto next = [&] { return random.integers<std::int32_t>({length + 40}, 1, 100); };
    auto total = next();
    for (int more = 0; more < 3; ++more) total = total + next();
    return total;
  };
  const auto whole = draw().to_vector();
  for (const std::int64_t start : {1, 6, 31, 35}) {
    auto x = sn::arange<std::int32_t>(length + 2);
    sn::eval(x);
    auto expected = x.to_vector();
    std::int64_t expected_total = 0;
    for (std::int64_t i = 1; i <= length; ++i)
      expected_total += expected[static_cast<size_t>(i)] += whole[static_cast<size_t>(start + i - 1)];

    const auto moved = x(slice(1, -1)) + draw()(slice(start, start + length));
    const auto total = sn::sum(moved);
    sn::eval(moved, total);
    CHECK(total.item() == expected_total);
    CHECK(std::ranges::equal(moved.to_vector(), std::span(expected).subspan(1, length)));
    x.at(slice(1, -1)) += draw()(slice(start, start + length));
    CHECK(std::ranges::equal(x.to_vector(), expected));
  }
}

TEST_CASE("draws stay within their ranges, and refuse bad ones", "[values]") {
  sn::Generator rng(1);
  // So narrow that many products round up to the end.
  CHECK(sn::max(rng.uniform<float>({1000}, 1, 1 + 0x1p-22)).item() == 1 + 0x1p-23F);
  const auto bytes = rng.integers<std::uint8_t>({10000}, 0, 256);
  CHECK((sn::min(bytes).item() == 0 && sn::max(bytes).item() == 255));
  CHECK(std::abs(sn::mean(rng.normal<float>({10000}, 5, 0.1)).item() - 5) < 0.01);
  CHECK(has(error_of<sn::Error>([&] { rng.integers<std::uint8_t>({1}, 0, 257); }), "256 does not fit"));
  CHECK(has(error_of<sn::Error>([&] { rng.integers<int>({1}, 3, 3); }), "empty"));
  CHECK(has(error_of<sn::Error>([&] { rng.normal<float>({1}, 0, -1); }), "sigma"));
  CHECK(has(error_of<sn::Error>([&] { rng.uniform<float>({1}, 2, 1); }), "[2, 1)"));
}
