#pragma once

// Reductions over any axes, or over all. They are lazy and deterministic.

#include <cstdint>

#include "sinter/array.hpp"

namespace sinter {

/// NumPy's `ddof`: the variance divides by the count less this.
struct Correction {
  double value = 0;
};

namespace detail {

template <class T>
using Total = TypeOf<to_accumulator(dtype_of<T>)>;
template <class T>
using Average = TypeOf<to_quotient(dtype_of<T>)>;

}  // namespace detail

#define SINTER_REDUCTION(name, Result)                                                                                 \
  template <class T>                                                                                                   \
  Array<Result> name(Array<T> a, const Axes& axes = none, KeepDims keep = {}) {                                        \
    return detail::Access::wrap<Result>(detail::reduce(detail::Reduction::name, detail::Access::take(a), axes, keep)); \
  }

SINTER_REDUCTION(sum, detail::Total<T>)
SINTER_REDUCTION(prod, detail::Total<T>)
SINTER_REDUCTION(min, T)
SINTER_REDUCTION(max, T)
SINTER_REDUCTION(mean, detail::Average<T>)
SINTER_REDUCTION(var, detail::Average<T>)
SINTER_REDUCTION(stddev, detail::Average<T>)
SINTER_REDUCTION(any, bool)
SINTER_REDUCTION(all, bool)
// The first of equal extremes, or the first NaN. Over several axes, its row-major position among them.
SINTER_REDUCTION(argmin, std::int64_t)
SINTER_REDUCTION(argmax, std::int64_t)

#undef SINTER_REDUCTION

template <class T>
Array<detail::Average<T>> var(Array<T> a, const Axes& axes, Correction correction, KeepDims keep = {}) {
  return detail::Access::wrap<detail::Average<T>>(
      detail::reduce(detail::Reduction::var, detail::Access::take(a), axes, keep, correction.value));
}

template <class T>
Array<detail::Average<T>> stddev(Array<T> a, const Axes& axes, Correction correction, KeepDims keep = {}) {
  return detail::Access::wrap<detail::Average<T>>(
      detail::reduce(detail::Reduction::stddev, detail::Access::take(a), axes, keep, correction.value));
}

}  // namespace sinter
