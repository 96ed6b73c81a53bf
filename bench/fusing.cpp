// sinter_fusing [first end]: shows that fusing never loses. It times random programs on millions of elements, fused
// and with a kernel for each operation, and fails if one takes over 1.5 times as long fused.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <optional>
#include <random>

#include "timing.hpp"
#include "workloads.hpp"

namespace {

using namespace workloads;
using std::int64_t;

/// Works on a matrix, and ends in whatever its last steps leave.
class Program {
 public:
  explicit Program(unsigned seed) : seed_(seed), random_(seed) {
    constexpr int64_t widths[] = {3, 8, 16, 40, 100, 700, 1500, 2048, 20000, 250000};
    const int64_t width = widths[below(std::size(widths))];
    const int64_t height = (2 + below(2)) * 1'000'000 / width;
    a_ = noise({height, width}, 1);
    b_ = noise({height, width}, 2);
    turned_ = noise({width, height}, 3);
    narrow_ = noise({width, 4 + 6 * below(3)}, 4);
    tall_ = noise({height, 4 + 4 * below(3)}, 5);
    sn::eval(a_, b_, turned_, narrow_, tall_);
  }

  Floats record() {
    random_.seed(seed_ + 1);
    text = sn::to_string(a_.shape());
    Floats x = a_;
    for (int64_t steps = 1 + below(4); steps > 0; --steps) x = keep_shape(x);
    if (below(3) == 0) x = product(x);
    while (x.ndim() > 0 && below(4) > 0) {
      x = reduce(x, below(4) == 0 ? sn::Axes(sn::none) : sn::Axes(below(static_cast<size_t>(x.ndim()))), {});
      if (below(2) == 0) x = named("tanh", sn::tanh(x));
    }
    return x;
  }

  std::string text;

 private:
  int64_t below(size_t end) { return static_cast<int64_t>(random_() % end); }

  Floats named(const std::string& name, Floats value) {
    text += ' ' + name;
    return value;
  }

  Floats reduce(const Floats& x, const sn::Axes& axes, sn::KeepDims keep) {
    const int64_t kind = below(4);
    const Floats result = kind == 0   ? sn::max(x, axes, keep)
                          : kind == 1 ? sn::var(x, axes, keep)
                                      : sn::mean(x, axes, keep);
    return named((kind == 0 ? "max" : kind == 1 ? "var" : "mean") + sn::to_string(result.shape()), result);
  }

  Floats keep_shape(const Floats& x) {
    const int64_t axis = below(2);
    switch (below(8)) {
      case 0: return named("exp", sn::exp(-x * x));
      case 1: return named("sin", sn::sin(x));
      case 2: return named("times", x * b_ + 1);
      case 3: return named("turned", x + sn::transpose(turned_));
      case 4: return named("roll" + std::to_string(axis), x - sn::roll(x, 1 + below(2) * 60, axis));
      case 5: return named("where", sn::where(x > b_, x, b_ / 2));
      default: return named("less", x - reduce(x, axis, sn::keepdims));
    }
  }

  Floats product(const Floats& x) {
    if (below(2) == 0) return named("@", sn::matmul(x, narrow_));
    return named("T@", sn::matmul(sn::transpose(tall_), x));
  }

  unsigned seed_;
  std::mt19937 random_;
  Floats a_, b_, turned_, narrow_, tall_;
};

}  // namespace

int main(int argc, char** argv) try {
  const int first = argc == 3 ? std::stoi(argv[1]) : 0;
  const int end = argc == 3 ? std::stoi(argv[2]) : 300;
  double worst = 0, logs = 0;
  for (int seed = first; seed < end; ++seed) {
    Program program(static_cast<unsigned>(seed));
    const auto fused = [&] { sn::eval(program.record()); };
    const auto unfused = [&] {
      const sn::Unfused scope;
      fused();
    };
    const auto [own, other] = best_seconds(fused, unfused);
    if (own > other)
      std::cout << seed << ": " << own / other << " of " << 1e3 * other << " ms, " << program.text << std::endl;
    worst = std::max(worst, own / other);
    logs += std::log(own / other);
  }
  std::cout << "fused over unfused, of " << end - first << ": " << std::exp(logs / (end - first))
            << " in geometric mean, " << worst << " at worst\n";
  return worst <= 1.5 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
