#pragma once

// Filters and morphology, as in SciPy's ndimage. Each channel is filtered alone, and a constant border is 0.

#include "sinter/image/pixels.hpp"

namespace sinter::image {

/// The weights are a matrix; or one vector to run down the columns and one along the rows.
template <Pixel T>
Array<T> convolve(const Array<T>& picture, const Array<Real<T>>& weights, Border border = Border::symmetric);
template <Pixel T>
Array<T> convolve_separable(const Array<T>& picture, const Array<Real<T>>& down, const Array<Real<T>>& across,
                            Border border = Border::symmetric);

/// The mean of a square.
template <Pixel T>
Array<T> box(const Array<T>& picture, int size, Border border = Border::symmetric);
/// It reaches four times `sigma`.
template <Pixel T>
Array<T> gaussian(const Array<T>& picture, double sigma, Border border = Border::symmetric);
template <Pixel T>
Array<Real<T>> difference_of_gaussians(const Array<T>& picture, double narrow, double wide,
                                       Border border = Border::symmetric);
/// Adds `amount` times what a Gaussian would take away.
template <Pixel T>
Array<T> unsharp_mask(const Array<T>& picture, double sigma, double amount = 1, Border border = Border::symmetric);
template <Pixel T>
Array<T> median(const Array<T>& picture, int size, Border border = Border::symmetric);
/// A Gaussian that reaches three times `sigma_space`, and gives less weight to other colours.
template <Pixel T>
Array<T> bilateral(const Array<T>& picture, double sigma_space, double sigma_colour, Border border = Border::symmetric);
template <Pixel T>
Array<T> emboss(const Array<T>& picture, Border border = Border::symmetric);

/// The size of the gradient; or with an axis, the slope along it.
template <Pixel T>
Array<T> sobel(const Array<T>& picture, Border border = Border::symmetric);
template <Pixel T>
Array<Real<T>> sobel(const Array<T>& picture, int axis, Border border = Border::symmetric);
template <Pixel T>
Array<T> prewitt(const Array<T>& picture, Border border = Border::symmetric);
template <Pixel T>
Array<Real<T>> prewitt(const Array<T>& picture, int axis, Border border = Border::symmetric);
template <Pixel T>
Array<Real<T>> laplacian(const Array<T>& picture, Border border = Border::symmetric);

template <class T>
concept PixelOrMask = Pixel<T> || std::same_as<T, bool>;

/// The least or the largest value of a square; one after the other; and what eroding takes away.
template <PixelOrMask T>
Array<T> erode(const Array<T>& picture, int size = 3, Border border = Border::symmetric);
template <PixelOrMask T>
Array<T> dilate(const Array<T>& picture, int size = 3, Border border = Border::symmetric);

template <PixelOrMask T>
Array<T> open(const Array<T>& picture, int size = 3, Border border = Border::symmetric) {
  return dilate(erode(picture, size, border), size, border);
}

template <PixelOrMask T>
Array<T> close(const Array<T>& picture, int size = 3, Border border = Border::symmetric) {
  return erode(dilate(picture, size, border), size, border);
}

template <PixelOrMask T>
Array<T> boundary(const Array<T>& picture, int size = 3, Border border = Border::symmetric) {
  if constexpr (std::is_same_v<T, bool>) {
    return picture != erode(picture, size, border);
  } else {
    return picture - erode(picture, size, border);
  }
}

}  // namespace sinter::image
