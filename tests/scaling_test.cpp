// Long and wide programs: they stay right, and their builds and memory stay bounded.

#include <pthread.h>

#include <algorithm>
#include <sinter/opencl.hpp>
#include <thread>

#include "support.hpp"

namespace {

void on_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  pthread_t thread{};
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, run, &work) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

/// With cold caches each time.
sn::Stats measure_steps(int steps, const std::function<void(int)>& program) {
  const DeviceWith cold_caches;
  return measure([&] { program(steps); });
}

void heat(sn::Array<float>& u) {
  const slice low(none, -2), mid(1, -1), high(2, none);
  u.at(mid, mid) = 0.25 * (u(low, mid) + u(high, mid) + u(mid, low) + u(mid, high));
}

}  // namespace

TEST_CASE("thousands of arrays and scalars fit few arguments", "[scaling]") {
  const DeviceWith device([](sn::Target& target) { target.max_argument_bytes = 1024; });
  std::vector<sn::Array<int>> arrays;
  for (int i = 0; i < 2000; ++i) arrays.push_back(sn::array(Ints(8, i)));
  auto whole = sn::zeros<int>({8});
  auto strided = sn::zeros<int>({4});
  auto scalars = arrays[0];
  for (const auto& array : arrays) whole += array;
  for (const auto& array : arrays) strided += array(slice(1, none, 2));
  for (int i = 0; i < 2000; ++i) scalars += i;
  CHECK(whole.to_vector() == Ints(8, 1999000));
  CHECK(strided.to_vector() == Ints(4, 1999000));
  CHECK(scalars.to_vector() == Ints(8, 1999000));
  CHECK(sn::sum(sn::concat(arrays)).item() == 8 * 1999000);
}

TEST_CASE("deep graphs need little stack", "[scaling]") {
  int result = 0;
  on_small_stack([&] {
    auto read = sn::array<int>({0});
    auto unread = read;
    for (int i = 0; i < 1'000'000; ++i) read = read + 1;
    for (int i = 0; i < 1'000'000; ++i) unread = sn::flip(unread);
    result = read.item();
  });
  CHECK(result == 1'000'000);
}

TEST_CASE("shared values are walked once", "[scaling]") {
  auto x = sn::array<std::int64_t>({1});
  for (int i = 0; i < 60; ++i) x = x + x;
  CHECK(x.item() == 1LL << 60);
}

TEST_CASE("pending work does not hold every upload", "[scaling]") {
  const Floats ones(1 << 16, 1);
  const auto accumulate = [&](int steps) {
    auto total = sn::zeros<float>({ones.size()});
    for (int i = 0; i < steps; ++i) total += sn::array(ones);
    CHECK(total.to_vector() == Floats(ones.size(), static_cast<float>(steps)));
  };
  CHECK(measure_steps(1000, accumulate).peak_bytes <= measure_steps(100, accumulate).peak_bytes);
}

TEST_CASE("the pool stays under its cap", "[scaling]") {
  const DeviceWith device([](sn::Target& target) { target.max_buffer_bytes = 8 << 20; });
  const std::int64_t before = sn::stats().bytes_pooled;
  for (int k = 1; k <= 100; ++k) {
    sn::array(Floats(static_cast<size_t>(k) * 20000));
    REQUIRE(sn::stats().bytes_pooled - before <= 8 << 20);
  }
  CHECK(sn::stats().bytes_pooled > before);
}

TEST_CASE("scalars and sizes are arguments", "[scaling]") {
  UNDER_BOTH_SCHEDULES;
  const DeviceWith cold_caches;
  const int scale = GENERATE(1, 301);
  const auto x = stored(sn::arange<float>(1000 * scale));
  bool right = true;
  const auto scalars = [&] {
    for (int k = 0; k < 1000; ++k) right &= stored(x * (k / 1000.0) + k)(0).item() == static_cast<float>(k);
  };
  const auto sizes = [&] {
    for (int n = scale; n <= 1000 * scale; n += scale)
      right &= stored(x(slice(n / 2, n)) + 1)(-1).item() == static_cast<float>(n);
  };
  CHECK(builds(measure(scalars)) == 1);
  CHECK(builds(measure(sizes)) <= 8);
  CHECK(builds(measure(sizes)) == 0);
  CHECK(right);
}

TEST_CASE("longer loops build no more kernels", "[scaling]") {
  const auto carried = [](int steps) {
    const auto a = sn::array<int>({1, 2});
    const auto c = sn::array<int>({3, 4});
    auto b = a;
    auto d = a;
    for (int i = 0; i < steps; ++i) {
      b = b + c;
      d = b + a;
    }
    CHECK(d.to_vector() == Ints{2 + 3 * steps, 4 + 4 * steps});
  };
  CHECK(builds(measure_steps(10000, carried)) == builds(measure_steps(1000, carried)));

  const auto watched = [](int steps) {
    auto x = sn::array<int>({0, 0});
    bool right = true;
    for (int i = 1; i <= steps; ++i) {
      x = sn::maximum(x, 0) + 1;
      right &= sn::sum(x).item() == 2 * i;
    }
    CHECK(right);
  };
  const sn::Stats longer = measure_steps(10000, watched);
  CHECK(builds(longer) == builds(measure_steps(1000, watched)));
  CHECK(longer.launches <= 20000);
}

TEST_CASE("a long stencil loop builds no more than a short one, and its memory is flat", "[scaling]") {
  const auto relax = [](int steps) {
    auto u = sn::array(Floats(size_t{64} * 128, 1), {64, 128});
    for (int i = 0; i < steps; ++i) heat(u);
    CHECK(u.to_vector() == Floats(size_t{64} * 128, 1));
  };
  const sn::Stats shorter = measure_steps(100, relax);
  const sn::Stats longer = measure_steps(10000, relax);
  CHECK(builds(longer) <= builds(shorter));
  CHECK(longer.peak_bytes <= shorter.peak_bytes + 64 * 128 * 4);
  CHECK(longer.launches <= 10000 / 4);
}

TEST_CASE("readings that are kept do not keep their steps", "[scaling]") {
  const auto record = [](int steps) {
    auto x = stored(sn::zeros<int>({1 << 16}));
    std::vector<sn::Array<int>> probes;
    for (int i = 0; i < steps; ++i) {
      x = sn::roll(x, 1) + 1;
      probes.push_back(x(5));
    }
    sn::eval(probes);
    CHECK(probes[1234].item() == 1235);
  };
  CHECK(measure_steps(6000, record).peak_bytes < 16 * (4 << 16));
}

TEST_CASE("threads share a pending array", "[scaling][threads]") {
  const DeviceWith cold_caches;
  const auto shared = sn::sqrt(sn::array(Floats(5000, 16))) + 1;
  std::vector<float> results(16);
  std::vector<std::thread> threads;
  for (size_t i = 0; i < results.size(); ++i) {
    threads.emplace_back([&, i] {
      auto own = shared * i;
      own.at(0) = 0;
      results[i] = sn::sum(own).item() + shared(7).item();
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (size_t i = 0; i < results.size(); ++i) CHECK(results[i] == static_cast<float>(i * 5 * 4999 + 5));
}

TEST_CASE("threads record long chains, look up, plan and free at once", "[scaling][threads]") {
  const auto table = sn::array<int>({1, 2, 3, 0}) + 0;
  std::vector<int> results(8);
  std::vector<std::thread> threads;
  for (int& result : results) {
    threads.emplace_back([&] {
      auto place = sn::array<int>({0});
      for (int step = 0; step < 41; ++step) place = table(place);
      for (int step = 0; step < 2000; ++step) place += 1;
      sn::explain(place);
      if (&result == results.data()) sn::release_cached_resources();
      result = place.item();
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(results == Ints(8, 2001));
}

TEST_CASE("large copies arrive whole", "[scaling][threads]") {
  Ints values(9'000'001);
  std::generate(values.begin(), values.end(), [next = 0]() mutable { return next++; });
  const auto a = sn::array(values);
  CHECK((a.to_vector() == values));
  values.erase(values.begin(), values.begin() + 3);
  CHECK((a(slice(3, none)).to_vector() == values));
}
