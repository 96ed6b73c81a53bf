#pragma once

// Filters and morphology, as in SciPy's ndimage. Each channel is filtered alone, and a constant border is 0.

#include "sinter/image/pixels.hpp"

namespace sinter::detail::pictures {
Handle convolve(const Handle& picture, const Handle& weights, Border border);
Handle convolve_separable(const Handle& picture, const Handle& down, const Handle& across, Border border);
Handle box(const Handle& picture, int size, Border border);
Handle gaussian(const Handle& picture, double sigma, Border border);
Handle difference_of_gaussians(const Handle& picture, double narrow, double wide, Border border);
Handle unsharp_mask(const Handle& picture, double sigma, double amount, Border border);
Handle median(const Handle& picture, int size, Border border);
Handle bilateral(const Handle& picture, double sigma_space, double sigma_colour, Border border);
Handle emboss(const Handle& picture, Border border);
Handle sobel(const Handle& picture, Border border);
Handle sobel(const Handle& picture, int axis, Border border);
Handle prewitt(const Handle& picture, Border border);
Handle prewitt(const Handle& picture, int axis, Border border);
Handle laplacian(const Handle& picture, Border border);
Handle erode(const Handle& picture, int size, Border border);
Handle dilate(const Handle& picture, int size, Border border);
Handle open(const Handle& picture, int size, Border border);
Handle close(const Handle& picture, int size, Border border);
Handle boundary(const Handle& picture, int size, Border border);
}  // namespace sinter::detail::pictures

namespace sinter::image {

/// The weights are a matrix; or one vector to run down the columns and one along the rows.
template <Pixel T>
Array<T> convolve(const Array<T>& picture, const Array<Real<T>>& weights, Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::convolve(detail::share(picture), detail::share(weights), border));
}

template <Pixel T>
Array<T> convolve_separable(const Array<T>& picture, const Array<Real<T>>& down, const Array<Real<T>>& across,
                            Border border = Border::symmetric) {
  return detail::wrap<T>(
      detail::pictures::convolve_separable(detail::share(picture), detail::share(down), detail::share(across), border));
}

/// The mean of a square.
template <Pixel T>
Array<T> box(const Array<T>& picture, int size, Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::box(detail::share(picture), size, border));
}

/// It reaches four times `sigma`.
template <Pixel T>
Array<T> gaussian(const Array<T>& picture, double sigma, Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::gaussian(detail::share(picture), sigma, border));
}

template <Pixel T>
Array<Real<T>> difference_of_gaussians(const Array<T>& picture, double narrow, double wide,
                                       Border border = Border::symmetric) {
  return detail::wrap<Real<T>>(detail::pictures::difference_of_gaussians(detail::share(picture), narrow, wide, border));
}

/// Adds `amount` times what a Gaussian would take away.
template <Pixel T>
Array<T> unsharp_mask(const Array<T>& picture, double sigma, double amount = 1, Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::unsharp_mask(detail::share(picture), sigma, amount, border));
}

template <Pixel T>
Array<T> median(const Array<T>& picture, int size, Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::median(detail::share(picture), size, border));
}

/// A Gaussian that reaches three times `sigma_space`, and gives less weight to other colours.
template <Pixel T>
Array<T> bilateral(const Array<T>& picture, double sigma_space, double sigma_colour,
                   Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::bilateral(detail::share(picture), sigma_space, sigma_colour, border));
}

template <Pixel T>
Array<T> emboss(const Array<T>& picture, Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::emboss(detail::share(picture), border));
}

/// The size of the gradient; or with an axis, the slope along it.
template <Pixel T>
Array<T> sobel(const Array<T>& picture, Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::sobel(detail::share(picture), border));
}

template <Pixel T>
Array<Real<T>> sobel(const Array<T>& picture, int axis, Border border = Border::symmetric) {
  return detail::wrap<Real<T>>(detail::pictures::sobel(detail::share(picture), axis, border));
}

template <Pixel T>
Array<T> prewitt(const Array<T>& picture, Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::prewitt(detail::share(picture), border));
}

template <Pixel T>
Array<Real<T>> prewitt(const Array<T>& picture, int axis, Border border = Border::symmetric) {
  return detail::wrap<Real<T>>(detail::pictures::prewitt(detail::share(picture), axis, border));
}

template <Pixel T>
Array<Real<T>> laplacian(const Array<T>& picture, Border border = Border::symmetric) {
  return detail::wrap<Real<T>>(detail::pictures::laplacian(detail::share(picture), border));
}

/// The least or the largest value of a square; one after the other; and what eroding takes away.
template <Pixel T>
Array<T> erode(const Array<T>& picture, int size = 3, Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::erode(detail::share(picture), size, border));
}

template <Pixel T>
Array<T> dilate(const Array<T>& picture, int size = 3, Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::dilate(detail::share(picture), size, border));
}

template <Pixel T>
Array<T> open(const Array<T>& picture, int size = 3, Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::open(detail::share(picture), size, border));
}

template <Pixel T>
Array<T> close(const Array<T>& picture, int size = 3, Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::close(detail::share(picture), size, border));
}

template <Pixel T>
Array<T> boundary(const Array<T>& picture, int size = 3, Border border = Border::symmetric) {
  return detail::wrap<T>(detail::pictures::boundary(detail::share(picture), size, border));
}

}  // namespace sinter::image
