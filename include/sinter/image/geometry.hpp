#pragma once

// Moving pixels, and disturbing them at random.

#include "sinter/image/pixels.hpp"

namespace sinter::image {

/// The picture at coordinates, which broadcast to the result's height and width. A pixel's centre is a whole number.
template <Pixel T>
Array<T> warp(const Array<T>& picture, const Array<Real<T>>& rows, const Array<Real<T>>& columns,
              Interpolation interpolation = Interpolation::linear, Border border = Border::constant);
/// To `{height, width}`. It does not blur first, so do that before shrinking much.
template <Pixel T>
Array<T> resize(const Array<T>& picture, const Shape& size, Interpolation interpolation = Interpolation::linear);
/// Anticlockwise about the centre, within the same frame.
template <Pixel T>
Array<T> rotate(const Array<T>& picture, double degrees, Interpolation interpolation = Interpolation::linear,
                Border border = Border::constant);

template <Pixel T>
Array<T> gaussian_noise(const Array<T>& picture, Generator& rng, double sigma);
/// Makes a share of the pixels white or black.
template <Pixel T>
Array<T> salt_and_pepper(const Array<T>& picture, Generator& rng, double share);
/// Replaces each pixel with any one within `reach` rows and columns of it.
template <Pixel T>
Array<T> spread(const Array<T>& picture, Generator& rng, int reach);
/// Replaces a share of the pixels with one of the nine around them.
template <Pixel T>
Array<T> pick(const Array<T>& picture, Generator& rng, double share);

}  // namespace sinter::image
