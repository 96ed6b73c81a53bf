#pragma once

// A picture is `{height, width}` if it is gray, else `{height, width, channels}`: gray and alpha, RGB or RGBA.

#include <cstdint>
#include <limits>

#include "sinter/sinter.hpp"

namespace sinter::detail::pictures {
Handle convert(const Handle& picture, DType type);
Handle saturate(const Handle& values, DType type);
}  // namespace sinter::detail::pictures

namespace sinter::image {

/// A mask, an integer, a float or a double.
template <class T>
concept Pixel = detail::Real<T> && std::is_arithmetic_v<T>;
template <class T>
concept PixelOrMask = Pixel<T>;

/// The type that a picture is computed in: float for up to 16 bits. Results that may be negative have it.
template <Pixel T>
using Real = detail::TypeOf<to_floating(detail::dtype_of<T>)>;

/// The value of white: an integer's largest, or 1.
template <Pixel T>
inline constexpr Real<T> white = std::is_integral_v<T> ? static_cast<Real<T>>(std::numeric_limits<T>::max()) : 1;

/// Rounds to the nearest integer of `T` that there is, and does not wrap. Floats are left as they are.
template <Pixel T, std::floating_point U>
Array<T> saturate(Array<U> values) {
  return detail::wrap<T>(detail::pictures::saturate(detail::Access::take(values), detail::dtype_of<T>));
}

/// The same picture in another type, with white as white.
template <Pixel T, Pixel U>
Array<T> convert(const Array<U>& picture) {
  return detail::wrap<T>(detail::pictures::convert(detail::share(picture), detail::dtype_of<T>));
}

}  // namespace sinter::image
