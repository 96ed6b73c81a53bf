#pragma once

// Reductions that pass over NaN, order statistics, covariances and histograms.

#include <cstdint>
#include <optional>

#include "sinter/assembly.hpp"
#include "sinter/creation.hpp"
#include "sinter/math.hpp"
#include "sinter/reduction.hpp"

namespace sinter {

/// The ends of a histogram's bins. The last bin includes `high`.
struct Interval {
  template <detail::Real L, detail::Real H>
  Interval(L from, H to) : low(static_cast<double>(from)), high(static_cast<double>(to)) {}

  double low, high;
};

template <class Count, class Edge>
struct Histogram {
  Array<Count> counts;
  Array<Edge> edges;
};

template <class Count, class X, class Y>
struct Histogram2d {
  Array<Count> counts;
  Array<X> x_edges;
  Array<Y> y_edges;
};

/// Whether each row of a matrix holds the observations of one variable, or each column.
enum class Variables : std::uint8_t { rows, columns };

namespace detail {

Handle reduce_numbers(Reduction reduction, Handle array, const Axes& axes, KeepDims keep, double correction = 0);
Handle median(Handle array, const Axes& axes, KeepDims keep, bool skip_nan);
/// `levels` run from 0 to `top`.
Handle quantile(DType type, Handle array, Operand levels, double top, const Axes& axes, KeepDims keep, bool skip_nan);

/// Weights may be null.
struct Binned {
  Handle counts, edges;
};
Binned histogram(Handle array, std::int64_t bins, std::optional<Interval> range, Handle weights);
std::array<Handle, 3> histogram2d(Handle x, Handle y, const Shape& bins, std::optional<Interval> x_range,
                                  std::optional<Interval> y_range, Handle weights);
Handle covariances(Handle array, Variables variables, double correction, bool is_normalised);
Handle average(Handle array, Handle weights, const Axes& axes, KeepDims keep);
Handle histogram_between(Handle array, Handle edges, Handle weights);
Handle bincount(Handle array, Handle weights, std::int64_t least_length);

Handle ptp(const Handle& array, const Axes& axes, KeepDims keep);

constexpr DType quantile_type(DType array, OperandType levels) {
  return levels.is_strong ? promote(to_quotient(array), levels.type) : to_quotient(array);
}
template <class T, class Q>
using Quantile = TypeOf<quantile_type(dtype_of<T>, operand_type<Q>)>;

}  // namespace detail

#define SINTER_SKIPPING_NAN(name, reduction, Elements, Result)                                      \
  template <detail::Elements T>                                                                     \
  Array<Result> name(Array<T> a, const Axes& axes = none, KeepDims keep = {}) {                     \
    return detail::wrap<Result>(                                                                    \
        detail::reduce_numbers(detail::Reduction::reduction, detail::Access::take(a), axes, keep)); \
  }

#define SINTER_SPREAD(name, reduction)                                                                                \
  SINTER_SKIPPING_NAN(name, reduction, Number, detail::Spread<T>)                                                     \
  template <class T>                                                                                                  \
  Array<detail::Spread<T>> name(Array<T> a, const Axes& axes, Correction correction, KeepDims keep = {}) {            \
    return detail::wrap<detail::Spread<T>>(                                                                           \
        detail::reduce_numbers(detail::Reduction::reduction, detail::Access::take(a), axes, keep, correction.value)); \
  }

SINTER_SKIPPING_NAN(nansum, sum, Number, detail::Total<T>)
SINTER_SKIPPING_NAN(nanprod, prod, Number, detail::Total<T>)
SINTER_SKIPPING_NAN(nanmin, min, Real, T)
SINTER_SKIPPING_NAN(nanmax, max, Real, T)
SINTER_SKIPPING_NAN(nanmean, mean, Number, detail::Average<T>)
// Where there is nothing but NaN, reading the result of these two is an error.
SINTER_SKIPPING_NAN(nanargmin, argmin, Real, std::int64_t)
SINTER_SKIPPING_NAN(nanargmax, argmax, Real, std::int64_t)
SINTER_SPREAD(nanvar, var)
SINTER_SPREAD(nanstd, stddev)
SINTER_SPREAD(nanstddev, stddev)

#undef SINTER_SPREAD
#undef SINTER_SKIPPING_NAN

#define SINTER_MEDIAN(name, skip_nan)                                                                       \
  template <detail::Real T>                                                                                 \
  Array<detail::Average<T>> name(Array<T> a, const Axes& axes = none, KeepDims keep = {}) {                 \
    return detail::wrap<detail::Average<T>>(detail::median(detail::Access::take(a), axes, keep, skip_nan)); \
  }

// These interpolate linearly. `levels` is a number, or an array whose axes come first in the result.
#define SINTER_QUANTILE(name, top, skip_nan)                                                              \
  template <detail::Real T, detail::ArrayOrNumber Q>                                                      \
  Array<detail::Quantile<T, Q>> name(Array<T> a, Q levels, const Axes& axes = none, KeepDims keep = {}) { \
    using Result = detail::Quantile<T, Q>;                                                                \
    return detail::wrap<Result>(detail::quantile(detail::dtype_of<Result>, detail::Access::take(a),       \
                                                 detail::to_operand(levels), top, axes, keep, skip_nan)); \
  }                                                                                                       \
  template <detail::Real T>                                                                               \
  Array<double> name(const Array<T>& a, std::initializer_list<double> levels, const Axes& axes = none,    \
                     KeepDims keep = {}) {                                                                \
    return name(a, detail::listed_beside<double>(a, levels), axes, keep);                                 \
  }

SINTER_MEDIAN(median, false)
SINTER_MEDIAN(nanmedian, true)
SINTER_QUANTILE(quantile, 1, false)
SINTER_QUANTILE(nanquantile, 1, true)
SINTER_QUANTILE(percentile, 100, false)
SINTER_QUANTILE(nanpercentile, 100, true)

#undef SINTER_MEDIAN
#undef SINTER_QUANTILE

/// The largest less the least.
template <detail::Real T>
requires(!std::is_same_v<T, bool>) Array<T> ptp(const Array<T>& a, const Axes& axes = none, KeepDims keep = {}) {
  return detail::wrap<T>(detail::ptp(detail::share(a), axes, keep));
}

template <class T>
Array<detail::Average<T>> average(Array<T> a, const Axes& axes = none, KeepDims keep = {}) {
  return mean(std::move(a), axes, keep);
}

/// The weights have the shape of `a`, or that of the axes. Where they add up to 0, reading the result is an error.
template <class T, class W>
auto average(Array<T> a, const Axes& axes, Array<W> weights, KeepDims keep = {}) {
  return detail::wrap<detail::Promoted<detail::Average<T>, W>>(
      detail::average(detail::Access::take(a), detail::Access::take(weights), axes, keep));
}

template <class T, class W>
auto average(Array<T> a, Array<W> weights) {
  return average(std::move(a), none, std::move(weights));
}

/// Of each variable with each. One variable gives a number.
template <class T>
Array<detail::Average<T>> cov(Array<T> a, Variables variables = Variables::rows, Correction correction = {1}) {
  return detail::wrap<detail::Average<T>>(
      detail::covariances(detail::Access::take(a), variables, correction.value, false));
}

template <class T>
Array<detail::Average<T>> corrcoef(Array<T> a, Variables variables = Variables::rows) {
  return detail::wrap<detail::Average<T>>(detail::covariances(detail::Access::take(a), variables, 1, true));
}

/// Of the rows of both.
template <class T, class U>
auto cov(Array<T> a, Array<U> b) {
  return cov(vstack({astype<detail::Promoted<T, U>>(std::move(a)), astype<detail::Promoted<T, U>>(std::move(b))}));
}

template <class T, class U>
auto corrcoef(Array<T> a, Array<U> b) {
  return corrcoef(vstack({astype<detail::Promoted<T, U>>(std::move(a)), astype<detail::Promoted<T, U>>(std::move(b))}));
}

/// Counts in bins of equal width. With no range it waits for the least and the largest element.
template <detail::Real T, std::integral I = int>
Histogram<std::int64_t, detail::Average<T>> histogram(Array<T> a, I bins = 10, std::optional<Interval> range = {}) {
  const detail::Binned binned = detail::histogram(detail::Access::take(a), detail::to_int64(bins), range, nullptr);
  return {detail::wrap<std::int64_t>(binned.counts), detail::wrap<detail::Average<T>>(binned.edges)};
}

/// Sums of weights, which have the shape of `a`.
template <detail::Real T, std::integral I, class W>
Histogram<W, detail::Average<T>> histogram(Array<T> a, I bins, std::optional<Interval> range, Array<W> weights) {
  const detail::Binned binned =
      detail::histogram(detail::Access::take(a), detail::to_int64(bins), range, detail::Access::take(weights));
  return {detail::wrap<W>(binned.counts), detail::wrap<detail::Average<T>>(binned.edges)};
}

/// Counts between edges, which must not decrease.
template <detail::Real T, detail::Real E>
Histogram<std::int64_t, E> histogram(Array<T> a, const Array<E>& edges) {
  return {detail::wrap<std::int64_t>(detail::histogram_between(detail::Access::take(a), detail::share(edges), nullptr)),
          edges};
}

template <detail::Real T, std::size_t count>
requires(count > 1) auto histogram(const Array<T>& a,
                                   const double (&edges)[count]) {  // NOLINT(modernize-avoid-c-arrays): braces
  return histogram(a, detail::listed_beside<double>(a, edges));
}

template <detail::Real T, detail::Real E, class W>
Histogram<W, E> histogram(Array<T> a, const Array<E>& edges, Array<W> weights) {
  return {detail::wrap<W>(
              detail::histogram_between(detail::Access::take(a), detail::share(edges), detail::Access::take(weights))),
          edges};
}

/// Of points, with a row for each bin of `x`. `bins` is one count, or one for each. With no range it waits, as above.
template <detail::Real X, detail::Real Y>
auto histogram2d(Array<X> x, Array<Y> y, const Shape& bins = 10, std::optional<Interval> x_range = {},
                 std::optional<Interval> y_range = {}) {
  const auto [counts, across, down] =
      detail::histogram2d(detail::Access::take(x), detail::Access::take(y), bins, x_range, y_range, nullptr);
  return Histogram2d<std::int64_t, detail::Average<X>, detail::Average<Y>>{detail::wrap<std::int64_t>(counts),
                                                                           detail::wrap<detail::Average<X>>(across),
                                                                           detail::wrap<detail::Average<Y>>(down)};
}

template <detail::Real X, detail::Real Y, class W>
auto histogram2d(Array<X> x, Array<Y> y, const Shape& bins, std::optional<Interval> x_range,
                 std::optional<Interval> y_range, Array<W> weights) {
  const auto [sums, across, down] = detail::histogram2d(detail::Access::take(x), detail::Access::take(y), bins, x_range,
                                                        y_range, detail::Access::take(weights));
  return Histogram2d<W, detail::Average<X>, detail::Average<Y>>{
      detail::wrap<W>(sums), detail::wrap<detail::Average<X>>(across), detail::wrap<detail::Average<Y>>(down)};
}

/// How often each number from 0 up stands in a vector. It waits for the largest, unless the type's range fits
/// `minlength`.
template <std::integral T>
Array<std::int64_t> bincount(Array<T> a, std::int64_t minlength = 0) {
  return detail::wrap<std::int64_t>(detail::bincount(detail::Access::take(a), nullptr, minlength));
}

template <std::integral T, detail::Real W>
Array<double> bincount(Array<T> a, Array<W> weights, std::int64_t minlength = 0) {
  return detail::wrap<double>(detail::bincount(detail::Access::take(a), detail::Access::take(weights), minlength));
}

}  // namespace sinter
