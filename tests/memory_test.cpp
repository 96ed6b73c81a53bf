// Pending work keeps few dead arrays alive, whatever its shape; and what cannot fit is refused before it starts.

#include <sinter/image.hpp>

#include "support.hpp"

namespace {

constexpr int frames = 40;
constexpr std::int64_t frame_size = 1 << 22;
constexpr std::int64_t frame_bytes = 4 * frame_size;

/// The most frames' worth of memory that `use` has needed.
std::int64_t frames_kept(const std::function<void(const sn::Array<float>&)>& use) {
  const Floats pixels(frame_size, 1);
  return measure([&] {
           for (int frame = 0; frame < frames; ++frame) use(sn::array(pixels));
         }).peak_bytes /
         frame_bytes;
}

}  // namespace

TEST_CASE("a running total keeps a few frames, however deep each one's work is", "[scaling]") {
  const int depth = GENERATE(0, 8, 21);
  auto total = sn::zeros<float>({frame_size});
  CHECK(frames_kept([&](sn::Array<float> x) {
          for (int step = 0; step < depth; ++step) x = x + 1;
          total += x;
        }) <= 9);
  CHECK(total(7).item() == static_cast<float>(frames * (depth + 1)));
}

TEST_CASE("frames that several pending values hold are let go too", "[scaling]") {
  auto total = sn::zeros<float>({frame_size});
  auto squares = total;
  CHECK(frames_kept([&](const sn::Array<float>& x) {
          total += x;
          squares += x * x * 2;
        }) <= 11);
  CHECK((total + squares)(7).item() == 3 * frames);
}

TEST_CASE("small results that are kept do not keep their frames", "[scaling]") {
  std::vector<sn::Array<float>> results;
  CHECK(frames_kept([&](const sn::Array<float>& x) {
          results.push_back(sn::mean(x));
          results.push_back(x(slice(none, none, 64)) * 3);
        }) <= 9);
  CHECK(sn::max(results[0] + results.back()).item() == 4);
}

TEST_CASE("frames that are computed and stored after they were read are let go", "[scaling]") {
  auto total = sn::zeros<float>({frame_size});
  const sn::Stats stats = measure([&] {
    for (int frame = 0; frame < frames; ++frame) {
      const auto x = sn::full<float>({frame_size}, frame) + 1;
      total += x;
      sn::eval(x);
    }
  });
  CHECK(stats.peak_bytes <= 9 * frame_bytes);
  CHECK(total(7).item() == frames * (frames + 1) / 2.0);
}

TEST_CASE("the temporaries of one expression still fuse", "[fusion]") {
  const Floats pixels(4 * frame_size, 1);
  const auto upload = [&] { return sn::array(pixels); };
  CHECK(measure([&] { sn::eval(upload() * upload() + upload()); }).launches == 1);
}

TEST_CASE("work that cannot fit is refused before any of it is done", "[api]") {
  const auto picture = stored(sn::zeros<std::uint8_t>({8, 8}));
  const auto values = stored(sn::zeros<float>({8}));
  constexpr std::int64_t huge = std::int64_t{1} << 40;
  const sn::Stats stats = measure([&] {
    CHECK_THROWS_AS(sn::eval(sn::image::resize(picture, {1 << 25, 1 << 25})), sn::OutOfMemory);
    CHECK_THROWS_AS(sn::cumsum(sn::arange<std::int64_t>(huge))(5).item(), sn::OutOfMemory);
    CHECK_THROWS_AS(sn::unstack(sn::zeros<float>({huge})), sn::OutOfMemory);
    CHECK_THROWS_AS(sn::histogram(values, 100'000'000, {{0, 1}}), sn::Error);
    CHECK(sn::diff(sn::zeros<float>({huge}), huge).size() == 0);
  });
  CHECK((stats.launches == 0 && builds(stats) == 0 && stats.peak_bytes == 0));
}

TEST_CASE("long work is split into launches, with the same results", "[values]") {
  const auto program = [] {
    const auto x = stored(sn::Generator(1).integers<int>({2100, 512}, 0, 100));
    auto smooth = x;
    for (int step = 0; step < 3; ++step)
      smooth = sn::roll(smooth, 1, 0) * 3 + sn::roll(smooth, -1, 1) + smooth * smooth;
    std::vector<Longs> results;
    std::vector<std::int64_t> launches;
    for (const sn::Array<std::int64_t>& result :
         {sn::astype<std::int64_t>(x * x), sn::sum(x, 1), sn::astype<std::int64_t>(sn::transpose(x)), sn::cumsum(x, 1),
          sn::astype<std::int64_t>(smooth), sn::bincount(sn::ravel(x)), sn::sum(x * x)}) {
      launches.push_back(measure([&] { results.push_back(result.to_vector()); }).launches);
    }
    return std::pair(results, launches);
  };
  const auto with_limit = [&](std::int64_t work) {
    const DeviceWith device([&](sn::Target& target) {
      target.gpu_schedules = true;
      target.compute_units = 1;
      target.max_unit_work = work;
    });
    return program();
  };
  const auto whole = with_limit(std::int64_t{1} << 40);
  const auto split = with_limit(1 << 18);
  CHECK((split.first == whole.first));
  for (const size_t which : {0U, 1U, 2U, 3U, 4U, 6U}) CHECK(split.second[which] > whole.second[which]);
}

TEST_CASE("explain counts only the bytes that are touched", "[fusion]") {
  auto grid = stored(sn::zeros<float>({1000, 500}));
  grid.at(5) = grid(4) + 1;
  CHECK(has(sn::explain(grid), "reads 2000 bytes, writes 2000 bytes"));
}

TEST_CASE("means that are read at the end keep few of their steps", "[scaling]") {
  const bool evaluates = GENERATE(true, false);
  constexpr int size = 1 << 18;
  const sn::Stats stats = measure([&] {
    auto x = stored(sn::zeros<int>({size}));
    std::vector<sn::Array<int>> largest;
    for (int step = 0; step < 100; ++step) {
      x = sn::maximum(x, 0) + 1;
      if (evaluates) sn::eval(x);
      largest.push_back(sn::max(x));
    }
    for (int step = 100; step-- > 0;) CHECK(largest[static_cast<size_t>(step)].item() == step + 1);
  });
  CHECK(stats.peak_bytes < 10 * 4 * size);
}

TEST_CASE("terms that are kept in a list are not stored to be joined", "[scaling]") {
  const auto x = stored(sn::arange<int>(1 << 16));
  std::vector<sn::Array<int>> terms, tops;
  for (int i = 0; i < 500; ++i) terms.push_back(x * i % 7);
  for (int i = 0; i < 2000; ++i) tops.push_back(sn::max(x(slice(100)) * i));
  const sn::Stats added = measure([&] {
    auto total = terms[0];
    for (size_t i = 1; i < terms.size(); ++i) total = total + terms[i];
    CHECK(total.to_vector()[1] == 71 * 21 + 3);
  });
  CHECK(added.peak_bytes < 3 * 4 * x.size());
  CHECK(measure([&] { CHECK(sn::stack(tops).to_vector()[1500] == 99 * 1500); }).launches <= 4);
}

TEST_CASE("a loop of row writes takes no copy to read one element", "[scaling]") {
  auto grid = stored(sn::zeros<int>({300, 1000}));
  const sn::Stats stats = measure([&] {
    for (int row = 1; row < 300; ++row) grid.at(row) = grid(row - 1) + 1;
    CHECK(grid(-1, 5).item() == 299);
  });
  CHECK(stats.peak_bytes < grid.size());
}

TEST_CASE("a loop through the same indices tests them once, and repeats its kernel", "[scaling]") {
  const DeviceWith cold_caches;
  const auto next = stored((sn::arange<int>(1000) + 1) % 1000);
  auto x = stored(sn::arange<int>(1000));
  for (int step = 0; step < 100; ++step) x = x(next) + 1;
  const std::string plan = sn::explain(x);
  CHECK(plan.find(" check ") == plan.rfind(" check "));
  CHECK(builds(measure([&] { CHECK(x.to_vector()[0] == 200); })) <= 4);
}
