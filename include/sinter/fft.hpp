#pragma once

// Discrete Fourier transforms, of any length: the Array API's extension. A length that is given cuts its axis, or pads
// it with zeros. Integers are taken as doubles.

#include <cstdint>

#include "sinter/manipulation.hpp"

namespace sinter::fft {

/// Which direction is divided by the length; or both by its root.
enum class Norm : std::uint8_t { backward, ortho, forward };

/// An integer, or `none`.
using Length = slice::Bound;

}  // namespace sinter::fft

namespace sinter::detail {

enum class Transforming : std::uint8_t { fft, ifft, rfft, irfft, hfft, ihfft };

/// With no lengths, each axis keeps its own. So does one whose length is -1.
Handle fourier(Transforming how, Handle array, const Axes& lengths, const Axes& axes, fft::Norm norm);
Handle fourier_along(Transforming how, Handle array, fft::Length length, std::int64_t axis, fft::Norm norm);
Handle frequencies(DType type, std::int64_t length, double spacing, bool is_half);
Handle shift_spectrum(Handle array, const Axes& axes, bool is_inverse);

template <class T>
using Signal = PartOf<ComplexOf<T>>;

}  // namespace sinter::detail

namespace sinter::fft {

#define SINTER_TRANSFORM(name, Elements, Result)                                                         \
  template <detail::Elements T>                                                                          \
  Array<detail::Result<T>> name(Array<T> a, Length length = none, std::int64_t axis = -1,                \
                                Norm norm = Norm::backward) {                                            \
    return detail::wrap<detail::Result<T>>(                                                              \
        detail::fourier_along(detail::Transforming::name, detail::Access::take(a), length, axis, norm)); \
  }

#define SINTER_TRANSFORMS(name, Elements, Result)                                                       \
  SINTER_TRANSFORM(name, Elements, Result)                                                              \
  template <detail::Elements T>                                                                         \
  Array<detail::Result<T>> name##n(Array<T> a, const Axes& lengths = none, const Axes& axes = none,     \
                                   Norm norm = Norm::backward) {                                        \
    return detail::wrap<detail::Result<T>>(                                                             \
        detail::fourier(detail::Transforming::name, detail::Access::take(a), lengths, axes, norm));     \
  }                                                                                                     \
  template <detail::Elements T>                                                                         \
  Array<detail::Result<T>> name##2(Array<T> a, const Axes& lengths = none, const Axes& axes = {-2, -1}, \
                                   Norm norm = Norm::backward) {                                        \
    return name##n(std::move(a), lengths, axes, norm);                                                  \
  }

// Each of these has a form for two axes and one for any, as `fft2` and `fftn`.
SINTER_TRANSFORMS(fft, Number, ComplexOf)
SINTER_TRANSFORMS(ifft, Number, ComplexOf)
SINTER_TRANSFORMS(rfft, Real, ComplexOf)
SINTER_TRANSFORMS(irfft, Number, Signal)
// Of a signal whose spectrum is real, and back.
SINTER_TRANSFORM(hfft, Number, Signal)
SINTER_TRANSFORM(ihfft, Real, ComplexOf)

#undef SINTER_TRANSFORMS
#undef SINTER_TRANSFORM

/// The frequency of each element of an `fft`, or of an `rfft`.
template <std::floating_point T = double>
Array<T> fftfreq(std::int64_t length, double spacing = 1) {
  return detail::wrap<T>(detail::frequencies(detail::dtype_of<T>, length, spacing, false));
}

template <std::floating_point T = double>
Array<T> rfftfreq(std::int64_t length, double spacing = 1) {
  return detail::wrap<T>(detail::frequencies(detail::dtype_of<T>, length, spacing, true));
}

/// Moves the frequency 0 to the middle, and back.
template <class T>
Array<T> fftshift(Array<T> a, const Axes& axes = none) {
  return detail::wrap<T>(detail::shift_spectrum(detail::Access::take(a), axes, false));
}

template <class T>
Array<T> ifftshift(Array<T> a, const Axes& axes = none) {
  return detail::wrap<T>(detail::shift_spectrum(detail::Access::take(a), axes, true));
}

}  // namespace sinter::fft
