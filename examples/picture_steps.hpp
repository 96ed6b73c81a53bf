#pragma once

// The steps that `picture` can take, by name.

#include <functional>
#include <sinter/image.hpp>

namespace sn = sinter;

struct Settings {
  sn::Border border = sn::Border::symmetric;
  sn::Interpolation interpolation = sn::Interpolation::linear;
  sn::Generator rng{1};
};

template <class T>
struct Step {
  std::string name;
  /// The number to use where none is given, if it takes one.
  std::optional<double> usual;
  std::function<sn::Array<T>(const sn::Array<T>& picture, double number)> apply;
};

inline int whole(double number) {
  if (!(std::abs(number) < 1e9) || number != std::floor(number))
    throw sn::Error(std::to_string(number) + " is not a whole number of pixels");
  return static_cast<int>(number);
}

/// Levels are fractions of white, so that a chain means the same for every type. Signed results are centred on gray.
template <class T>
std::vector<Step<T>> steps_for(Settings& set) {
  namespace im = sn::image;
  using P = const sn::Array<T>&;
  static constexpr double white = im::white<T>;
  const auto centred = [](const sn::Array<float>& values) { return im::saturate<T>(values + white / 2); };
  const auto scaled = [](P p, double x) {
    return sn::Shape{whole(std::ceil(x * static_cast<double>(p.shape()[0]))),
                     whole(std::ceil(x * static_cast<double>(p.shape()[1])))};
  };
  return {
      {"gray", {}, [](P p, double) { return im::gray(p); }},
      {"hsv", {}, [](P p, double) { return im::convert<T>(im::rgb_to_hsv(p)); }},
      {"rgb", {}, [](P p, double) { return im::convert<T>(im::hsv_to_rgb(im::convert<float>(p))); }},
      {"gamma", 0.5, [](P p, double x) { return im::gamma(p, x); }},
      {"brightness", 0.2, [](P p, double x) { return im::brightness(p, x * white); }},
      {"contrast", 2, [](P p, double x) { return im::contrast(p, x); }},
      {"mirror", 0.5, [](P p, double x) { return im::blend(p, sn::flip(p, 1), x); }},
      {"equalize", {}, [](P p, double) { return im::equalize(p); }},
      {"threshold", 0.5, [](P p, double x) { return im::threshold(p, x * white); }},
      {"otsu", {}, [](P p, double) { return im::threshold(p, im::otsu_threshold(p)); }},
      {"iterative", {}, [](P p, double) { return im::threshold(p, im::iterative_threshold(p)); }},
      {"adaptive", 15, [&](P p, double x) { return im::adaptive_threshold(p, whole(x), white / 64, set.border); }},
      {"box", 5, [&](P p, double x) { return im::box(p, whole(x), set.border); }},
      {"gaussian", 2, [&](P p, double x) { return im::gaussian(p, x, set.border); }},
      {"dog", 1,
       [&set, centred](P p, double x) { return centred(im::difference_of_gaussians(p, x, 1.6 * x, set.border)); }},
      {"unsharp", 2, [&](P p, double x) { return im::unsharp_mask(p, x, 1, set.border); }},
      {"median", 3, [&](P p, double x) { return im::median(p, whole(x), set.border); }},
      {"bilateral", 2, [&](P p, double x) { return im::bilateral(p, x, white / 10, set.border); }},
      {"emboss", {}, [&](P p, double) { return im::emboss(p, set.border); }},
      {"motion", 9,
       [&](P p, double x) {
         return im::convolve_separable(p, sn::ones<float>({1}), sn::full<float>({whole(x)}, 1 / x), set.border);
       }},
      {"sobel", {}, [&](P p, double) { return im::sobel(p, set.border); }},
      {"prewitt", {}, [&](P p, double) { return im::prewitt(p, set.border); }},
      {"slope", 1, [&set, centred](P p, double x) { return centred(im::sobel(p, whole(x), set.border)); }},
      {"laplacian", {}, [&set, centred](P p, double) { return centred(im::laplacian(p, set.border)); }},
      {"erode", 3, [&](P p, double x) { return im::erode(p, whole(x), set.border); }},
      {"dilate", 3, [&](P p, double x) { return im::dilate(p, whole(x), set.border); }},
      {"open", 3, [&](P p, double x) { return im::open(p, whole(x), set.border); }},
      {"close", 3, [&](P p, double x) { return im::close(p, whole(x), set.border); }},
      {"boundary", 3, [&](P p, double x) { return im::boundary(p, whole(x), set.border); }},
      {"noise", 0.1, [&](P p, double x) { return im::gaussian_noise(p, set.rng, x * white); }},
      {"salt", 0.1, [&](P p, double x) { return im::salt_and_pepper(p, set.rng, x); }},
      {"spread", 5, [&](P p, double x) { return im::spread(p, set.rng, whole(x)); }},
      {"pick", 0.5, [&](P p, double x) { return im::pick(p, set.rng, x); }},
      {"resize", 0.5, [&set, scaled](P p, double x) { return im::resize(p, scaled(p, x), set.interpolation); }},
      {"rotate", 30, [&](P p, double x) { return im::rotate(p, x, set.interpolation, set.border); }},
  };
}
