// What Monte Carlo and image programs count on, beside their values.

#include <sinter/image.hpp>

#include "support.hpp"

TEST_CASE("a generator goes on from its state, and its streams are apart", "[api]") {
  sn::Generator rng(7);
  static_cast<void>(rng.bits({3}));
  sn::Generator restored = sn::Generator::from_state(rng.state());
  CHECK(restored.bits({8}).to_vector() == rng.bits({8}).to_vector());
  CHECK(rng.stream(1).bits({8}).to_vector() == sn::Generator(7).stream(1).bits({8}).to_vector());
  // Seed 7's stream 1 is neither seed 8's stream 0 nor its own neighbour.
  const auto draws = [](std::uint64_t seed, std::uint64_t number) {
    return sn::Generator(seed).stream(number).normal<float>({1 << 16});
  };
  for (const auto& other : {draws(7, 0), draws(7, 2), draws(8, 0), draws(8, 1)})
    CHECK(std::abs(sn::mean(draws(7, 1) * other).item()) < 4.0 / 256);
}

TEST_CASE("a distribution is never stored on its way into a sum", "[fusion]") {
  sn::Generator rng(1);
  const auto draws = rng.gamma<float>({1 << 20}, 2) + rng.exponential<float>({1 << 20});
  float mean = 0;
  CHECK(measure([&] { mean = sn::mean(draws).item(); }).peak_bytes < 1 << 18);
  CHECK(std::abs(mean - 3) < 0.01);
}

TEST_CASE("gray, Gaussian, Sobel and a threshold are one launch", "[fusion]") {
  UNDER_BOTH_SCHEDULES;
  namespace image = sn::image;
  const auto photo = stored(sn::Generator(1).integers<std::uint8_t>({700, 900, 3}, 0, 256));
  const auto outline = [&] {
    return stored(image::threshold(image::sobel(image::gaussian(image::gray(photo), 1.5)), 20));
  };
  sn::Array<std::uint8_t> fused;
  CHECK(measure([&] { fused = outline(); }).launches == 1);
  const sn::Unfused unfused;
  CHECK((outline().to_vector() == fused.to_vector()));
}

TEST_CASE("a picture's histogram leaves out alpha, and the limit on pixels can be set", "[api]") {
  namespace image = sn::image;
  const auto picture = sn::array<std::uint8_t>(std::vector<std::uint8_t>{0, 255, 127, 255, 128, 255}, {1, 3, 2});
  CHECK(image::histogram(picture, 2).to_vector() == std::vector<std::int64_t>{2, 1});
  const std::int64_t limit = image::pixel_limit();
  image::write("three_pixels.png", picture);
  image::set_pixel_limit(2);
  CHECK_THROWS_AS(image::read("three_pixels.png"), sn::FileError);
  image::set_pixel_limit(limit);
  CHECK(image::read("three_pixels.png").to_vector() == picture.to_vector());
  std::remove("three_pixels.png");
}

TEST_CASE("morphology takes masks, and warp takes doubles", "[api]") {
  NEEDS_DOUBLES;
  namespace image = sn::image;
  const auto row = sn::array<int>({{1, 0, 0, 1, 1, 1, 0, 1}}) > 0;
  const auto bits = [](const sn::Array<bool>& mask) { return sn::astype<int>(mask).to_vector(); };
  CHECK(bits(image::open(row)) == std::vector{0, 0, 0, 1, 1, 1, 0, 0});
  CHECK(bits(image::close(row)) == std::vector{1, 1, 1, 1, 1, 1, 1, 1});
  CHECK(bits(image::boundary(row)) == std::vector{1, 0, 0, 1, 0, 1, 0, 1});
  const auto square = sn::array<double>({{0, 4}, {8, 16}});
  CHECK(image::warp(square, sn::array<double>({{0.5}}), sn::array<double>({0.25, 1.5, 9})).to_vector() ==
        std::vector<double>{5.5, 5, 0});
}

TEST_CASE("a picture goes from its file to its measurements", "[api]") {
  namespace image = sn::image;
  namespace nd = sn::ndimage;
  const auto stack =
      sn::array<std::uint16_t>({{{900, 900, 0, 0, 0}, {0, 0, 0, 0, 300}}, {{900, 0, 0, 0, 0}, {0, 0, 0, 0, 0}}});
  image::write("two_pages.tif", stack);
  const image::FileInfo info = image::inspect("two_pages.tif");
  CHECK((info.format == "TIFF" && info.shape == stack.shape() && info.dtype == "uint16" && info.pages == 2));
  const auto volume = image::read_as<std::uint16_t>("two_pages.tif");
  CHECK(volume.to_vector() == stack.to_vector());

  const nd::Labelled objects = nd::label(volume);
  CHECK(objects.count == 2);
  const image::Regions regions = image::regionprops(objects, volume);
  CHECK(regions.area.to_vector() == std::vector<std::int64_t>{3, 1});
  CHECK(regions.intensity_max.to_vector() == std::vector<double>{900, 300});
  CHECK(image::regionprops(nd::label(volume > 1000)).centroid.shape() == sn::Shape{0, 3});
  CHECK(nd::sum_labels(volume, objects.labels, 2).item() == 300);
  CHECK(volume(nd::find_objects(objects.labels)[1][0]).shape() == sn::Shape{1, 2, 5});
  CHECK(nd::maximum_filter(volume, {1, 1, 3})(0, 1).to_vector() == std::vector<std::uint16_t>{0, 0, 0, 300, 300});
  CHECK(sn::sum(nd::binary_dilation(volume, nd::generate_binary_structure(3, 3))).item() == 20);
  CHECK(nd::distance_transform_edt(volume == 0, {9, 4, 1.5})(0, 0, 3).item() == 3);
}
