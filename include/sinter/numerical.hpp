#pragma once

// Running totals, differences, interpolation and convolution.

#include <cstdint>
#include <vector>

#include "sinter/creation.hpp"
#include "sinter/manipulation.hpp"
#include "sinter/math.hpp"

namespace sinter {

/// Starts a running sum with 0, or a running product with 1.
struct IncludeInitial {
  bool value = false;
};
inline constexpr IncludeInitial include_initial{true};

/// Which outputs a convolution gives: all, as many as the longer input has, or those that need no padding.
enum class Overlap : std::uint8_t { full, same, valid };

namespace detail {

/// What `none` means to a running total, and whether it passes over NaN.
enum class Running : std::uint8_t { standard, flat, flat_without_nan };

Handle cumulate(Reduction reduction, Running running, Handle array, const Axes& axis, IncludeInitial initial);
Handle running_extreme(Reduction reduction, Handle array, const Axes& axis);
Handle trapezoid(DType type, Handle heights, Operand spacing, std::int64_t axis);
Handle polyval(Handle coefficients, Handle x);
Handle vander(Handle x, std::int64_t count);
Handle polyfit(Handle x, Handle y, std::int64_t degree);
Handle round_to(Handle array, int decimals);
Handle diff(Handle array, std::int64_t order, std::int64_t axis);
Handle gradient(Handle array, Operand spacing, const Axes& axis);
Handle interp(Handle x, Handle xs, Handle ys, const Scalar* left, const Scalar* right);
Handle convolve(Handle a, Handle b, Overlap overlap);
Handle correlate(Handle a, Handle b, Overlap overlap);

constexpr DType trapezoid_type(DType heights, OperandType spacing) {
  return to_quotient(spacing.is_strong ? promote(heights, spacing.type) : heights);
}
constexpr DType vander_type(DType type) { return is_inexact(type) ? type : promote(type, DType::i64); }

}  // namespace detail

#define SINTER_RUNNING(name, reduction, running)                                                                   \
  template <class T>                                                                                               \
  Array<detail::Total<T>> name(Array<T> a, const Axes& axis = none, IncludeInitial initial = {}) {                 \
    return detail::wrap<detail::Total<T>>(detail::cumulate(detail::Reduction::reduction, detail::Running::running, \
                                                           detail::Access::take(a), axis, initial));               \
  }

// These need an axis unless there is only one.
SINTER_RUNNING(cumulative_sum, sum, standard)
SINTER_RUNNING(cumulative_prod, prod, standard)
// With no axis, these run over the flat array.
SINTER_RUNNING(cumsum, sum, flat)
SINTER_RUNNING(cumprod, prod, flat)
SINTER_RUNNING(nancumsum, sum, flat_without_nan)
SINTER_RUNNING(nancumprod, prod, flat_without_nan)

#undef SINTER_RUNNING

/// The largest so far, or the least. From a NaN on it is NaN. These need an axis unless there is only one.
template <detail::Real T>
Array<T> cumulative_max(Array<T> a, const Axes& axis = none) {
  return detail::wrap<T>(detail::running_extreme(detail::Reduction::max, detail::Access::take(a), axis));
}

template <detail::Real T>
Array<T> cumulative_min(Array<T> a, const Axes& axis = none) {
  return detail::wrap<T>(detail::running_extreme(detail::Reduction::min, detail::Access::take(a), axis));
}

/// The integral by the trapezoidal rule. `spacing` is a number, or the coordinates.
template <class T, detail::ArrayOrNumber S = int>
auto trapezoid(Array<T> y, S spacing = 1, std::int64_t axis = -1) {
  constexpr detail::DType type = trapezoid_type(detail::dtype_of<T>, detail::operand_type<S>);
  return detail::wrap<detail::TypeOf<type>>(
      detail::trapezoid(type, detail::Access::take(y), detail::to_operand(spacing), axis));
}

/// The polynomial with these coefficients, that of the highest power first.
template <class P, class T>
Array<detail::Promoted<P, T>> polyval(Array<P> coefficients, Array<T> x) {
  return detail::wrap<detail::Promoted<P, T>>(
      detail::polyval(detail::Access::take(coefficients), detail::Access::take(x)));
}

template <class T>
Array<detail::Average<T>> polyval(std::initializer_list<double> coefficients, const Array<T>& x) {
  return polyval(astype<detail::Average<T>>(detail::listed_beside<double>(x, coefficients)), x);
}

template <class P, detail::Number X>
auto polyval(const Array<P>& coefficients, X x) {
  const DeviceScope scope(coefficients.device());
  return polyval(coefficients, full<detail::TypeOf<detail::common_type<Array<P>, X>()>>({}, x));
}

/// The powers of a vector as `count` columns, the highest first.
template <class T>
auto vander(Array<T> x, std::int64_t count) {
  using Power = detail::TypeOf<vander_type(detail::dtype_of<T>)>;
  return detail::wrap<Power>(detail::vander(detail::share(astype<Power>(std::move(x))), count));
}

/// The coefficients that fit best by least squares, for a vector `y` or for each of its columns. It waits.
template <class X, class Y>
Array<detail::Promoted<detail::Promoted<X, Y>, double>> polyfit(Array<X> x, Array<Y> y, std::int64_t degree) {
  return detail::wrap<detail::Promoted<detail::Promoted<X, Y>, double>>(
      detail::polyfit(detail::Access::take(x), detail::Access::take(y), degree));
}

/// Each element less the one before it, `order` times over. Of a mask, whether they differ.
template <class T>
Array<T> diff(Array<T> a, std::int64_t order = 1, std::int64_t axis = -1) {
  return detail::wrap<T>(detail::diff(detail::Access::take(a), order, axis));
}

/// Central differences along an axis, and one-sided ones at its ends. `spacing` is a number, or the coordinates.
/// It needs an axis unless there is only one.
template <class T, detail::ArrayOrNumber S = double>
Array<detail::Average<T>> gradient(Array<T> a, S spacing = 1, const Axes& axis = none) {
  return detail::wrap<detail::Average<T>>(detail::gradient(detail::Access::take(a), detail::to_operand(spacing), axis));
}

/// `gradient` along each axis.
template <class T>
std::vector<Array<detail::Average<T>>> gradients(const Array<T>& a, double spacing = 1) {
  std::vector<Array<detail::Average<T>>> all;
  for (int axis = 0; axis < a.ndim(); ++axis) all.push_back(gradient(a, spacing, axis));
  return all;
}

/// The line through the points (`xs`, `ys`), at `x`. `xs` must increase. Beyond its ends the line is level.
template <detail::Real X, detail::Real P, class Y>
Array<detail::Promoted<Y, double>> interp(Array<X> x, Array<P> xs, Array<Y> ys) {
  return detail::wrap<detail::Promoted<Y, double>>(
      detail::interp(detail::Access::take(x), detail::Access::take(xs), detail::Access::take(ys), nullptr, nullptr));
}

template <detail::Real X, detail::Real P, class Y>
auto interp(X x, const Array<P>& xs, Array<Y> ys) {
  const DeviceScope scope(xs.device());
  return interp(full<double>({}, x), xs, std::move(ys));
}

template <detail::Real X>
Array<double> interp(const Array<X>& x, std::initializer_list<double> xs, std::initializer_list<double> ys) {
  return interp(x, detail::listed_beside<double>(x, xs), detail::listed_beside<double>(x, ys));
}

/// With values of its own beyond the ends.
template <detail::Real X, detail::Real P, class Y, detail::Number L, detail::Number R>
Array<detail::Promoted<Y, double>> interp(Array<X> x, Array<P> xs, Array<Y> ys, L left, R right) {
  const detail::Scalar ends[] = {left, right};
  return detail::wrap<detail::Promoted<Y, double>>(
      detail::interp(detail::Access::take(x), detail::Access::take(xs), detail::Access::take(ys), ends, ends + 1));
}

/// Of two vectors.
template <class T, class U>
Array<detail::Promoted<T, U>> convolve(Array<T> a, Array<U> b, Overlap overlap = Overlap::full) {
  return detail::wrap<detail::Promoted<T, U>>(
      detail::convolve(detail::Access::take(a), detail::Access::take(b), overlap));
}

/// `a` against the conjugate of `b`, at each shift.
template <class T, class U>
auto correlate(Array<T> a, Array<U> b, Overlap overlap = Overlap::valid) {
  return detail::wrap<detail::Promoted<T, U>>(
      detail::correlate(detail::Access::take(a), detail::Access::take(b), overlap));
}

/// To so many decimal places, by way of a product with that power of ten.
template <std::floating_point T>
Array<T> round(Array<T> x, int decimals) {
  return detail::wrap<T>(detail::round_to(detail::Access::take(x), decimals));
}

}  // namespace sinter
