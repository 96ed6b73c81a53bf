#pragma once

// Filters. Each gives the array's own type, and takes a border last, with the value of a constant one.

#include "sinter/ndimage/arguments.hpp"

namespace sinter {

namespace detail::ndimage {
Handle correlate(Handle array, Handle weights, const Frame& frame, bool mirrored);
Handle correlate1d(Handle array, Handle weights, std::int64_t axis, const Frame& frame, bool mirrored);
Handle gaussian_filter(Handle array, const PerAxis& sigma, const PerAxis& order, const Frame& frame, double truncate);
Handle gaussian_filter1d(Handle array, double sigma, std::int64_t axis, int order, const Frame& frame, double truncate);
Handle gaussian_laplace(const Handle& array, const PerAxis& sigma, const Frame& frame, double truncate);
Handle gaussian_gradient_magnitude(const Handle& array, const PerAxis& sigma, const Frame& frame, double truncate);
Handle uniform_filter(Handle array, const PerAxis& size, const Frame& frame);
/// The difference along an axis, smoothed along the others by 1, `middle`, 1.
Handle slope(Handle array, std::int64_t axis, int middle, const Frame& frame);
Handle laplace(const Handle& array, const Frame& frame);
Handle extreme_filter(Reduction which, Handle array, const Window& window, const Frame& frame);
Handle rank_filter(Handle array, std::int64_t rank, const Window& window, const Frame& frame);
Handle percentile_filter(Handle array, double percentile, const Window& window, const Frame& frame);
}  // namespace detail::ndimage

namespace ndimage {

/// The weights have the array's rank. `convolve` mirrors them.
template <detail::Real T, detail::Real U>
Array<T> correlate(const Array<T>& a, const Array<U>& weights, Border border = Border::symmetric, double constant = 0) {
  return detail::wrap<T>(
      detail::ndimage::correlate(detail::share(a), detail::share(weights), {border, constant}, false));
}

template <detail::Real T, detail::Real U>
Array<T> convolve(const Array<T>& a, const Array<U>& weights, Border border = Border::symmetric, double constant = 0) {
  return detail::wrap<T>(
      detail::ndimage::correlate(detail::share(a), detail::share(weights), {border, constant}, true));
}

template <detail::Real T, detail::Real U>
Array<T> correlate1d(const Array<T>& a, const Array<U>& weights, std::int64_t axis = -1,
                     Border border = Border::symmetric, double constant = 0) {
  return detail::wrap<T>(
      detail::ndimage::correlate1d(detail::share(a), detail::share(weights), axis, {border, constant}, false));
}

template <detail::Real T, detail::Real U>
Array<T> convolve1d(const Array<T>& a, const Array<U>& weights, std::int64_t axis = -1,
                    Border border = Border::symmetric, double constant = 0) {
  return detail::wrap<T>(
      detail::ndimage::correlate1d(detail::share(a), detail::share(weights), axis, {border, constant}, true));
}

/// `order` is that of the derivative along each axis. The weights reach `truncate` times sigma.
template <detail::Real T>
Array<T> gaussian_filter(const Array<T>& a, const PerAxis& sigma, const PerAxis& order = 0,
                         Border border = Border::symmetric, double constant = 0, double truncate = 4) {
  return detail::wrap<T>(
      detail::ndimage::gaussian_filter(detail::share(a), sigma, order, {border, constant}, truncate));
}

template <detail::Real T>
Array<T> gaussian_filter(const Array<T>& a, const PerAxis& sigma, Border border, double constant = 0) {
  return gaussian_filter(a, sigma, 0, border, constant);
}

template <detail::Real T>
Array<T> gaussian_filter1d(const Array<T>& a, double sigma, std::int64_t axis = -1, int order = 0,
                           Border border = Border::symmetric, double constant = 0, double truncate = 4) {
  return detail::wrap<T>(
      detail::ndimage::gaussian_filter1d(detail::share(a), sigma, axis, order, {border, constant}, truncate));
}

template <detail::Real T>
Array<T> gaussian_laplace(const Array<T>& a, const PerAxis& sigma, Border border = Border::symmetric,
                          double constant = 0, double truncate = 4) {
  return detail::wrap<T>(detail::ndimage::gaussian_laplace(detail::share(a), sigma, {border, constant}, truncate));
}

template <detail::Real T>
Array<T> gaussian_gradient_magnitude(const Array<T>& a, const PerAxis& sigma, Border border = Border::symmetric,
                                     double constant = 0, double truncate = 4) {
  return detail::wrap<T>(
      detail::ndimage::gaussian_gradient_magnitude(detail::share(a), sigma, {border, constant}, truncate));
}

template <detail::Real T>
Array<T> uniform_filter(const Array<T>& a, const PerAxis& size = 3, Border border = Border::symmetric,
                        double constant = 0) {
  return detail::wrap<T>(detail::ndimage::uniform_filter(detail::share(a), size, {border, constant}));
}

template <detail::Real T>
Array<T> sobel(const Array<T>& a, std::int64_t axis = -1, Border border = Border::symmetric, double constant = 0) {
  return detail::wrap<T>(detail::ndimage::slope(detail::share(a), axis, 2, {border, constant}));
}

template <detail::Real T>
Array<T> prewitt(const Array<T>& a, std::int64_t axis = -1, Border border = Border::symmetric, double constant = 0) {
  return detail::wrap<T>(detail::ndimage::slope(detail::share(a), axis, 1, {border, constant}));
}

template <detail::Real T>
Array<T> laplace(const Array<T>& a, Border border = Border::symmetric, double constant = 0) {
  return detail::wrap<T>(detail::ndimage::laplace(detail::share(a), {border, constant}));
}

// In these, a window that holds NaN gives NaN.

template <detail::Real T>
Array<T> minimum_filter(const Array<T>& a, const Window& window, Border border = Border::symmetric,
                        double constant = 0) {
  return detail::wrap<T>(
      detail::ndimage::extreme_filter(detail::Reduction::min, detail::share(a), window, {border, constant}));
}

template <detail::Real T>
Array<T> maximum_filter(const Array<T>& a, const Window& window, Border border = Border::symmetric,
                        double constant = 0) {
  return detail::wrap<T>(
      detail::ndimage::extreme_filter(detail::Reduction::max, detail::share(a), window, {border, constant}));
}

/// A negative rank or percentile counts from the largest.
template <detail::Real T>
Array<T> rank_filter(const Array<T>& a, std::int64_t rank, const Window& window, Border border = Border::symmetric,
                     double constant = 0) {
  return detail::wrap<T>(detail::ndimage::rank_filter(detail::share(a), rank, window, {border, constant}));
}

template <detail::Real T>
Array<T> percentile_filter(const Array<T>& a, double percentile, const Window& window,
                           Border border = Border::symmetric, double constant = 0) {
  return detail::wrap<T>(detail::ndimage::percentile_filter(detail::share(a), percentile, window, {border, constant}));
}

/// Of an even count, the larger of the two in the middle.
template <detail::Real T>
Array<T> median_filter(const Array<T>& a, const Window& window, Border border = Border::symmetric,
                       double constant = 0) {
  return percentile_filter(a, 50, window, border, constant);
}

}  // namespace ndimage
}  // namespace sinter
