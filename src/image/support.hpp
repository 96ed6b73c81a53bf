#pragma once

// What the functions on pictures share.

#include "ndimage/support.hpp"
#include "sinter/image.hpp"

namespace sinter::detail::pictures {

using ndimage::check_within;
using ndimage::coordinate;
using ndimage::real_type_of;
using ndimage::saturated;

inline void check_picture(const Shape& shape, std::string_view caller) {
  if (shape.size() < 2 || shape.size() > 3 || shape[0] == 0 || shape[1] == 0) {
    throw ShapeError(fmt::format("{}: the shape {} is not (height, width) or (height, width, channels), with pixels",
                                 caller, to_string(shape)));
  }
}

inline double white_of(DType type) { return is_inexact(type) ? 1 : static_cast<double>(highest_value(type)); }

/// One value of the picture's type.
inline Term white_like(const Term& picture) {
  return picture.filled({}, is_inexact(picture.type()) ? 1 : highest_value(picture.type()));
}

/// Checks a picture, and gives it in the type that it is computed in.
inline Term as_real(const Term& picture, std::string_view caller) {
  check_picture(picture.shape(), caller);
  return picture.as(real_type_of(picture));
}

/// Values that were computed from a picture, in its type `Real`.
inline Term as_real_result(const Term& values, const Term& picture) { return values.as(to_floating(picture.type())); }

/// A number for each axis of a picture.
inline ndimage::PerAxis for_sides(const Term& picture, double down, double across, double channels) {
  return picture.rank() == 2 ? ndimage::PerAxis(down, across) : ndimage::PerAxis(down, across, channels);
}

/// A value for each pixel, shaped to broadcast against the picture's channels.
inline Term per_pixel(const Term& values, const Term& picture) { return values.extended(picture.rank() - 2); }

inline bool has_alpha(const Shape& picture) { return picture.size() == 3 && (picture[2] == 2 || picture[2] == 4); }

inline Term with_alpha_of(const Term& original, const Term& changed) {
  const Shape& shape = original.shape();
  return has_alpha(shape) ? choose(original.range(shape[2]) == shape[2] - 1, original, changed) : changed;
}

}  // namespace sinter::detail::pictures
