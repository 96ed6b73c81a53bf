// Numbers beside arrays of a narrower type, and pictures whose answers hang on the last bit.

#include <bit>
#include <random>
#include <sinter/image.hpp>
#include <thread>

#include "support.hpp"

namespace image = sn::image;

TEST_CASE("a number that is looked for keeps its own precision", "[values]") {
  const DeviceWith device([](sn::Target& target) { target.has_fp64 = false; });
  const auto places = [](const auto& sorted, auto number) {
    return Longs{sn::searchsorted(sorted, number).item(), sn::searchsorted(sorted, number, sn::Side::right).item()};
  };
  const auto floats = sn::array<float>({0.1F, 0.5F, 0.7F, 0x1p24F, INFINITY, NAN});
  CHECK(places(floats, 0.7) == Longs{3, 3});  // 0.7F is less
  CHECK(places(floats, 0.1) == Longs{0, 0});  // 0.1F is more
  CHECK(places(floats, 0.7F) == Longs{2, 3});
  CHECK(places(floats, (1 << 24) + 1) == Longs{4, 4});
  CHECK(places(floats, 1e300) == Longs{4, 4});
  CHECK(places(floats, NAN) == Longs{5, 6});
  const auto integers = sn::array<int>({-3, 2, (1 << 24) + 1});
  CHECK(places(integers, -2.5) == Longs{1, 1});
  CHECK(places(integers, 2.0) == Longs{1, 2});
  CHECK(places(integers, 0x1p24F) == Longs{2, 2});
  CHECK(places(integers, -1e30) == Longs{0, 0});
  CHECK(places(integers, NAN) == Longs{3, 3});
  const auto complexes = sn::array<std::complex<float>>({std::complex(0.7F, -1.0F), std::complex(0.7F, 0.1F)});
  CHECK(places(complexes, 0.7) == Longs{2, 2});
  CHECK(places(complexes, std::complex(double{0.7F}, 0.1)) == Longs{1, 1});

  const auto pair = sn::array<float>({0.1F, 0.5F});
  CHECK(sn::isin(pair, 0.1).to_vector() == std::vector{false, false});
  CHECK(sn::isin(pair, 0.5).to_vector() == std::vector{false, true});
  CHECK(!sn::isin(0.1, pair).item());
  CHECK(sn::isin(0.1F, pair).item());
  CHECK(!sn::any(sn::isin(integers, 0x1p24F)).item());
}

TEST_CASE("a flat patch is not above its own mean", "[values]") {
  const int size = GENERATE(7, 50);
  auto picture = stored(sn::full<float>({60, 200}, 0.7));
  CHECK(sn::max(image::adaptive_threshold(picture, size)).item() == 0);
  picture.at(30, 100) = 0.8;
  const auto marked = image::adaptive_threshold(picture, size);
  CHECK((marked(30, 100).item() == 1 && sn::sum(marked).item() == 1));
  CHECK(sn::max(image::adaptive_threshold(sn::full<std::uint16_t>({9, 9}, 65533), size)).item() == 0);
}

TEST_CASE("tones that are close beside their size have a threshold", "[values]") {
  auto picture = stored(sn::full<float>({4, 4}, 65536));
  CHECK(image::otsu_threshold(picture).item() == 65536);
  CHECK(image::iterative_threshold(picture).item() == 65536);
  CHECK(image::equalize(picture)(0, 0).item() == 0.5);
  picture.at(0) = std::nextafter(65536.0F, 1e9F);
  CHECK(sn::sum(picture > image::otsu_threshold(picture)).item() == 4);
}

TEST_CASE("coordinates in a wide picture are exact", "[values]") {
  NEEDS_DOUBLES;
  const auto noise = stored(sn::Generator(1).integers<std::uint16_t>({2, 5001}, 0, 65536));
  CHECK(sn::array_equal(image::resize(noise, noise.shape()), noise));
  CHECK(sn::array_equal(image::rotate(noise, 180), sn::flip(noise)));

  for (const auto& [from, to] : {std::pair<std::int64_t, std::int64_t>(9001, 4999), {60001, 50021}}) {
    Floats nearest;
    for (std::int64_t i = 0; i < to; ++i) {
      const std::int64_t pixel = (2 * i + 1) * from / (2 * to);
      nearest.push_back(static_cast<float>(pixel));
    }
    CHECK(image::resize(sn::arange<float>(from)(newaxis), {1, to}, sn::Interpolation::nearest).to_vector() == nearest);
  }

  const auto turned = image::rotate(sn::astype<float>(noise), 0.01, sn::Interpolation::linear, sn::Border::edge);
  const auto precise = image::rotate(sn::astype<double>(noise), 0.01, sn::Interpolation::linear, sn::Border::edge);
  CHECK(sn::max(sn::abs(turned - precise)).item() < 0.5);
  CHECK(sn::count_nonzero(sn::isnan(image::resize(sn::array<float>({{1, NAN, 3}}), {1, 3}))).item() == 1);
}

TEST_CASE("threads that share a generator get a draw each", "[scaling][threads]") {
  constexpr int calls = 4000;
  sn::Generator shared(5);
  std::vector<std::vector<sn::Array<std::uint32_t>>> draws(4);
  std::vector<std::thread> threads;
  for (auto& own : draws) {
    threads.emplace_back([&] {
      for (int call = 0; call < calls; ++call) own.push_back(shared.bits({1}));
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(shared.state().draws == 4 * calls);

  std::vector<std::uint32_t> got, wanted;
  sn::Generator alone(5);
  for (const auto& own : draws) {
    for (const auto& draw : own) {
      got.push_back(draw.item());
      wanted.push_back(alone.bits({1}).item());
    }
  }
  CHECK(std::is_permutation(got.begin(), got.end(), wanted.begin()));
}

TEST_CASE("quotients and roots of floats round correctly, whatever their neighbours are", "[values]") {
  std::mt19937 random(1);
  const Floats rare{0, -0.0F, INFINITY, -INFINITY, NAN, 0x1p-149F, 0x1.fffffep127F, 0x1p-60F, 0x1.fffffep59F, 1};
  const auto numbers = [&] {
    Floats all(1 << 22);
    for (size_t i = 0; i < all.size(); ++i) {
      const auto bits = static_cast<std::uint32_t>(random());
      // In turns: any bits, moderate sizes, those with their last bits all ones, and those with rare ones among them.
      const size_t kind = i / 64 % 4;
      all[i] = std::bit_cast<float>(kind == 0 ? bits : ((bits & 0xBFFFFFFF) + 0x20000000) | (kind == 2 ? 0x7FFF00 : 0));
      if (kind == 3 && bits % 4 == 0) all[i] = rare[bits / 4 % rare.size()];
    }
    return all;
  };
  const Floats a = numbers(), b = numbers();
  // A sliding window divides in its own way. Its stage is read at so many places that it must be one.
  const auto quotient = sn::array(a) / sn::array(b);
  auto chosen = quotient;
  for (const int shift : {1, 2, 3, 4}) chosen = sn::where(sn::array<bool>({false}), sn::roll(quotient, shift), chosen);
  if (sn::current_device().is_gpu()) REQUIRE(has(sn::explain(chosen), "slide"));
  const Floats quotients = chosen.to_vector(), roots = sn::sqrt(sn::array(a)).to_vector();
  const auto differ = [](float x, float y) {
    return std::isnan(x) ? !std::isnan(y) : std::bit_cast<int>(x) != std::bit_cast<int>(y);
  };
  int wrong_quotients = 0, wrong_roots = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    wrong_quotients += differ(quotients[i], a[i] / b[i]) ? 1 : 0;
    wrong_roots += differ(roots[i], std::sqrt(a[i])) ? 1 : 0;
  }
  CHECK(wrong_quotients == 0);
  CHECK(wrong_roots == 0);
}
