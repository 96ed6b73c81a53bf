#pragma once

// Colours, tones and thresholds. Levels and amounts are in the picture's own units. Alpha is left as it is.

#include "sinter/image/pixels.hpp"

namespace sinter::image {

/// Luminance by the weights of ITU-R BT.709, as `{height, width}`.
template <Pixel T>
Array<T> gray(const Array<T>& picture);

/// Hue, saturation and value, each from 0 to 1; and the way back, to floats.
template <Pixel T>
Array<Real<T>> rgb_to_hsv(const Array<T>& picture);
template <std::floating_point T>
Array<T> hsv_to_rgb(const Array<T>& picture);

/// Raises each fraction of white to a power.
template <Pixel T>
Array<T> gamma(const Array<T>& picture, double exponent);
template <Pixel T>
Array<T> brightness(const Array<T>& picture, double added);
/// Scales each distance from middle gray.
template <Pixel T>
Array<T> contrast(const Array<T>& picture, double factor);
/// From `first` at a share of 0 to `second` at 1.
template <Pixel T>
Array<T> blend(const Array<T>& first, const Array<T>& second, double share);

/// Counts in bins of equal width, from black to white.
template <Pixel T>
Array<std::int64_t> histogram(const Array<T>& picture, int bins = 256);
/// Spreads the tones evenly. For floats it waits for their range, as the two thresholds below do.
template <Pixel T>
Array<T> equalize(const Array<T>& picture);

/// The level that best separates two classes; and the least one that lies halfway between the means of its two.
template <Pixel T>
Array<T> otsu_threshold(const Array<T>& picture);
template <Pixel T>
Array<T> iterative_threshold(const Array<T>& picture);

/// White above the level, which may be an array, and black elsewhere.
template <Pixel T, detail::ArrayOrNumber L>
Array<T> threshold(const Array<T>& picture, const L& level) {
  return where(picture > level, full_like(picture, white<T>), 0);
}

/// The level is the mean of a square round each pixel, less `offset`.
template <Pixel T>
Array<T> adaptive_threshold(const Array<T>& picture, int size, double offset = 0, Border border = Border::symmetric);

}  // namespace sinter::image
