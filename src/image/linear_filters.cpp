#include <cmath>
#include <numeric>

#include "image/neighbours.hpp"
#include "sinter/image/filters.hpp"

namespace sinter::image {
namespace {

/// The windows' sums by `weights`, which are not mirrored.
template <class F>
Array<F> correlate(const Array<F>& wide, const Array<F>& weights) {
  const std::int64_t rows = weights.shape()[0];
  const std::int64_t columns = weights.shape()[1];
  if (weights.size() > max_written_taps)
    return sum(sliding_window_view(wide, {rows, columns}, {0, 1}) * weights, {-2, -1});
  Array<F> total;
  for (std::int64_t i = 0; i < weights.size(); ++i) {
    const Array<F> term =
        tap(tap(wide, 0, i / columns, rows), 1, i % columns, columns) * weights(i / columns, i % columns);
    total = i == 0 ? term : total + term;
  }
  return total;
}

/// For weights that read the same both ways, which halves the multiplications.
template <class F>
Array<F> smooth(const Array<F>& wide, const std::vector<double>& weights, int axis) {
  const DeviceScope scope(wide.device());
  const std::int64_t size = std::ssize(weights);
  if (size > max_written_taps) return correlate(wide, array<F>(weights, axis == 0 ? Shape{size, 1} : Shape{1, size}));
  Array<F> total;
  for (std::int64_t i = 0; 2 * i < size; ++i) {
    const Array<F> near = tap(wide, axis, i, size);
    const Array<F> term =
        (2 * i + 1 == size ? near : near + tap(wide, axis, size - 1 - i, size)) * weights[static_cast<size_t>(i)];
    total = i == 0 ? term : total + term;
  }
  return total;
}

template <class F>
Array<F> smooth_both_ways(const Array<F>& picture, const std::vector<double>& weights, Border border) {
  return smooth(smooth(padded(picture, std::ssize(weights), std::ssize(weights), border), weights, 0), weights, 1);
}

std::vector<double> gaussian_weights(double sigma, std::string_view caller) {
  check_within(sigma, 0, max_filter_size / 8.0, caller, "sigma");
  const auto radius = static_cast<int>(std::lround(4 * sigma));
  std::vector<double> weights;
  for (int x = -radius; x <= radius; ++x) weights.push_back(x == 0 ? 1 : std::exp(-0.5 * x * x / (sigma * sigma)));
  const double total = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) weight /= total;
  return weights;
}

/// The difference along an axis, smoothed across it by 1, `middle`, 1.
template <class F>
Array<F> slope(const Array<F>& wide, int axis, int middle) {
  const auto rise = [&](int line) { return tap(tap(wide, axis, 2, 3) - tap(wide, axis, 0, 3), 1 - axis, line, 3); };
  return rise(0) + rise(2) + middle * rise(1);
}

template <Pixel T>
Array<T> steepness(const Array<T>& picture, int middle, Border border, std::string_view caller) {
  const auto wide = padded(as_real(picture, caller), 3, 3, border);
  return saturate<T>(sqrt(square(slope(wide, 0, middle)) + square(slope(wide, 1, middle))));
}

template <Pixel T>
Array<Real<T>> slope_along(const Array<T>& picture, int axis, int middle, Border border, std::string_view caller) {
  check_within(axis, 0, 1, caller, "the axis");
  return slope(padded(as_real(picture, caller), 3, 3, border), axis, middle);
}

}  // namespace

template <Pixel T>
Array<T> convolve(const Array<T>& picture, const Array<Real<T>>& weights, Border border) {
  if (weights.ndim() != 2 || weights.size() == 0)
    throw ShapeError("image::convolve: the weights' shape " + to_string(weights.shape()) + " is not that of a matrix");
  return saturate<T>(correlate(
      padded(as_real(picture, "convolve"), weights.shape()[0], weights.shape()[1], border, true), flip(weights)));
}

template <Pixel T>
Array<T> convolve_separable(const Array<T>& picture, const Array<Real<T>>& down, const Array<Real<T>>& across,
                            Border border) {
  if (down.ndim() != 1 || across.ndim() != 1 || down.size() == 0 || across.size() == 0) {
    throw ShapeError(fmt::format("image::convolve_separable: the weights' shapes {} and {} are not those of vectors",
                                 to_string(down.shape()), to_string(across.shape())));
  }
  const auto wide = padded(as_real(picture, "convolve_separable"), down.size(), across.size(), border, true);
  return saturate<T>(correlate(correlate(wide, flip(down)(slice(), newaxis)), flip(across)(newaxis)));
}

template <Pixel T>
Array<T> box(const Array<T>& picture, int size, Border border) {
  check_within(size, 1, max_filter_size, "box", "the size");
  // Sums first, so that an even patch of whole numbers stays exact.
  return saturate<T>(smooth_both_ways(as_real(picture, "box"), std::vector(static_cast<size_t>(size), 1.0), border) /
                     (1.0 * size * size));
}

template <Pixel T>
Array<T> gaussian(const Array<T>& picture, double sigma, Border border) {
  return saturate<T>(smooth_both_ways(as_real(picture, "gaussian"), gaussian_weights(sigma, "gaussian"), border));
}

template <Pixel T>
Array<Real<T>> difference_of_gaussians(const Array<T>& picture, double narrow, double wide, Border border) {
  const auto values = as_real(picture, "difference_of_gaussians");
  return gaussian(values, narrow, border) - gaussian(values, wide, border);
}

template <Pixel T>
Array<T> unsharp_mask(const Array<T>& picture, double sigma, double amount, Border border) {
  const auto values = as_real(picture, "unsharp_mask");
  return saturate<T>(values + amount * (values - gaussian(values, sigma, border)));
}

template <Pixel T>
Array<T> bilateral(const Array<T>& picture, double sigma_space, double sigma_colour, Border border) {
  const DeviceScope scope = working_on(picture, "bilateral");
  check_within(sigma_space, 1e-3, 1000, "bilateral", "sigma_space");
  check_within(sigma_colour, 1e-15, 1e15, "bilateral", "sigma_colour");
  const auto values = as_real(picture, "bilateral");
  const auto colours = picture.ndim() == 2 ? values(ellipsis, newaxis) : values;
  const auto radius = static_cast<std::int64_t>(std::ceil(3 * sigma_space));
  const auto windows = sliding_window_view(padded(colours, 2 * radius + 1, 2 * radius + 1, border),
                                           {2 * radius + 1, 2 * radius + 1}, {0, 1});
  const auto away = square(arange<Real<T>>(-radius, radius + 1)) * (0.5 / (sigma_space * sigma_space));
  const auto unlike =
      sum(square(windows - colours(ellipsis, newaxis, newaxis)), 2, keepdims) * (0.5 / (sigma_colour * sigma_colour));
  const auto weights = exp(-(away(slice(), newaxis) + away) - unlike);
  return saturate<T>(reshape(sum(weights * windows, {-2, -1}) / sum(weights, {-2, -1}), picture.shape()));
}

template <Pixel T>
Array<T> emboss(const Array<T>& picture, Border border) {
  const DeviceScope scope = working_on(picture, "emboss");
  return convolve(picture, array<Real<T>>({{-2, -1, 0}, {-1, 1, 1}, {0, 1, 2}}), border);
}

template <Pixel T>
Array<T> sobel(const Array<T>& picture, Border border) {
  return steepness(picture, 2, border, "sobel");
}

template <Pixel T>
Array<Real<T>> sobel(const Array<T>& picture, int axis, Border border) {
  return slope_along(picture, axis, 2, border, "sobel");
}

template <Pixel T>
Array<T> prewitt(const Array<T>& picture, Border border) {
  return steepness(picture, 1, border, "prewitt");
}

template <Pixel T>
Array<Real<T>> prewitt(const Array<T>& picture, int axis, Border border) {
  return slope_along(picture, axis, 1, border, "prewitt");
}

template <Pixel T>
Array<Real<T>> laplacian(const Array<T>& picture, Border border) {
  const auto wide = padded(as_real(picture, "laplacian"), 3, 3, border);
  const auto at = [&](int row, int column) { return tap(tap(wide, 0, row, 3), 1, column, 3); };
  return at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2) - 4 * at(1, 1);
}

#define SINTER_BUILD(T)                                                                                        \
  template Array<T> convolve(const Array<T>&, const Array<Real<T>>&, Border);                                  \
  template Array<T> convolve_separable(const Array<T>&, const Array<Real<T>>&, const Array<Real<T>>&, Border); \
  template Array<T> box(const Array<T>&, int, Border);                                                         \
  template Array<T> gaussian(const Array<T>&, double, Border);                                                 \
  template Array<Real<T>> difference_of_gaussians(const Array<T>&, double, double, Border);                    \
  template Array<T> unsharp_mask(const Array<T>&, double, double, Border);                                     \
  template Array<T> bilateral(const Array<T>&, double, double, Border);                                        \
  template Array<T> emboss(const Array<T>&, Border);                                                           \
  template Array<T> sobel(const Array<T>&, Border);                                                            \
  template Array<Real<T>> sobel(const Array<T>&, int, Border);                                                 \
  template Array<T> prewitt(const Array<T>&, Border);                                                          \
  template Array<Real<T>> prewitt(const Array<T>&, int, Border);                                               \
  template Array<Real<T>> laplacian(const Array<T>&, Border);
SINTER_FOR_EACH_PIXEL(SINTER_BUILD)
#undef SINTER_BUILD

}  // namespace sinter::image
