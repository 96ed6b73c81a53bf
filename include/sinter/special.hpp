#pragma once

// Functions of NumPy and SciPy that are composed of element-wise ones and reductions.

#include <optional>

#include "sinter/array.hpp"

namespace sinter {

namespace detail {
Handle erfinv(Handle array);
Handle expit(Handle array);
Handle sinc(Handle array);
Handle nan_to_num(Handle array, double nan, std::optional<double> above, std::optional<double> below);
Handle logsumexp(Handle array, const Axes& axes, KeepDims keep);
Handle softmax(Handle array, const Axes& axes);
}  // namespace detail

#define SINTER_SPECIAL(name)                                                        \
  template <detail::Real T>                                                         \
  Array<detail::Average<T>> name(Array<T> x) {                                      \
    return detail::wrap<detail::Average<T>>(detail::name(detail::Access::take(x))); \
  }

// The inverse of `erf`; 1 / (1 + exp(-x)); and sin(pi x) / (pi x).
SINTER_SPECIAL(erfinv)
SINTER_SPECIAL(expit)
SINTER_SPECIAL(sinc)

#undef SINTER_SPECIAL

/// With numbers for NaN and for the infinities: by default, 0 and the type's ends.
template <class T>
Array<T> nan_to_num(Array<T> x, double nan = 0, std::optional<double> posinf = {}, std::optional<double> neginf = {}) {
  return detail::wrap<T>(detail::nan_to_num(detail::Access::take(x), nan, posinf, neginf));
}

/// `log(sum(exp(x)))`, which does not overflow.
template <detail::Real T>
Array<detail::Average<T>> logsumexp(Array<T> x, const Axes& axes = none, KeepDims keep = {}) {
  return detail::wrap<detail::Average<T>>(detail::logsumexp(detail::Access::take(x), axes, keep));
}

/// `exp(x)`, scaled to add up to 1 over the axes.
template <detail::Real T>
Array<detail::Average<T>> softmax(Array<T> x, const Axes& axes = none) {
  return detail::wrap<detail::Average<T>>(detail::softmax(detail::Access::take(x), axes));
}

}  // namespace sinter
