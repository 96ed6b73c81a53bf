#pragma once

// What the functions on pictures share. They are written on the public API, and built here for each type of pixel.

#include <fmt/core.h>

#include "sinter/image/pixels.hpp"

#define SINTER_FOR_EACH_PIXEL(BUILD) BUILD(std::uint8_t) BUILD(std::uint16_t) BUILD(float) BUILD(double)

namespace sinter::image {

inline void check_picture(const Shape& shape, std::string_view caller) {
  if (shape.size() < 2 || shape.size() > 3 || shape[0] == 0 || shape[1] == 0) {
    throw ShapeError(
        fmt::format("image::{}: the shape {} is not (height, width) or (height, width, channels), with pixels", caller,
                    to_string(shape)));
  }
}

/// Checks a picture. While the result lives, the arrays that a function makes are on the picture's device.
template <class T>
DeviceScope working_on(const Array<T>& picture, std::string_view caller) {
  check_picture(picture.shape(), caller);
  return DeviceScope(picture.device());
}

inline void check_within(double value, double least, double most, std::string_view caller, std::string_view what) {
  if (!(value >= least && value <= most))
    throw Error(fmt::format("image::{}: {} is {}, and must lie in [{}, {}]", caller, what, value, least, most));
}

template <Pixel T>
Array<Real<T>> as_real(const Array<T>& picture, std::string_view caller) {
  check_picture(picture.shape(), caller);
  return astype<Real<T>>(picture);
}

/// A value for each pixel, shaped to broadcast against the picture's channels.
template <class U>
Array<U> per_pixel(const Array<U>& values, const Shape& picture) {
  return picture.size() == 3 ? values(ellipsis, newaxis) : values;
}

inline bool has_alpha(const Shape& picture) { return picture.size() == 3 && (picture[2] == 2 || picture[2] == 4); }

template <class T>
Array<T> with_alpha_of(const Array<T>& original, const Array<T>& changed) {
  const DeviceScope scope(original.device());
  const Shape shape = original.shape();
  return has_alpha(shape) ? where(arange<int>(shape[2]) == shape[2] - 1, original, changed) : changed;
}

}  // namespace sinter::image
