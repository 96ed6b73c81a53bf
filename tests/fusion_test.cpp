// Counts the launches and the bytes of the benchmark's programs, and compares their bits with unfused runs.

#include "support.hpp"
#include "workloads.hpp"

namespace {

sn::Array<float> input(const sn::Shape& shape, std::uint32_t salt = 1) {
  std::vector<float> values(static_cast<size_t>(sn::zeros<bool>(shape).size()));
  for (float& value : values) value = 1 + static_cast<float>((salt = salt * 1664525 + 1013904223) >> 8) * 0x1p-24F;
  return sn::array(values, shape);
}

/// The program must be one launch that allocates only its result.
template <class Program>
void check_single_launch(Program program, bool same_bits = true) {
  decltype(program()) result;
  const sn::Stats stats = measure([&] { result = stored(program()); });
  CHECK(stats.launches == 1);
  CHECK(stats.peak_bytes <= result.size() * static_cast<int>(sizeof(typename decltype(result)::value_type)) + 1024);
  if (!same_bits) return;
  const sn::Unfused unfused;
  CHECK((program().to_vector() == result.to_vector()));
}

}  // namespace

TEST_CASE("rows, nested reductions, transposes, stencils and loops are one launch each", "[fusion]") {
  UNDER_BOTH_SCHEDULES;
  const auto square = input({300, 300});
  const auto points = input({5000, 16});
  const auto centres = input({32, 16}, 2);
  const auto rgb = stored(sn::astype<std::uint8_t>((input({200, 300, 3}) - 1) * 256));
  const auto line = stored(input({300}) * 2 - 3);
  check_single_launch([&] { return workloads::softmax(square); }, false);
  check_single_launch([&] { return workloads::nearest(points, centres); });
  check_single_launch([&] { return workloads::add_transposed(square, square); });
  check_single_launch([&] { return workloads::heat(square); });
  check_single_launch([&] { return workloads::edges(rgb); });
  check_single_launch([&] { return workloads::mandelbrot(line, line); });
  check_single_launch([&] { return workloads::small_chain(line, line); });
  check_single_launch(
      [&] { return (square - sn::mean(square, 1, sn::keepdims)) / sn::stddev(square, 1, sn::keepdims); }, false);
}

TEST_CASE("results share a kernel", "[fusion]") {
  const auto s = input({100003}, 1);
  const auto k = input({100003}, 2);
  const auto prices = [&] {
    const auto [call, put] = workloads::black_scholes(s, k, s);
    sn::eval(call, put);
    return std::pair(call.to_vector(), put.to_vector());
  };
  decltype(prices()) fused;
  CHECK(measure([&] { fused = prices(); }).launches == 1);
  const sn::Unfused unfused;
  CHECK(measure([&] { CHECK((prices() == fused)); }).launches > 20);
}

TEST_CASE("simulations store no samples", "[fusion]") {
  UNDER_BOTH_SCHEDULES;
  const sn::Stats asian = measure([] { CHECK(std::abs(workloads::mc_asian(1 << 18).item() - 6.2) < 0.1); });
  CHECK(asian.launches <= 2);
  CHECK(asian.peak_bytes < 1 << 16);
}

TEST_CASE("pi from 2^30 points holds under 8 MB", "[fusion]") {
  NEEDS_DOUBLES;
  CHECK(measure([] { CHECK(std::abs(workloads::mc_pi(1 << 30).item() - 3.14159265) < 2e-4); }).peak_bytes < 8'000'000);
}

TEST_CASE("columns are read twice to standardize them", "[fusion]") {
  UNDER_BOTH_SCHEDULES;
  const auto x = input({20000, 64});
  const sn::Stats stats = measure([&] { sn::eval(workloads::standardize(x)); });
  CHECK(stats.launches <= 3);
  CHECK(stats.peak_bytes < x.size() * 5);
}

TEST_CASE("all pairs are never stored", "[fusion]") {
  UNDER_BOTH_SCHEDULES;
  const auto position = input({2000, 3});
  const auto mass = input({2000});
  const sn::Stats stats = measure([&] {
    const auto [moved, velocity] = workloads::nbody(position, position, mass);
    sn::eval(moved, velocity);
  });
  CHECK(stats.launches <= 2);
  CHECK(stats.peak_bytes < 2000 * 2000 / 2);
}

TEST_CASE("small matrices are solved in one kernel, with the work around them", "[fusion]") {
  UNDER_BOTH_SCHEDULES;
  const auto a = input({1 << 16, 4, 4});
  const sn::Stats stats = measure([&] { sn::eval(2 * sn::linalg::inv(a + 4 * sn::eye<float>(4))); });
  CHECK(stats.launches == 1);
  CHECK(stats.peak_bytes < a.size() * 5);
}

TEST_CASE("a transform takes the last one's result as it lies, and interleaves other parts once", "[fusion]") {
  const auto z = stored(input({256}) * std::complex<float>(1, 2));
  const auto before = z.to_vector();
  const auto launches = [&] { return measure([&] { sn::eval(sn::fft::ifft(sn::fft::fft(z))); }).launches; };
  CHECK(launches() == 3);
  CHECK(launches() == 2);
  CHECK(z.to_vector() == before);
}

TEST_CASE("a loop's kernel does not depend on its count of steps", "[fusion]") {
  const auto x = input({1000});
  const auto iterate = [&](int steps) {
    auto y = x;
    for (int step = 0; step < steps; ++step) y = sn::sin(y) + 0.01 * step;
    return measure([&] { sn::eval(y); });
  };
  iterate(20);
  const sn::Stats longer = iterate(900);
  CHECK(builds(longer) == 0);
  CHECK(longer.launches == 1);
}

TEST_CASE("a write or a dying input needs no new buffer", "[fusion]") {
  UNDER_BOTH_SCHEDULES;
  auto a = input({1000, 1000});
  CHECK(measure([&] {
          for (int row = 1; row < 20; ++row) a.at(row) = a(row - 1) + 1;
          sn::eval(a);
        }).peak_bytes == 0);
  CHECK(measure([&] {
          a = a * 2 + 1;
          sn::eval(a);
        }).peak_bytes == 0);
  const auto held = a;
  a.at(0, 0) = -1;
  CHECK(measure([&] { sn::eval(a); }).peak_bytes == a.size() * 4);
  CHECK(held(0, 0).item() > 0);
}

TEST_CASE("intermediates reuse buffers", "[fusion]") {
  const auto x = input({500, 500});
  const sn::Stats stats = measure([&] {
    auto y = x;
    for (int i = 0; i < 20; ++i) y = sn::transpose(sn::exp(y / sn::sum(y, 0)));
    sn::eval(y);
  });
  CHECK(stats.peak_bytes < 3 * x.size() * 4);
}
