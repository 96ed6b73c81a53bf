// Arrays as subscripts: what fuses, what waits, and what a bad index does. tests/numpy checks the values.

#include "support.hpp"

TEST_CASE("a gather fuses with what it reads, with its indices and with what reads it", "[fusion]") {
  UNDER_BOTH_SCHEDULES;
  const auto table = stored(sn::arange<float>(100000));
  const auto places = stored(sn::arange<int>(50000));
  Floats values;
  CHECK(measure([&] { values = ((table * 3)(-2 * places - 1) + 1).to_vector(); }).launches == 1);
  CHECK(values[0] == 299998);
  CHECK(values[49999] == 4);
}

TEST_CASE("a number is written through a mask with no wait", "[fusion]") {
  auto a = stored(sn::reshape(sn::arange<int>(6), {2, 3}));
  const auto rows = sn::array<bool>({true, false});
  CHECK(measure([&] {
          a.at(a > 3) = -1;
          a.at(a < 0) *= 7;
          a.at(rows, slice(1, none)) += sn::array<int>({10, 20});
        }).launches == 0);
  CHECK(measure([&] { CHECK(a.to_vector() == Ints{0, 11, 22, 3, -7, -7}); }).launches == 1);
}

TEST_CASE("a repeated index is written once by +=, and each time by add_at", "[values]") {
  UNDER_BOTH_SCHEDULES;
  const auto places = sn::array<int>({0, 0, 1});
  auto y = stored(sn::zeros<int>(3));
  const auto before = y;
  y.at(places) += 1;
  CHECK(y.to_vector() == Ints{1, 1, 0});
  sn::add_at(y, places, 10);
  CHECK(y.to_vector() == Ints{21, 11, 0});
  CHECK(before.to_vector() == Ints{0, 0, 0});
}

TEST_CASE("a scatter works in place unless the old values are needed", "[scaling]") {
  UNDER_BOTH_SCHEDULES;
  auto a = stored(sn::arange<int>(1 << 20));
  const auto places = sn::array<int>({5, 6});
  CHECK(measure([&] {
          a.at(places) = -1;
          sn::eval(a);
        }).peak_bytes < 1000);
  a.at(places + 1) = a(places - 1);
  CHECK(a(slice(4, 9)).to_vector() == Ints{4, -1, 4, -1, 8});
}

TEST_CASE("an index out of range is an error for all that is made from it, and for nothing else", "[api]") {
  UNDER_BOTH_SCHEDULES;
  const auto a = sn::array<float>({{1, 2, 3}, {4, 5, 6}});
  const auto places = sn::array<std::int64_t>({0, std::int64_t{1} << 40, 1});
  const auto bad = a(slice(), places);
  const auto good = a(slice(), places % 2);
  sn::eval(bad, good);
  const std::string message = "index 1099511627776 is out of range for axis 1 of the shape (2, 3)";
  CHECK(error_of<sn::IndexError>([&] { bad.to_vector(); }) == message);
  CHECK(error_of<sn::IndexError>([&] { (bad(0, 0) + good).to_vector(); }) == message);
  CHECK(good.to_vector() == Floats{1, 1, 2, 4, 4, 5});
  CHECK(has(error_of<sn::IndexError>([&] { sn::sum(sn::take(a, -places - 3, 0)(0)).item(); }),
            "out of range for axis 0"));
  CHECK(has(error_of<sn::IndexError>([&] { a(sn::array<unsigned>({0xffffffff})).to_vector(); }), "index 4294967295"));
  CHECK(has(error_of<sn::IndexError>([&] { sn::zeros<int>(0)(places); }), "out of range"));
  CHECK(has(error_of<sn::IndexError>([&] { a(places > 0); }), "a mask of shape (3,) does not match the shape (2, 3)"));
  CHECK(has(error_of<sn::IndexError>([&] { a(places, places(slice(2))); }), "(3,) and (2,) do not broadcast"));
}

TEST_CASE("a write with a bad index leaves the variable as it was", "[api]") {
  auto a = sn::array<int>({1, 2, 3});
  CHECK(has(error_of<sn::IndexError>([&] { a.at(sn::array<int>({0, -4})) = 9; }), "index -4"));
  CHECK(has(error_of<sn::IndexError>([&] { sn::add_at(a, sn::array<int>({0, 3}), 9); }), "index 3"));
  CHECK(a.to_vector() == Ints{1, 2, 3});
}

TEST_CASE("a long loop of gathers stays bounded, and keeps an early error", "[scaling]") {
  const auto next = stored((sn::arange<int>(1000) + 1) % 1000);
  const auto walk = [&](int steps, int start) {
    auto x = stored(sn::arange<int>(1000) + start);
    for (int step = 0; step < steps; ++step) x = next(x);
    return x(0).item();
  };
  CHECK(walk(17 * 8, 0) == 136);
  const sn::Stats longer = measure([&] { CHECK(walk(17 * 50, 0) == 850); });
  CHECK(builds(longer) == 0);
  CHECK(longer.peak_bytes < 100000);
  CHECK(has(error_of<sn::IndexError>([&] { walk(17 * 8, 1); }), "index 1000"));
}

TEST_CASE("primitives compute their operands inline", "[fusion]") {
  UNDER_BOTH_SCHEDULES;
  const auto x = stored(sn::arange<float>(1 << 20));
  CHECK(measure([&] { sn::eval(sn::cumsum(x * 2)); }).peak_bytes < 5 << 20);
  CHECK(measure([&] { CHECK(sn::histogram(x + 1, 4, {{1, 1 << 20}}).counts(3).item() == 1 << 18); }).peak_bytes < 1000);
}

TEST_CASE("a device without fp64 counts, sorts and takes medians", "[values]") {
  const DeviceWith small([](sn::Target& target) { target.has_fp64 = false; });
  const auto a = sn::array<int>({3, 1, 1, 2});
  CHECK(sn::histogram(a, 2).counts.to_vector() == Longs{2, 2});
  CHECK(sn::median(a).item() == 1.5);
  CHECK(sn::allclose(sn::quantile(a.astype<float>(), 1), 3));
}

TEST_CASE("work through one mask needs no compaction and no wait", "[values]") {
  NEEDS_DOUBLES;
  UNDER_BOTH_SCHEDULES;
  const auto start = sn::array<float>({4, -1, 9, -2, 16, 1}, {2, 3});
  const auto counts = sn::array<int>({1, 2, 3, 4, 5, 7}, {2, 3});
  const auto m = stored(start > 0);
  auto a = start;
  sn::Array<double> mean;
  const auto record = [&] {
    a.at(m) = sn::sqrt(a(m)) * sn::sum(start) + counts(m).astype<float>();
    a.at(m) -= start(m);
    mean = sn::mean(counts(m) * 2);
  };
  CHECK(measure(record).launches == 0);
  CHECK(a.to_vector() == Floats{51, -1, 75, -2, 97, 33});
  CHECK(measure([&] { CHECK(mean.item() == 8); }).launches == 1);
  CHECK(sn::prod(counts(m)).item() == 105);
  CHECK(sn::all(start(m) > 0).item());
  CHECK_FALSE(sn::any(start(m) < 0).item());
  CHECK(std::isnan(sn::mean(start(start > 99)).item()));

  // Any other use gathers them.
  const auto doubled = start(m) * 2;
  CHECK(doubled.shape() == sn::Shape{4});
  CHECK((doubled + start(m) + sn::arange<float>(4)).to_vector() == Floats{12, 28, 50, 6});
  CHECK(sn::pow(counts(m), start(m).astype<int>() / 4 > 1).to_vector() == Ints{1, 3, 5, 1});
  CHECK(sn::max(start(m)).item() == 16);
  CHECK_THROWS_AS(start(m) + start(start < 0), sn::ShapeError);
  a.at(start < 0) = counts(counts > 4);
  CHECK(a(slice(), slice(2)).to_vector() == Floats{51, 5, 7, 97});
}

TEST_CASE("selections that are kept do not keep their arrays", "[values]") {
  const auto corner = stored(sn::arange<int>(1 << 16) < 3);
  std::vector<sn::Array<float>> kept;
  const sn::Stats stats = measure([&] {
    for (int frame = 0; frame < 150; ++frame)
      kept.push_back(sn::array(Floats(1 << 16, static_cast<float>(frame)))(corner) + 1);
  });
  CHECK(stats.peak_bytes < 50 * 4 * corner.size());
  CHECK(kept[7].to_vector() == Floats(3, 8));
}
