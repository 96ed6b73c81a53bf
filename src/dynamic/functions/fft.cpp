#include "sinter/fft.hpp"

#include <fmt/core.h>

#include "dynamic/failure.hpp"
#include "dynamic/table.hpp"

namespace sinter::detail::dynamic {

template <>
inline constexpr std::string_view choices<fft::Norm> = "backward ortho forward";

namespace {

using How = Transforming;
using Norm = std::optional<fft::Norm>;

template <How how>
using Input = std::conditional_t<how == How::rfft || how == How::ihfft, RealArray, Handle>;

template <How how>
Handle along(Input<how> x, std::optional<int64_t> length, int64_t axis, Norm norm) {
  return fourier_along(how, x, length ? fft::Length(*length) : none, axis, norm.value_or(fft::Norm::backward));
}

template <How how>
Handle over(Input<how> x, const Axes& lengths, const Axes& axes, Norm norm) {
  return fourier(how, x, lengths, axes, norm.value_or(fft::Norm::backward));
}

template <bool is_half>
Handle frequencies_of(int64_t length, double spacing, std::optional<DType> type) {
  if (type && !is_float(*type)) throw TypeError("fftfreq: dtype must be float32 or float64");
  return frequencies(type.value_or(DType::f64), length, spacing, is_half);
}

template <bool is_inverse>
Handle shifted(Handle x, const Axes& axes) {
  return shift_spectrum(std::move(x), axes, is_inverse);
}

}  // namespace

Functions fft_functions() {
  return {
      {"fft.fft(x, n=None, axis=-1, norm='backward')",
       "The discrete Fourier transform along an axis, which is first cut or padded to `n`.", along<How::fft>},
      {"fft.ifft(x, n=None, axis=-1, norm='backward')", "The inverse of `fft`.", along<How::ifft>},
      {"fft.rfft(x, n=None, axis=-1, norm='backward')", "Half the spectrum of a real signal.", along<How::rfft>},
      {"fft.irfft(x, n=None, axis=-1, norm='backward')", "The inverse of `rfft`.", along<How::irfft>},
      {"fft.hfft(x, n=None, axis=-1, norm='backward')", "The real spectrum of a Hermitian signal.", along<How::hfft>},
      {"fft.ihfft(x, n=None, axis=-1, norm='backward')", "The inverse of `hfft`.", along<How::ihfft>},
      {"fft.fftn(x, s=None, axes=None, norm='backward')", "`fft` over several axes.", over<How::fft>},
      {"fft.ifftn(x, s=None, axes=None, norm='backward')", "`ifft` over several axes.", over<How::ifft>},
      {"fft.rfftn(x, s=None, axes=None, norm='backward')", "`rfft` over several axes.", over<How::rfft>},
      {"fft.irfftn(x, s=None, axes=None, norm='backward')", "`irfft` over several axes.", over<How::irfft>},
      {"fft.fft2(x, s=None, axes=(-2,-1), norm='backward')", "`fft` over two axes.", over<How::fft>},
      {"fft.ifft2(x, s=None, axes=(-2,-1), norm='backward')", "`ifft` over two axes.", over<How::ifft>},
      {"fft.rfft2(x, s=None, axes=(-2,-1), norm='backward')", "`rfft` over two axes.", over<How::rfft>},
      {"fft.irfft2(x, s=None, axes=(-2,-1), norm='backward')", "`irfft` over two axes.", over<How::irfft>},
      {"fft.fftfreq(n, d=1.0, *, dtype=None, device=None)", "The frequency of each element of an `fft`.",
       frequencies_of<false>},
      {"fft.rfftfreq(n, d=1.0, *, dtype=None, device=None)", "The frequency of each element of an `rfft`.",
       frequencies_of<true>},
      {"fft.fftshift(x, axes=None)", "With the frequency 0 in the middle.", shifted<false>},
      {"fft.ifftshift(x, axes=None)", "The inverse of `fftshift`.", shifted<true>},
  };
}

}  // namespace sinter::detail::dynamic
