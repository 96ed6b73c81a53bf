// Devices that offer less than ours, by narrowing the description. test_programs.py runs random programs on them too.

#include <algorithm>

#include "support.hpp"

TEST_CASE("little local memory holds a transpose, a sort and a histogram", "[values]") {
  const DeviceWith device([](sn::Target& target) {
    target.gpu_schedules = true;
    target.local_memory_bytes = 1024;
  });
  const auto square = stored(sn::reshape(sn::arange<int>(1 << 16), {256, 256}));
  CHECK(stored(sn::transpose(square))(3, 200).item() == 200 * 256 + 3);
  Longs values(1000);
  std::generate(values.begin(), values.end(), [next = std::int64_t{0}]() mutable { return (next += 7919) % 1000; });
  CHECK(sn::sort(sn::array(values)).to_vector() == sn::arange<std::int64_t>(1000).to_vector());
  CHECK(sn::argsort(sn::array(values)(slice(200)))(0).item() ==
        std::min_element(&values[0], &values[200]) - &values[0]);
  CHECK(sn::bincount(sn::ravel(square) % 4).to_vector() == Longs(4, 1 << 14));
}

TEST_CASE("only what is stored must fit the largest allocation", "[values]") {
  UNDER_BOTH_SCHEDULES;
  const DeviceWith device([](sn::Target& target) { target.max_buffer_bytes = 1 << 16; });
  const auto line = stored(sn::arange<int>(2000));
  const auto pairs = sn::abs(line(slice(), newaxis) - line);
  CHECK(sn::sum(pairs).item() == 1999LL * 2000 * 2001 / 3);
  CHECK(sn::max(sn::sum(pairs, 1)).item() == 1999 * 1000);
  CHECK(has(error_of<sn::OutOfMemory>([&] { sn::eval(pairs); }), "16000000 bytes is larger than the 65536"));
  CHECK(pairs(5, 1999).item() == 1994);
}

TEST_CASE("a device without fp64 runs float programs", "[values]") {
  const DeviceWith device([](sn::Target& target) { target.has_fp64 = false; });
  CHECK((sn::array<float>({10}) * 0.1).item() == 1);
  CHECK(sn::mean(sn::array<int>({1, 2, 3, 4}) > 1).item() == 0.75);
  CHECK(sn::linspace<float>(0, 1, 5).to_vector() == Floats{0, 0.25, 0.5, 0.75, 1});
  CHECK(std::abs(sn::stddev(sn::Generator(1).normal<float>({10000})).item() - 1) < 0.05);
  const Floats edges{0, -1.5, 0x1p-140F, INFINITY};
  CHECK(sn::astype<double>(sn::array(edges)).to_vector() == std::vector<double>(edges.begin(), edges.end()));
  const std::string message = error_of<sn::DeviceError>([] { sn::array<int>({1}) / 2; });
  CHECK((has(message, sn::current_device().name()) && has(message, "astype<float>")));
}

TEST_CASE("reductions work with any limit on groups", "[values]") {
  const int limit = GENERATE(1, 12, 64);
  const DeviceWith device([&](sn::Target& target) {
    target.gpu_schedules = true;
    target.max_group_size = limit;
  });
  CHECK(sn::sum(stored(sn::arange<int>(1009))).item() == 508536);
}
