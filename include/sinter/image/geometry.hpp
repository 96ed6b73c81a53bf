#pragma once

// Moving pixels, and disturbing them at random.

#include "sinter/image/pixels.hpp"

namespace sinter::image {
struct AntiAliasing {
  bool value = false;
};
inline constexpr AntiAliasing anti_aliased{true};
}  // namespace sinter::image

namespace sinter::detail::pictures {
using image::AntiAliasing;
Handle warp(const Handle& picture, const Handle& rows, const Handle& columns, Interpolation interpolation,
            Border border);
Handle resize(const Handle& picture, const Shape& size, AntiAliasing smooths, Interpolation interpolation);
Handle rotate(const Handle& picture, double degrees, Interpolation interpolation, Border border);
Handle gaussian_noise(const Handle& picture, Generator& rng, double sigma);
Handle salt_and_pepper(const Handle& picture, Generator& rng, double share);
Handle spread(const Handle& picture, Generator& rng, int reach);
Handle pick(const Handle& picture, Generator& rng, double share);
}  // namespace sinter::detail::pictures

namespace sinter::image {

/// The picture at coordinates, which broadcast to the result's height and width. A pixel's centre is a whole number.
template <Pixel T>
Array<T> warp(const Array<T>& picture, const Array<Real<T>>& rows, const Array<Real<T>>& columns,
              Interpolation interpolation = Interpolation::linear, Border border = Border::constant) {
  return detail::wrap<T>(detail::pictures::warp(detail::share(picture), detail::share(rows), detail::share(columns),
                                                interpolation, border));
}

/// To `{height, width}`.
template <Pixel T>
Array<T> resize(const Array<T>& picture, const Shape& size, Interpolation interpolation = Interpolation::linear) {
  return detail::wrap<T>(detail::pictures::resize(detail::share(picture), size, {}, interpolation));
}

/// The same, but an axis that shrinks is blurred first, as in scikit-image.
template <Pixel T>
Array<T> resize(const Array<T>& picture, const Shape& size, AntiAliasing smooths,
                Interpolation interpolation = Interpolation::linear) {
  return detail::wrap<T>(detail::pictures::resize(detail::share(picture), size, smooths, interpolation));
}

/// Anticlockwise about the centre, within the same frame.
template <Pixel T>
Array<T> rotate(const Array<T>& picture, double degrees, Interpolation interpolation = Interpolation::linear,
                Border border = Border::constant) {
  return detail::wrap<T>(detail::pictures::rotate(detail::share(picture), degrees, interpolation, border));
}

template <Pixel T>
Array<T> gaussian_noise(const Array<T>& picture, Generator& rng, double sigma) {
  return detail::wrap<T>(detail::pictures::gaussian_noise(detail::share(picture), rng, sigma));
}

/// Makes a share of the pixels white or black.
template <Pixel T>
Array<T> salt_and_pepper(const Array<T>& picture, Generator& rng, double share) {
  return detail::wrap<T>(detail::pictures::salt_and_pepper(detail::share(picture), rng, share));
}

/// Replaces each pixel with any one within `reach` rows and columns of it.
template <Pixel T>
Array<T> spread(const Array<T>& picture, Generator& rng, int reach) {
  return detail::wrap<T>(detail::pictures::spread(detail::share(picture), rng, reach));
}

/// Replaces a share of the pixels with one of the nine around them.
template <Pixel T>
Array<T> pick(const Array<T>& picture, Generator& rng, double share) {
  return detail::wrap<T>(detail::pictures::pick(detail::share(picture), rng, share));
}

}  // namespace sinter::image
