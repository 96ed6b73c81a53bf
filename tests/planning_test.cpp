// Where work is cut, and what a new size or offset costs. Most of this needs no device.

#include "runtime/dry_run.hpp"
#include "support.hpp"
#include "workloads.hpp"

namespace {

/// New arrays live on a device that only plans.
class DryRun {
 public:
  explicit DryRun(const char* kind) : scope_(sn::detail::DeviceAccess::device_of(sn::runtime::dry_context(kind))) {}

 private:
  sn::DeviceScope scope_;
};

sn::Array<float> blank(const sn::Shape& shape) { return stored(workloads::noise(shape, 1)); }

std::int64_t launches_of(const sn::Array<float>& result) {
  return measure([&] { sn::eval(result); }).launches;
}

}  // namespace

TEST_CASE("neighbouring sizes take the same launches", "[planning]") {
  const DryRun dry(GENERATE("gpu", "cpu"));
  const auto clusters = [](int points) { return launches_of(workloads::kmeans(blank({points, 8}), blank({16, 8}))); };
  CHECK(clusters(32767) <= clusters(32768) + 2);
  for (const sn::Shape& shape : {sn::Shape{63, 64}, {64, 64}, {32, 32}, {1000, 23}, {1000, 24}})
    CHECK(launches_of(workloads::heat(blank(shape))) == 1);
  const auto rolls = [](int shift) {
    auto u = blank({2048, 2048});
    for (int step = 0; step < 3; ++step) u = sn::tanh(u + sn::roll(u, shift, 1));
    return launches_of(u);
  };
  CHECK(rolls(40) == 1);
  CHECK(rolls(41) == 1);
}

TEST_CASE("a kernel that is too large leaves other work fused", "[planning]") {
  const DryRun dry(GENERATE("gpu", "cpu"));
  auto chain = blank({100});
  const auto x = blank({1 << 22});
  const auto other = sn::exp(x) * x;
  std::uint32_t state = 1;
  for (int step = 0; step < 400; ++step)
    chain = (state = state * 1664525 + 1013904223) >> 31 ? sn::sin(chain) : sn::exp(chain);
  const auto total = sn::sum(sn::sqrt(other));
  CHECK(has(sn::explain(chain, total), "one kernel would be too large"));
  CHECK(measure([&] { sn::eval(chain, total); }).peak_bytes < 1 << 20);
}

TEST_CASE("a reduction does not crowd a product into one group", "[planning]") {
  const DryRun dry("gpu");
  const auto product = sn::matmul(sn::transpose(blank({2'000'000, 8})), blank({2'000'000, 16}));
  CHECK(has(sn::explain(sn::mean(product)), "sum float32(8, 16): fused, it would use the device badly"));
}

TEST_CASE("a transposed read gets tiles under a reduction, or else a kernel of its own", "[planning]") {
  const DryRun dry(GENERATE("gpu", "cpu"));
  const auto mixed = blank({4096, 4096}) * sn::transpose(blank({4096, 4096}));
  for (const sn::Axes& axes : {sn::Axes(none), sn::Axes(0), sn::Axes(1)})
    CHECK(has(sn::explain(sn::sum(mixed, axes)), "kernel 1: reduced in tiles"));
  CHECK(has(sn::explain(workloads::softmax(mixed)), "in tiles"));
}

TEST_CASE("slices that differ in their starts share a kernel", "[planning]") {
  UNDER_BOTH_SCHEDULES;
  const DeviceWith cold_caches;
  const auto table = stored(sn::reshape(sn::arange<int>(100 * 7), {100, 7}));
  bool right = true;
  const auto rows = [&] {
    for (int i = 0; i < 100; ++i) {
      const int j = (37 * i + 50) % 100;
      right &= stored(table(i) * table(i == j ? 1 : j))(2).item() == (7 * i + 2) * (7 * (i == j ? 1 : j) + 2);
    }
  };
  CHECK(builds(measure(rows)) == 1);
  CHECK(right);
}

TEST_CASE("a recurrence over columns copies no array", "[planning]") {
  const DryRun dry("gpu");
  auto c = blank({200, 200}), d = blank({200, 200});
  for (int j = 1; j < 60; ++j) {
    const auto pivot = 2 - c(slice(), j - 1);
    c.at(slice(), j) = 1 / pivot;
    d.at(slice(), j) = d(slice(), j - 1) / pivot;
  }
  CHECK(measure([&] { sn::eval(c, d); }).peak_bytes < 200 * 200);
}
