#pragma once

// Running totals, differences, interpolation and convolution.

#include <cstdint>
#include <vector>

#include "sinter/array.hpp"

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
Handle diff(Handle array, std::int64_t order, std::int64_t axis);
Handle gradient(Handle array, Operand spacing, const Axes& axis);
Handle interp(Handle x, Handle xs, Handle ys, const Scalar* left, const Scalar* right);
Handle convolve(Handle a, Handle b, Overlap overlap);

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

}  // namespace sinter
