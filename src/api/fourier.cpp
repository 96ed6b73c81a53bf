// The FFT library transforms complex numbers along up to three last axes. All else is array code, and fuses.

#include "api/fourier.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "api/complex.hpp"
#include "api/primitives.hpp"
#include "sinter/error.hpp"
#include "sinter/fft.hpp"
#include "sinter/math.hpp"

namespace sinter::detail {
namespace {

constexpr size_t max_transformed_axes = 3;
/// The library's indices have 32 bits, and it may pad to four times the length.
constexpr int64_t max_transformed_elements = int64_t{1} << 29;

/// Of real numbers in pairs. The result has the shape `shape`, which has as many elements.
Term transform_pairs(const Term& pairs, const Shape& extents, bool is_inverse, const Shape& shape) {
  const Shape own = squeezed(extents);
  if (own.empty() || pairs.size() == 0) return pairs.reshaped(shape);
  if (!runtime::has_fft()) throw Error("fft: sinter was built without VkFFT; install libvkfft-dev, and build it again");
  if (pairs.size() / 2 > max_transformed_elements)
    throw ShapeError(fmt::format("fft: {} elements are more than the 2^29 that one call transforms", pairs.size() / 2));
  return record({ops::Fourier{is_inverse}, pairs.type(), shape}, {pairs.reshaped(Shape{-1} + own + Shape{2})});
}

/// Along some axes of a complex array. The inverse is divided by their lengths.
Term transform(Term z, std::vector<size_t> axes, bool is_inverse) {
  std::sort(axes.begin(), axes.end());
  while (!axes.empty()) {
    const size_t count = std::min(axes.size(), max_transformed_axes);
    const std::vector<size_t> some(axes.end() - static_cast<std::ptrdiff_t>(count), axes.end());
    axes.resize(axes.size() - count);
    Shape ends;
    for (size_t axis = z.rank() - count; axis < z.rank(); ++axis) ends.push_back(static_cast<int64_t>(axis));
    const bool moves = Shape(some) != ends;
    if (moves) z = moveaxis(z, some, ends);
    const Shape shape = z.shape();
    const Shape result = (shape.size() < max_rank ? shape : Shape{z.size()}) + Shape{2};
    z = from_interleaved(
        transform_pairs(keep_interleaved(z), axes_between(shape, z.rank() - count), is_inverse, result), shape);
    if (moves) z = moveaxis(z, ends, some);
  }
  return z;
}

/// What turns the transform of a real signal's neighbours, taken in pairs as complex numbers, into that of the signal;
/// or back. It has one more element than there are pairs.
Term untangle(const Term& z, int direction) {
  const int64_t half = z.extent(-1) - 1;
  const Term a = part_of(z, 0), b = part_of(z, 1);
  const Term mirrored_a = flip(a, -1), mirrored_b = flip(b, -1);
  const Term turns = z.range(half + 1).as(a.type()) / static_cast<double>(half);
  const Term cosine = cospi(turns) * direction, sine = sinpi(turns);
  const Term odd_a = 0.5 * (b + mirrored_b), odd_b = 0.5 * (mirrored_a - a);
  return make_pair(0.5 * (a + mirrored_a) + (cosine * odd_a + sine * odd_b),
                   0.5 * (b - mirrored_b) + (cosine * odd_b - sine * odd_a));
}

Term resized(const Term& array, size_t axis, int64_t length) {
  if (length <= array.shape()[axis]) return length == array.shape()[axis] ? array : array.along(axis, slice(length));
  Shape rest = array.shape();
  rest[axis] = length - rest[axis];
  return joined({array, array.filled(rest, 0)}, axis);
}

/// Along the last axis.
Term real_transform(const Term& x) {
  const size_t last = x.rank() - 1;
  const int64_t length = x.extent(-1);
  if (length % 2 != 0) return transform(x.as(to_complex(x.type())), {last}, false).along(last, slice(length / 2 + 1));
  const Shape shape = axes_between(x.shape(), 0, last) + Shape{length / 2};
  const Term z = from_interleaved(transform_pairs(x, {length / 2}, false, x.shape()), shape);
  std::vector<PadWidth> widths(x.rank(), {0, 0});
  widths.back().after = 1;
  return untangle(pad(z, widths, Border::wrap, 0), 1);
}

Term inverse_real_transform(const Term& given, int64_t length) {
  const size_t last = given.rank() - 1;
  const Term half = resized(given, last, length / 2 + 1);
  // A real signal has no imaginary part at these frequencies.
  const Term place = half.range(half.extent(-1));
  const Term z = make_pair(part_of(half, 0), choose(place == 0 || 2 * place == length, 0, Term(part_of(half, 1))));
  if (length % 2 != 0)
    return real(transform(joined({z, conj(flip(z.along(last, slice(1, none)), -1))}, last), {last}, true));
  return transform_pairs(keep_interleaved(untangle(z, -1).along(last, slice(none, -1))), {length / 2}, true,
                         axes_between(z.shape(), 0, last) + Shape{length});
}

Term scaled_by(const Term& array, double factor) {
  if (factor == 1) return array;
  if (!is_complex(array.type())) return array * factor;
  return make_pair(Term(part_of(array, 0)) * factor, Term(part_of(array, 1)) * factor);
}

std::string_view caller_of(Transforming how) {
  return std::array{"fft", "ifft", "rfft", "irfft", "hfft", "ihfft"}[static_cast<size_t>(how)];
}

}  // namespace

Handle fourier(Transforming how, Handle array, const Axes& lengths, const Axes& axes, fft::Norm norm) {
  const std::string_view caller = caller_of(how);
  const bool from_real = how == Transforming::rfft || how == Transforming::ihfft;
  const bool to_real = how == Transforming::irfft || how == Transforming::hfft;
  const DType complex = to_complex(to_quotient(array->op.type));
  Term z = cast(std::move(array), from_real ? part_of(complex) : complex);

  std::vector<size_t> named = resolve_axes(axes, z.rank(), caller, z.shape());
  const size_t count = lengths.all() ? named.size() : lengths.list().size();
  if (axes.all() ? count > named.size() : count != named.size()) {
    throw ShapeError(fmt::format("{}: the lengths {} do not match the axes of the shape {} that are transformed",
                                 caller, to_string(lengths.list()), to_string(z.shape())));
  }
  named.erase(named.begin(), named.end() - static_cast<std::ptrdiff_t>(count));
  if (named.empty() && (from_real || to_real))
    throw ShapeError(fmt::format("{}: there is no axis to transform", caller));
  double elements = 1;
  int64_t length = 0;
  for (size_t i = 0; i < count; ++i) {
    const bool is_halved = to_real && i + 1 == count;
    const int64_t own = z.shape()[named[i]];
    length = !lengths.all() && lengths.list()[i] != -1 ? lengths.list()[i] : is_halved ? 2 * (own - 1) : own;
    if (length < 1 || length > max_transformed_elements)
      throw ShapeError(fmt::format("{}: the length is {}, and must lie in [1, 2^29]", caller, length));
    if (!is_halved) z = resized(z, named[i], length);
    elements *= static_cast<double>(length);
  }

  const size_t last = z.rank() - 1;
  const size_t halved = from_real || to_real ? named.back() : last;
  if (from_real || to_real) named.pop_back();
  if (from_real) z = real_transform(z.moved(halved, last)).moved(last, halved);
  if (how == Transforming::hfft || how == Transforming::ihfft) z = conj(z);
  z = transform(z, named, how == Transforming::ifft || to_real);
  if (to_real) z = inverse_real_transform(z.moved(halved, last), length).moved(last, halved);

  // As powers of the count of elements: what the result is divided by, and what it has been.
  const bool is_backward = how == Transforming::ifft || how == Transforming::irfft || how == Transforming::ihfft;
  const double wanted = norm == fft::Norm::ortho ? 0.5 : (norm == fft::Norm::backward) == is_backward ? 1 : 0;
  return scaled_by(z, std::pow(elements, (how == Transforming::ifft || to_real ? 1 : 0) - wanted));
}

Handle fourier_along(Transforming how, Handle array, fft::Length length, int64_t axis, fft::Norm norm) {
  if (length.given && length.value < 1)
    throw ShapeError(fmt::format("{}: the length is {}, and must lie in [1, 2^29]", caller_of(how), length.value));
  return fourier(how, std::move(array), length.given ? length.value : -1, axis, norm);
}

Handle frequencies(DType type, int64_t length, double spacing, bool is_half) {
  if (length < 1) throw ShapeError(fmt::format("fftfreq: the length is {}, and must be positive", length));
  const Term places = arange(DType::i64, 0, is_half ? length / 2 + 1 : length, 1);
  const Term turns = is_half ? places : choose(places > (length - 1) / 2, places - length, places);
  return turns.as(type) * (1 / (static_cast<double>(length) * spacing));
}

Handle shift_spectrum(Handle array, const Axes& axes, bool is_inverse) {
  const Shape& shape = array->op.shape;
  const std::vector<size_t> named = resolve_axes(axes, shape.size(), "fftshift", shape);
  Shape shifts;
  for (const size_t axis : named) shifts.push_back(shape[axis] / 2 * (is_inverse ? -1 : 1));
  return named.empty() ? array : roll(std::move(array), shifts, named);
}

Term convolve_by_transforms(const Term& a, const Term& b) {
  const int64_t length = a.size() + b.size() - 1;
  const auto padded = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(length)));
  const bool is_real = !is_complex(a.type());
  const auto spectrum = [&](const Term& x) -> Term {
    return fourier(is_real ? Transforming::rfft : Transforming::fft, choose(isfinite(x), x, 0), padded, 0,
                   fft::Norm::backward);
  };
  // Whether some element that is not finite lies within `reach` before each result.
  const auto is_spoilt = [&](const Term& x, int64_t reach) {
    const Term seen = scan(Combiner::sum, (!isfinite(x)).as(DType::i32), 0);
    const PadWidth after(0, reach - 1), before(reach, 0);
    return Term(pad(seen, {&after, 1}, Border::edge, 0)) !=
           Term(pad(seen, {&before, 1}, Border::constant, 0)).along(0, slice(length));
  };
  const Term all = fourier(is_real ? Transforming::irfft : Transforming::ifft, spectrum(a) * spectrum(b), padded, 0,
                           fft::Norm::backward);
  return choose(is_spoilt(a, b.size()) || is_spoilt(b, a.size()), NAN, all.along(0, slice(length)));
}

}  // namespace sinter::detail
