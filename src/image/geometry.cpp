#include "image/support.hpp"
#include "ndimage/interpolation.hpp"
#include "ndimage/sampling.hpp"

namespace sinter::detail::pictures {
namespace {

using ndimage::Coordinates;

ndimage::Spline spline_for(Interpolation interpolation, Border border) {
  return {interpolation == Interpolation::nearest ? 0 : 1, border, 0, true};
}

Term as_picture(const Term& sampled, const Term& picture) {
  return sampled.type() == picture.type() ? sampled : saturated(sampled, picture.type());
}

/// One draw from 0 to 1 for each pixel.
Term lots_for(const Term& picture, Generator& rng, double fraction, std::string_view caller) {
  check_picture(picture.shape(), caller);
  check_within(fraction, 0, 1, caller, "the share");
  const DeviceScope scope(device_of(picture));
  return per_pixel(share(rng.uniform<float>(axes_between(picture.shape(), 0, 2))), picture);
}

}  // namespace

Handle warp(const Handle& picture, const Handle& rows, const Handle& columns, Interpolation interpolation,
            Border border) {
  const DType type = as_real(picture, "image::warp").type();
  const std::vector places{Coordinates::of_reals(astype(rows, type), type),
                           Coordinates::of_reals(astype(columns, type), type)};
  return as_picture(sample(picture, places, spline_for(interpolation, border), "image::warp"), picture);
}

Handle resize(const Handle& picture, const Shape& size, AntiAliasing smooths, Interpolation interpolation) {
  constexpr const char* caller = "image::resize";
  Term values = picture;
  check_picture(values.shape(), caller);
  if (size.size() != 2 || size[0] < 1 || size[1] < 1 || std::max(size[0], size[1]) > INT32_MAX)
    throw ShapeError("image::resize: " + to_string(size) + " is not a height and a width from 1 to 2^31 - 1");
  const Border border = smooths.value ? Border::reflect : Border::edge;
  if (smooths.value) {
    const auto sigma = [&](size_t axis) {
      const double shrinking = static_cast<double>(values.shape()[axis]) / static_cast<double>(size[axis]);
      return std::clamp((shrinking - 1) / 2, 0.0, ndimage::max_window_size / 8.0);
    };
    values =
        ndimage::gaussian_filter(as_real(values, caller), for_sides(values, sigma(0), sigma(1), 0), 0, {border}, 4);
  }
  const std::vector places{Coordinates::stretched(values, size, 0, true),
                           Coordinates::stretched(values, size, 1, true)};
  return as_picture(sample(values, places, spline_for(interpolation, border), caller), picture);
}

Handle rotate(const Handle& picture, double degrees, Interpolation interpolation, Border border) {
  check_picture(shape_of(picture), "image::rotate");
  return as_picture(rotated(picture, degrees, false, spline_for(interpolation, border), "image::rotate"), picture);
}

Handle gaussian_noise(const Handle& picture, Generator& rng, double sigma) {
  const Term values = as_real(picture, "image::gaussian_noise");
  const DeviceScope scope(device_of(picture));
  const Term noise = values.type() == DType::f64 ? share(rng.normal<double>(values.shape(), 0, sigma))
                                                 : share(rng.normal<float>(values.shape(), 0, sigma));
  return with_alpha_of(picture, saturated(values + noise, picture->op.type));
}

Handle salt_and_pepper(const Handle& picture, Generator& rng, double share) {
  const Term lot = lots_for(picture, rng, share, "image::salt_and_pepper");
  return with_alpha_of(picture, choose(lot < share / 2, white_like(picture), choose(lot < share, 0, Term(picture))));
}

Handle spread(const Handle& picture, Generator& rng, int reach) {
  const Term values = picture;
  check_picture(values.shape(), "image::spread");
  check_within(reach, 0, 1 << 20, "image::spread", "the reach");
  const DeviceScope scope(device_of(picture));
  const Shape sides = axes_between(values.shape(), 0, 2);
  std::vector<Coordinates> places;
  for (const size_t axis : {0U, 1U}) {
    const Term moved = coordinate(values, sides, axis) + Term(share(rng.integers<int>(sides, -reach, reach + 1)));
    places.push_back(Coordinates::of_fractions(moved, 1, DType::f32));
  }
  return sample(values, places, spline_for(Interpolation::nearest, Border::edge), "image::spread");
}

Handle pick(const Handle& picture, Generator& rng, double share) {
  const Term lot = lots_for(picture, rng, share, "image::pick");
  return choose(lot < share, Term(spread(picture, rng, 1)), Term(picture));
}

}  // namespace sinter::detail::pictures
