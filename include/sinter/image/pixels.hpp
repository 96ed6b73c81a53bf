#pragma once

// A picture is `{height, width}` if it is gray, else `{height, width, channels}`: gray and alpha, RGB or RGBA.

#include <cstdint>
#include <limits>

#include "sinter/sinter.hpp"

namespace sinter::image {

template <class T>
concept Pixel = std::same_as<T, std::uint8_t> || std::same_as<T, std::uint16_t> || std::same_as<T, float> ||
    std::same_as<T, double>;

/// The type that a picture is computed in. Results that may be negative have it.
template <Pixel T>
using Real = std::conditional_t<std::is_same_v<T, double>, double, float>;

/// The value of white: an integer's largest, or 1.
template <Pixel T>
inline constexpr Real<T> white = std::is_integral_v<T> ? static_cast<Real<T>>(std::numeric_limits<T>::max()) : 1;

/// Rounds to the nearest integer of `T` that there is, and does not wrap. Floats are left as they are.
template <Pixel T, std::floating_point U>
Array<T> saturate(Array<U> values) {
  return astype<T>(std::is_integral_v<T> ? round(std::move(values)) : std::move(values));
}

/// The same picture in another type, with white as white.
template <Pixel T, Pixel U>
Array<T> convert(const Array<U>& picture) {
  return saturate<T>(astype<std::common_type_t<Real<T>, Real<U>>>(picture) * white<T> / white<U>);
}

}  // namespace sinter::image
