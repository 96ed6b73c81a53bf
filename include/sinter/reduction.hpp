#pragma once

// Reductions over any axes, or over all. They are lazy and deterministic.

#include <cstdint>

#include "sinter/array.hpp"

namespace sinter {

/// NumPy's `ddof`: the variance divides by the count less this.
struct Correction {
  double value = 0;
};

#define SINTER_REDUCTION(name, Elements, Result)                                                      \
  template <detail::Elements T>                                                                       \
  Array<Result> name(Array<T> a, const Axes& axes = none, KeepDims keep = {}) {                       \
    return detail::wrap<Result>(                                                                      \
        detail::masked::reduce(detail::Reduction::name, detail::Access::take_masked(a), axes, keep)); \
  }

SINTER_REDUCTION(sum, Number, detail::Total<T>)
SINTER_REDUCTION(prod, Number, detail::Total<T>)
SINTER_REDUCTION(min, Real, T)
SINTER_REDUCTION(max, Real, T)
SINTER_REDUCTION(mean, Number, detail::Average<T>)
SINTER_REDUCTION(var, Number, detail::Spread<T>)
SINTER_REDUCTION(stddev, Number, detail::Spread<T>)
SINTER_REDUCTION(any, Number, bool)
SINTER_REDUCTION(all, Number, bool)
// The first of equal extremes, or the first NaN. Over several axes, its row-major position among them.
SINTER_REDUCTION(argmin, Real, std::int64_t)
SINTER_REDUCTION(argmax, Real, std::int64_t)

#undef SINTER_REDUCTION

template <class T>
Array<detail::Spread<T>> var(Array<T> a, const Axes& axes, Correction correction, KeepDims keep = {}) {
  return detail::wrap<detail::Spread<T>>(
      detail::reduce(detail::Reduction::var, detail::Access::take(a), axes, keep, correction.value));
}

template <class T>
Array<detail::Spread<T>> stddev(Array<T> a, const Axes& axes, Correction correction, KeepDims keep = {}) {
  return detail::wrap<detail::Spread<T>>(
      detail::reduce(detail::Reduction::stddev, detail::Access::take(a), axes, keep, correction.value));
}

}  // namespace sinter
