#pragma once

// Edges, peaks and patterns, as in scikit-image. Every axis is a side, and none holds channels.

#include <optional>

#include "sinter/image/pixels.hpp"

namespace sinter::image {
struct PeakOptions {
  /// A peak lies above both this, by default the least value, and that share of the largest value.
  std::optional<double> threshold_abs{}, threshold_rel{};
  /// The width of the margin that has no peaks, by default `min_distance`.
  std::optional<std::int64_t> exclude_border{};
  /// How many of the highest to keep.
  std::optional<std::int64_t> num_peaks{};
};
}  // namespace sinter::image

namespace sinter::detail::pictures {
Handle canny(const Handle& gray, double sigma, std::optional<double> low, std::optional<double> high);
Handle peak_local_max(const Handle& array, std::int64_t min_distance, const image::PeakOptions& options);
Handle match_template(const Handle& array, const Handle& pattern, bool pads);
}  // namespace sinter::detail::pictures

namespace sinter::image {

/// The ridges of the gradient that lie above `low`, and are joined to one above `high`. By default those are a tenth
/// and a fifth of white.
template <Pixel T>
Array<bool> canny(const Array<T>& gray, double sigma = 1, std::optional<double> low = std::nullopt,
                  std::optional<double> high = std::nullopt) {
  return detail::wrap<bool>(detail::pictures::canny(detail::share(gray), sigma, low, high));
}

/// A row of coordinates for each element that is the largest within `min_distance`, highest first. Of equal ones that
/// are nearer than that, the first in row-major order is kept. It waits.
template <Pixel T>
Array<std::int64_t> peak_local_max(const Array<T>& a, std::int64_t min_distance = 1, const PeakOptions& options = {}) {
  return detail::wrap<std::int64_t>(detail::pictures::peak_local_max(detail::share(a), min_distance, options));
}

/// The correlation, from -1 to 1, of the pattern with each part of the array that it fits. A part is named by its first
/// corner; or if the array is padded with zeros, by its centre.
template <Pixel T, Pixel U>
Array<Real<T>> match_template(const Array<T>& a, const Array<U>& pattern, bool pads = false) {
  return detail::wrap<Real<T>>(detail::pictures::match_template(detail::share(a), detail::share(pattern), pads));
}

}  // namespace sinter::image
