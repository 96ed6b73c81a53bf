// Times pairs of programs that should take about as long as each other, and prints the ratios.

#include <iostream>

#include "timing.hpp"
#include "workloads.hpp"

namespace {

using namespace workloads;
using std::int64_t;
using Work = std::function<void()>;

Floats input(const sn::Shape& shape, std::uint32_t salt = 1) {
  Floats values = noise(shape, salt);
  sn::eval(values);
  return values;
}

void compare(const char* name, const Work& one, const Work& other) {
  const auto [first, second] = best_seconds(one, other);
  std::cout << name << ": " << first / second << " of " << 1e3 * second << " ms" << std::endl;
}

Work clusters(int64_t points) {
  return [x = input({points, 8}), centres = input({16, 8}, 2)] { sn::eval(kmeans(x, centres)); };
}

template <class Function>
Work on(Function function, const sn::Shape& shape) {
  return [function, x = input(shape)] { sn::eval(function(x)); };
}

Work scatter(int64_t values) {
  const auto places = sn::astype<int>(noise(values, 2, 0, 1 << 16));
  sn::eval(places);
  return [places, weights = input(values)] { sn::eval(workloads::add_at(places, weights)); };
}

Work equations(int64_t unknowns) {
  const Floats a = noise({unknowns, unknowns}, 1) + 4 * sn::eye<float>(unknowns);
  sn::eval(a);
  return [a, b = input(unknowns, 2)] { sn::eval(workloads::solve(a, b)); };
}

Work rolls(const sn::Shape& shape, int64_t shift, int axis) {
  return [=, start = input(shape)] {
    Floats u = start;
    for (int step = 0; step < 4; ++step) u = sn::tanh(u + 0.5 * sn::roll(u, shift, axis));
    sn::eval(u);
  };
}

}  // namespace

int main() try {
  compare("kmeans of 32,767 points, to 32,768", clusters(32767), clusters(32768));
  compare("heat at a width of 23, to 24", on(heat, {100000, 23}), on(heat, {100000, 24}));
  compare("heat at a width of 37, to 38", on(heat, {100000, 37}), on(heat, {100000, 38}));
  compare("heat at 63 x 64, to 64 x 64", on(heat, {63, 64}), on(heat, {64, 64}));
  compare("heat at 77 x 78, to 78 x 78", on(heat, {77, 78}), on(heat, {78, 78}));
  compare("rolls along rows by 41, to 40", rolls({2048, 2048}, 41, 1), rolls({2048, 2048}, 40, 1));
  compare("rolls down columns by 41, to 40", rolls({2048, 2048}, 41, 0), rolls({2048, 2048}, 40, 0));
  compare("a sort of 2,049 elements, to 2,048", on(workloads::sort, {2049}), on(workloads::sort, {2048}));
  compare("softmax of 128 rows of 16,385, to 16,384", on(softmax, {128, 16385}), on(softmax, {128, 16384}));
  compare("add_at of 2^26 + 1 floats, to 2^26", scatter((1 << 26) + 1), scatter(1 << 26));
  compare("top_k of 2,049 elements, to 2,048", on(workloads::top_k, {2049}), on(workloads::top_k, {2048}));
  compare("top_k of 4,096 rows of 257, to 256", on(workloads::top_k, {4096, 257}), on(workloads::top_k, {4096, 256}));
  compare("solve for 33 unknowns, to 32", equations(33), equations(32));

  const Floats y = input({2'000'000, 8}), x = input({2'000'000, 16}, 2);
  const auto product = [&] { return sn::matmul(sn::transpose(y), x); };
  compare(
      "the mean of a product, to the product", [&] { sn::eval(sn::mean(product())); }, [&] { sn::eval(product()); });

  const int64_t side = sn::current_device().is_gpu() ? 16384 : 4096;
  const Floats a = input({side, side}), b = input({side, side}, 2);
  const auto copy = [&] { sn::eval(a + 1); };
  compare(
      "sum(a * b.T), to a copy", [&] { sn::eval(sn::sum(a * sn::transpose(b))); }, copy);
  compare(
      "sum(a * b.T, 0), to a copy", [&] { sn::eval(sn::sum(a * sn::transpose(b), 0)); }, copy);
  compare(
      "sum(a * b.T, 1), to a copy", [&] { sn::eval(sn::sum(a * sn::transpose(b), 1)); }, copy);

  const Floats grid = input({4096, 64});
  const auto steps = [&](int64_t stride) -> Work {
    return [&grid, stride, row = int64_t{0}]() mutable {
      for (int step = 0; step < 20; ++step, row += stride) sn::eval(grid(100 + row % 3000) + 1);
    };
  };
  compare("20 steps on a moving row, to a fixed one", steps(1), steps(0));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
