#include <fmt/core.h>

#include "api/term.hpp"
#include "dynamic/failure.hpp"
#include "dynamic/table.hpp"
#include "sinter/numerical.hpp"
#include "sinter/special.hpp"
#include "sinter/statistics.hpp"

namespace sinter::detail::dynamic {
namespace {

using Type = std::optional<DType>;
enum class Nans : std::uint8_t { spread, skipped };

Handle in_type(Handle array, Type type) { return type ? masked::astype(std::move(array), *type) : array; }

/// Integers wrap alike in every width, so a wider total can be narrowed afterwards.
template <Reduction reduction, Nans nans = Nans::spread>
Handle totalled(MaybeMasked x, const Axes& axes, Type type, KeepDims keep) {
  Handle terms = in_type(std::move(x.array), type);
  return in_type(nans == Nans::skipped ? reduce_numbers(reduction, masked::settled(terms), axes, keep)
                                       : masked::reduce(reduction, std::move(terms), axes, keep),
                 type);
}

template <Reduction reduction>
Handle tested(MaybeMasked x, const Axes& axes, KeepDims keep) {
  return masked::reduce(reduction, std::move(x.array), axes, keep);
}

template <Reduction reduction, Nans nans = Nans::spread>
Handle extreme(RealArray x, const Axes& axes, KeepDims keep) {
  return (nans == Nans::skipped ? reduce_numbers : reduce)(reduction, x, axes, keep, 0);
}

template <Reduction reduction, Nans nans = Nans::spread>
Handle spread(Handle x, const Axes& axes, Type type, double correction, KeepDims keep) {
  return (nans == Nans::skipped ? reduce_numbers : reduce)(reduction, in_type(std::move(x), type), axes, keep,
                                                           correction);
}

template <Reduction reduction, Running running>
Handle running_total(Handle x, const Axes& axis, Type type, bool initial) {
  return in_type(cumulate(reduction, running, in_type(std::move(x), type), axis, {initial}), type);
}

template <Reduction reduction>
Handle running(RealArray x, const Axes& axis) {
  return running_extreme(reduction, x, axis);
}

template <Nans nans>
Handle middle(RealArray x, const Axes& axes, KeepDims keep) {
  return median(x, axes, keep, nans == Nans::skipped);
}

template <int top, Nans nans = Nans::spread>
Handle level(RealArray x, TypedOperand levels, const Axes& axes, KeepDims keep) {
  if (is_complex(levels.type.type)) throw TypeError("quantile: a level cannot be complex");
  return quantile(quantile_type(type_of(x), levels.type), x, levels.settled(), top, axes, keep, nans == Nans::skipped);
}

Handle covariance_of(Handle x, std::optional<Handle> y, bool by_rows, double correction, bool is_normalised) {
  if (!y) return covariances(std::move(x), by_rows ? Variables::rows : Variables::columns, correction, is_normalised);
  std::vector<Handle> both = in_one_type({std::move(x), std::move(*y)});
  for (Handle& each : both) each = by_rows ? each : permute_dims(each, none);
  return covariances(stack_as(Stacking::vertical, both), Variables::rows, correction, is_normalised);
}

}  // namespace

Functions reduction_functions() {
  using enum Reduction;
  constexpr Nans skipped = Nans::skipped;
  return {
      {"sum(x, axis=None, dtype=None, *, keepdims=False)", "The sum over some axes, or over all.", totalled<sum>},
      {"prod(x, axis=None, dtype=None, *, keepdims=False)", "The product.", totalled<prod>},
      {"mean(x, axis=None, dtype=None, *, keepdims=False)", "The mean.", totalled<mean>},
      {"any(x, axis=None, *, keepdims=False)", "Whether any element is not zero.", tested<any>},
      {"all(x, axis=None, *, keepdims=False)", "Whether no element is zero.", tested<all>},
      {"count_nonzero(x, axis=None, *, keepdims=False)", "How many elements are not zero.",
       +[](MaybeMasked x, const Axes& axes, KeepDims keep) {
         return masked::reduce(sum, in_type(std::move(x.array), DType::boolean), axes, keep);
       }},
      {"min(x, axis=None, *, keepdims=False)", "The least element, or NaN if there is one.", extreme<min>},
      {"max(x, axis=None, *, keepdims=False)", "The largest element, or NaN if there is one.", extreme<max>},
      {"argmin(x, axis=None, *, keepdims=False)", "The place of the first least element.", extreme<argmin>},
      {"argmax(x, axis=None, *, keepdims=False)", "The place of the first largest element.", extreme<argmax>},
      {"ptp(x, axis=None, *, keepdims=False)", "The largest less the least.",
       +[](RealArray x, const Axes& axes, KeepDims keep) {
         if (type_of(x) == DType::boolean) throw TypeError("ptp: masks cannot be subtracted");
         return ptp(x.array, axes, keep);
       }},
      {"var(x, axis=None, dtype=None, *, correction|ddof=0.0, keepdims=False)",
       "The variance. It divides by the count less the correction.", spread<var>},
      {"std(x, axis=None, dtype=None, *, correction|ddof=0.0, keepdims=False)", "The root of `var`.", spread<stddev>},
      {"nansum(x, axis=None, dtype=None, *, keepdims=False)", "`sum`, passing over NaN.", totalled<sum, skipped>},
      {"nanprod(x, axis=None, dtype=None, *, keepdims=False)", "`prod`, passing over NaN.", totalled<prod, skipped>},
      {"nanmean(x, axis=None, dtype=None, *, keepdims=False)", "`mean`, passing over NaN.", totalled<mean, skipped>},
      {"nanmin(x, axis=None, *, keepdims=False)", "`min`, passing over NaN.", extreme<min, skipped>},
      {"nanmax(x, axis=None, *, keepdims=False)", "`max`, passing over NaN.", extreme<max, skipped>},
      {"nanargmin(x, axis=None, *, keepdims=False)", "`argmin`, passing over NaN.", extreme<argmin, skipped>},
      {"nanargmax(x, axis=None, *, keepdims=False)", "`argmax`, passing over NaN.", extreme<argmax, skipped>},
      {"nanvar(x, axis=None, dtype=None, *, correction|ddof=0.0, keepdims=False)", "`var`, passing over NaN.",
       spread<var, skipped>},
      {"nanstd(x, axis=None, dtype=None, *, correction|ddof=0.0, keepdims=False)", "`std`, passing over NaN.",
       spread<stddev, skipped>},
      {"median(x, axis=None, *, keepdims=False)", "The median.", middle<Nans::spread>},
      {"nanmedian(x, axis=None, *, keepdims=False)", "`median`, passing over NaN.", middle<skipped>},
      {"quantile(x, q, axis=None, *, keepdims=False)", "The values at levels from 0 to 1, interpolated linearly.",
       level<1>},
      {"percentile(x, q, axis=None, *, keepdims=False)", "`quantile`, with levels from 0 to 100.", level<100>},
      {"nanquantile(x, q, axis=None, *, keepdims=False)", "`quantile`, passing over NaN.", level<1, skipped>},
      {"nanpercentile(x, q, axis=None, *, keepdims=False)", "`percentile`, passing over NaN.", level<100, skipped>},
      {"average(x, axis=None, weights=None, *, keepdims=False)", "The mean, with weights.",
       +[](Handle x, const Axes& axes, std::optional<Handle> weights, KeepDims keep) {
         return weights ? average(std::move(x), *weights, axes, keep) : reduce(mean, std::move(x), axes, keep);
       }},
      {"cov(x, y=None, rowvar=True, bias=False, ddof=None)", "The covariance of each variable with each.",
       +[](Handle x, std::optional<Handle> y, bool by_rows, bool is_biased, std::optional<double> correction) {
         return covariance_of(std::move(x), std::move(y), by_rows, correction.value_or(is_biased ? 0 : 1), false);
       }},
      {"corrcoef(x, y=None, rowvar=True)", "The correlation of each variable with each.",
       +[](Handle x, std::optional<Handle> y, bool by_rows) {
         return covariance_of(std::move(x), std::move(y), by_rows, 1, true);
       }},
      {"logsumexp(x, axis=None, *, keepdims=False)", "`log(sum(exp(x)))`, which does not overflow.",
       +[](RealArray x, const Axes& axes, KeepDims keep) { return logsumexp(x.array, axes, keep); }},
      {"softmax(x, axis=None)", "`exp(x)`, scaled to add up to 1 over the axes.",
       +[](RealArray x, const Axes& axes) { return softmax(x.array, axes); }},
      {"cumulative_sum(x, axis=None, dtype=None, *, include_initial=False)",
       "The running sum. It needs an axis unless there is only one.", running_total<sum, Running::standard>},
      {"cumulative_prod(x, axis=None, dtype=None, *, include_initial=False)", "The running product.",
       running_total<prod, Running::standard>},
      {"cumsum(x, axis=None, dtype=None, *, include_initial=False)",
       "The running sum. With no axis, of the flat array.", running_total<sum, Running::flat>},
      {"cumprod(x, axis=None, dtype=None, *, include_initial=False)",
       "The running product. With no axis, of the flat array.", running_total<prod, Running::flat>},
      {"nancumsum(x, axis=None, dtype=None, *, include_initial=False)", "`cumsum`, passing over NaN.",
       running_total<sum, Running::flat_without_nan>},
      {"nancumprod(x, axis=None, dtype=None, *, include_initial=False)", "`cumprod`, passing over NaN.",
       running_total<prod, Running::flat_without_nan>},
      {"cumulative_max(x, axis=None)", "The largest so far.", running<max>},
      {"cumulative_min(x, axis=None)", "The least so far.", running<min>},
  };
}

}  // namespace sinter::detail::dynamic
