// Reductions that pass over NaN, order statistics, weighted means and covariances.

#include "sinter/statistics.hpp"

#include <fmt/core.h>

#include <cmath>

#include "api/complex.hpp"
#include "api/primitives.hpp"
#include "sinter/error.hpp"
#include "sinter/linear_algebra.hpp"
#include "sinter/math.hpp"

namespace sinter::detail {
namespace {

Term variance_of_numbers(const Term& values, const Axes& axes, KeepDims keep, double correction) {
  const Term gaps = choose(is_nan(values), 0, values - Term(reduce_numbers(Reduction::mean, values, axes, keepdims)));
  const Term across = real(gaps);
  const Term up = imag(gaps);
  const Term squares = is_complex(gaps.type()) ? across * across + up * up : across * across;
  const Term freedom = (!is_nan(values)).reduced(Reduction::sum, axes, keep).as(squares.type()) - correction;
  return choose(freedom > 0, squares.reduced(Reduction::sum, axes, keep) / freedom, NAN);
}

/// The rows that an order statistic is taken of, sorted.
class Ranked {
 public:
  Ranked(const Term& array, const Axes& axes, std::string_view caller, DType type, bool skip_nan)
      : rows_(sorted(as_rows(array, axes, caller))),
        type_(working_type_on(array.context(), type)),
        skips_nan_(skip_nan && is_inexact(array.type())) {
    if (length() == 0) rows_ = rows_.as(type_).filled(axes_between(rows_.shape(), 0, last()) + Shape{1}, NAN);
  }

  /// The place of each row's largest element.
  Term top() const {
    if (!skips_nan_) return rows_.range(0).filled({}, length() - 1);
    return maximum((!is_nan(rows_)).reduced(Reduction::sum, -1, keepdims).as(DType::i32) - 1, 0);
  }

  /// `places` broadcast against the rows, and may have more axes before them.
  Term at(const Term& places) const {
    const size_t rank = std::max(places.rank(), rows_.rank());
    const auto widened = [&](const Term& term) {
      return term.reshaped(Shape(std::vector<int>(rank - term.rank(), 1)) + term.shape());
    };
    return gather_along(widened(rows_), rank - 1, widened(places)).as(type_);
  }

  /// NaN sorts last, and spoils its whole row unless it is skipped.
  Term unless_nan(const Term& result) const {
    if (skips_nan_ || !is_inexact(rows_.type())) return result;
    return choose(is_nan(rows_.along(last(), slice(-1, none))), NAN, result);
  }

  size_t rank() const { return rows_.rank(); }

 private:
  size_t last() const { return rows_.rank() - 1; }
  int64_t length() const { return rows_.shape()[last()]; }

  Term rows_;
  DType type_;
  bool skips_nan_;
};

}  // namespace

Handle reduce_numbers(Reduction reduction, Handle array, const Axes& axes, KeepDims keep, double correction) {
  const DType type = array->op.type;
  if (!is_inexact(type)) return reduce(reduction, std::move(array), axes, keep, correction);
  if (type == DType::f16) {
    const Term result = reduce_numbers(reduction, cast(std::move(array), DType::f32), axes, keep, correction);
    return result.type() == DType::f32 ? result.as(type) : result;
  }
  const Term values = std::move(array);
  const Term missing = is_nan(values);
  const auto with = [&](double stand_in, Reduction how) {
    return choose(missing, stand_in, values).reduced(how, axes, keep);
  };
  const auto all_missing = [&] { return missing.reduced(Reduction::all, axes, keep); };
  switch (reduction) {
    case Reduction::sum: return with(0, reduction);
    case Reduction::prod: return with(1, reduction);
    case Reduction::mean: return with(0, Reduction::sum) / (!missing).reduced(Reduction::sum, axes, keep).as(type);
    case Reduction::var: return variance_of_numbers(values, axes, keep, correction);
    case Reduction::stddev: return sqrt(variance_of_numbers(values, axes, keep, correction));
    case Reduction::min: return choose(all_missing(), NAN, with(infinity, reduction));
    case Reduction::max: return choose(all_missing(), NAN, with(-infinity, reduction));
    default: {
      const bool least = reduction == Reduction::argmin;
      Term place = with(least ? infinity : -infinity, reduction);
      return with_check(map(Opcode::positive, std::move(place)), all_missing(), [least](Bits /*value*/) {
        throw Error(fmt::format("{}: a slice has nothing but NaN", least ? "nanargmin" : "nanargmax"));
      });
    }
  }
}

Handle median(Handle array, const Axes& axes, KeepDims keep, bool skip_nan) {
  const DType type = to_quotient(array->op.type);
  const Ranked ranked(array, axes, "median", type, skip_nan);
  const Term top = ranked.top();
  const Term low = ranked.at(floor_divide(top, 2));
  const Term middle = choose(top % 2 == 0, low, (low + ranked.at(floor_divide(top + 1, 2))) * 0.5);
  return ranked.unless_nan(middle).reshaped(reduced_shape(shape_of(array), axes, keep)).as(type);
}

Handle quantile(DType type, Handle array, Operand levels, double top, const Axes& axes, KeepDims keep, bool skip_nan) {
  const std::string caller = top == 1 ? "quantile" : "percentile";
  const auto fail = [=](Bits /*value*/) { throw Error(fmt::format("{}: a level lies outside [0, {}]", caller, top)); };
  const bool is_number = !levels.array;
  if (is_number && !(to_real(levels.scalar) >= 0 && to_real(levels.scalar) <= top)) fail(0);
  const Ranked ranked(array, axes, caller, type, skip_nan);
  const Term given = as_type(levels, working_type_on(array->context, DType::f64), array->context, caller);
  Term fractions = given / top;
  if (!is_number) fractions = with_check(std::move(fractions), !(given >= 0 && given <= top), fail);

  const Term position = fractions.extended(ranked.rank()) * ranked.top().as(given.type());
  const Term below = floor(position).as(DType::i32);
  const Term low = ranked.at(below);
  const Term high = ranked.at(minimum(below + 1, ranked.top()));
  const Term share = (position - floor(position)).as(low.type());
  // From the nearer end, as NumPy does, so that each end is exact.
  const Term value = choose(share >= 0.5, high - (high - low) * (1 - share), low + (high - low) * share);
  return ranked.unless_nan(value).reshaped(given.shape() + reduced_shape(shape_of(array), axes, keep)).as(type);
}

Handle average(Handle array, Handle weights, const Axes& axes, KeepDims keep) {
  const DType type = promote(to_quotient(array->op.type), weights->op.type);
  const DType working = working_type_on(array->context, type);
  const Term values = cast(std::move(array), working);
  Term each = cast(std::move(weights), working);
  if (each.shape() != values.shape()) {
    const std::vector<size_t> named = resolve_axes(axes, values.rank(), "average", values.shape());
    Shape wanted, rising;
    for (const size_t axis : named) {
      rising.push_back(std::ssize(wanted));
      wanted.push_back(values.shape()[axis]);
    }
    if (each.shape() != wanted) {
      throw ShapeError(fmt::format("average: weights of shape {} suit neither the shape {} nor its axes {}",
                                   to_string(each.shape()), to_string(values.shape()), to_string(Shape(named))));
    }
    each = moveaxis(each.extended(values.rank() - named.size()), rising, named);
  }
  const Term total = each.reduced(Reduction::sum, axes, keep);
  return with_check(copy_of(((values * each).reduced(Reduction::sum, axes, keep) / total).as(type)), total == 0,
                    [](Bits /*value*/) { throw Error("average: the weights add up to 0"); });
}

Handle covariances(Handle array, Variables variables, double correction, bool is_normalised) {
  const DType type = to_quotient(array->op.type);
  Term rows = Term(array).as(working_type_on(array->context, type));
  if (rows.rank() > 2)
    throw ShapeError(fmt::format("{}: the shape {} has more than two axes", is_normalised ? "corrcoef" : "cov",
                                 to_string(rows.shape())));
  rows = rows.rank() < 2 ? rows.reshaped({1, rows.size()}) : variables == Variables::rows ? rows : rows.transposed();
  rows = rows - rows.reduced(Reduction::mean, 1, keepdims);
  Term all = Term(matmul(rows, rows.adjoint())) / std::max(static_cast<double>(rows.extent(-1)) - correction, 0.0);
  if (is_normalised) {
    const Term deviations = sqrt(Term(real(diagonal(all, 0, 0, 1))));
    const auto scaled = [&](const Term& part) {
      return minimum(maximum(part / deviations.extended(1) / deviations, -1), 1);
    };
    all = is_complex(type) ? Term(make_pair(scaled(real(all)), scaled(imag(all)))) : scaled(all);
  }
  return (all.size() == 1 ? all.reshaped({}) : all).as(type);
}

}  // namespace sinter::detail
