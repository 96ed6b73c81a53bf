#pragma once

// Colours, tones and thresholds. Levels and amounts are in the picture's own units. Alpha is left as it is.

#include <optional>

#include "sinter/image/pixels.hpp"

namespace sinter::detail::pictures {
Handle gray(const Handle& picture);
Handle rgb_to_hsv(const Handle& picture);
Handle hsv_to_rgb(const Handle& picture);
Handle gamma(const Handle& picture, double exponent);
Handle brightness(const Handle& picture, double added);
Handle contrast(const Handle& picture, double factor);
Handle blend(const Handle& first, const Handle& second, double share);
Handle histogram(const Handle& picture, int bins);
Handle equalize(const Handle& picture);
Handle equalize_adapthist(const Handle& picture, const Shape& tile, double clip_limit, int bins);
Handle otsu_threshold(const Handle& picture);
Handle iterative_threshold(const Handle& picture);
Handle adaptive_threshold(const Handle& picture, int size, double offset, Border border);
Handle colorize(const Handle& field, std::optional<double> low, std::optional<double> high);
Handle label_colours(const Handle& labels);
}  // namespace sinter::detail::pictures

namespace sinter::image {

/// Luminance by the weights of ITU-R BT.709, as `{height, width}`.
template <Pixel T>
Array<T> gray(const Array<T>& picture) {
  return detail::wrap<T>(detail::pictures::gray(detail::share(picture)));
}

/// Hue, saturation and value, each from 0 to 1; and the way back, to floats.
template <Pixel T>
Array<Real<T>> rgb_to_hsv(const Array<T>& picture) {
  return detail::wrap<Real<T>>(detail::pictures::rgb_to_hsv(detail::share(picture)));
}

template <std::floating_point T>
Array<T> hsv_to_rgb(const Array<T>& picture) {
  return detail::wrap<T>(detail::pictures::hsv_to_rgb(detail::share(picture)));
}

/// Raises each fraction of white to a power.
template <Pixel T>
Array<T> gamma(const Array<T>& picture, double exponent) {
  return detail::wrap<T>(detail::pictures::gamma(detail::share(picture), exponent));
}

template <Pixel T>
Array<T> brightness(const Array<T>& picture, double added) {
  return detail::wrap<T>(detail::pictures::brightness(detail::share(picture), added));
}

/// Scales each distance from middle gray.
template <Pixel T>
Array<T> contrast(const Array<T>& picture, double factor) {
  return detail::wrap<T>(detail::pictures::contrast(detail::share(picture), factor));
}

/// From `first` at a share of 0 to `second` at 1.
template <Pixel T>
Array<T> blend(const Array<T>& first, const Array<T>& second, double share) {
  return detail::wrap<T>(detail::pictures::blend(detail::share(first), detail::share(second), share));
}

/// Counts in bins of equal width, from black to white.
template <Pixel T>
Array<std::int64_t> histogram(const Array<T>& picture, int bins = 256) {
  return detail::wrap<std::int64_t>(detail::pictures::histogram(detail::share(picture), bins));
}

/// Spreads the tones evenly. For floats it waits for their range, as the two thresholds below do.
template <Pixel T>
Array<T> equalize(const Array<T>& picture) {
  return detail::wrap<T>(detail::pictures::equalize(detail::share(picture)));
}

/// Spreads the tones within each tile, with the contrast limited, as floats from 0 to 1. No tile means an eighth of
/// each side.
template <Pixel T>
Array<Real<T>> equalize_adapthist(const Array<T>& picture, const Shape& tile = Shape(), double clip_limit = 0.01,
                                  int bins = 256) {
  return detail::wrap<Real<T>>(detail::pictures::equalize_adapthist(detail::share(picture), tile, clip_limit, bins));
}

/// The level that best separates two classes; and the least one that lies halfway between the means of its two.
template <Pixel T>
Array<T> otsu_threshold(const Array<T>& picture) {
  return detail::wrap<T>(detail::pictures::otsu_threshold(detail::share(picture)));
}

template <Pixel T>
Array<T> iterative_threshold(const Array<T>& picture) {
  return detail::wrap<T>(detail::pictures::iterative_threshold(detail::share(picture)));
}

/// White above the level, which may be an array, and black elsewhere.
template <Pixel T, detail::ArrayOrNumber L>
Array<T> threshold(const Array<T>& picture, const L& level) {
  return where(picture > level, full_like(picture, white<T>), 0);
}

/// The level is the mean of a square round each pixel, less `offset`.
template <Pixel T>
Array<T> adaptive_threshold(const Array<T>& picture, int size, double offset = 0, Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::adaptive_threshold(detail::share(picture), size, offset, border));
}

/// A field of any rank as RGB, in the colour map viridis: dark blue at `low`, and yellow at `high`. By default those
/// are its finite extremes. NaN is black.
template <Pixel T>
Array<std::uint8_t> colorize(const Array<T>& field, std::optional<double> low = std::nullopt,
                             std::optional<double> high = std::nullopt) {
  return detail::wrap<std::uint8_t>(detail::pictures::colorize(detail::share(field), low, high));
}

/// Black for 0, and a light colour of its own for each of seven million labels.
template <std::integral T>
Array<std::uint8_t> label_colours(const Array<T>& labels) {
  return detail::wrap<std::uint8_t>(detail::pictures::label_colours(detail::share(labels)));
}

}  // namespace sinter::image
