#include "sinter/numerical.hpp"

#include <fmt/core.h>

#include "api/term.hpp"
#include "dynamic/failure.hpp"
#include "dynamic/table.hpp"
#include "sinter/searching.hpp"
#include "sinter/statistics.hpp"

namespace sinter::detail::dynamic {

template <>
inline constexpr std::string_view choices<Overlap> = "full same valid";

template <>
struct Convert<Interval> {
  static constexpr Kind kind = Kind::anything;
  static Interval from(const Argument& argument) {
    List ends = as<List>(argument);
    if (ends.size() != 2) argument.refuse("a pair of numbers");
    return {as<double>(argument.with(ends[0])), as<double>(argument.with(ends[1]))};
  }
};

namespace {

using Arrays = std::vector<Handle>;

Handle differences(const Handle& x, int64_t order, int64_t axis, std::optional<Handle> before,
                   std::optional<Handle> after) {
  if (order == 0 || (!before && !after)) return diff(x, order, axis);
  Shape end = shape_of(x);
  const size_t along = resolve_axis(axis, end.size(), "diff", end);
  end[along] = 1;
  Arrays parts;
  for (const std::optional<Handle>& part : {before, std::optional(x), after}) {
    if (part) parts.push_back(shape_of(*part).empty() ? broadcast_to(*part, end) : *part);
  }
  return diff(joined(in_one_type(std::move(parts)), along), order, axis);
}

Value slopes(const Handle& x, Argument given, const Axes& axes) {
  const std::vector<size_t> named = resolve_axes(axes, shape_of(x).size(), "gradient", shape_of(x));
  List spacings = as<List>(given);
  if (spacings.size() <= 1) spacings = List(named.size(), spacings.empty() ? Value(1.0) : spacings[0]);
  if (spacings.size() != named.size())
    throw TypeError(fmt::format("gradient: there are {} spacings for {} axes", spacings.size(), named.size()));
  Arrays all;
  for (size_t i = 0; i < named.size(); ++i) all.push_back(gradient(x, as<Operand>(given.with(spacings[i])), named[i]));
  return all.size() == 1 ? Value(all[0]) : all;
}

Handle area(Handle y, std::optional<TypedOperand> x, TypedOperand step, int64_t axis) {
  const TypedOperand& spacing = x ? *x : step;
  const DType type = trapezoid_type(type_of(y), spacing.type);
  return trapezoid(type, std::move(y), spacing.settled(), axis);
}

/// A window that is a sum of cosines, with these weights in hundredths.
template <int... weights>
Handle window(int64_t count) {
  if (count <= 1) return full(DType::f64, {std::max<int64_t>(count, 0)}, 1);
  const Term turns = linspace(DType::f64, -1, 1, count, true);
  Term sum = turns.filled({}, 0);
  double harmonic = 0;
  for (const int weight : {weights...}) sum = sum + weight / 100.0 * cospi(turns * harmonic++);
  return sum;
}

Handle unwrapped(RealArray x, int64_t axis, double period) {
  const Term phases = Term(x).as(to_quotient(type_of(x)));
  const Term jumps = diff(phases, 1, axis);
  // A jump of just half a period stays.
  const Term periods = copysign(Term(map(Opcode::ceil, abs(jumps) / period - 0.5)), jumps);
  return size_of(x) == 0
             ? phases
             : phases - period * Term(cumulate(Reduction::sum, Running::standard, periods, axis, include_initial));
}

Term widths_of(const Handle& edges) { return diff(cast(edges, to_quotient(type_of(edges))), 1, 0); }

Term density_of(const Term& counts, const Term& sizes) {
  const Term shares = counts.as(promote(to_quotient(counts.type()), sizes.type()));
  return shares / sizes / shares.reduced(Reduction::sum);
}

Arrays binned(RealArray x, Argument bins, std::optional<Interval> range, bool is_density,
              std::optional<Handle> weights) {
  Binned result;
  if (bins.value.get<Literal>()) {
    result = histogram(x.array, as<int64_t>(bins), range, weights.value_or(nullptr));
  } else {
    result.edges = as<RealArray>(bins);
    result.counts = histogram_between(x, result.edges, weights.value_or(nullptr));
  }
  return {is_density ? Handle(density_of(result.counts, widths_of(result.edges))) : result.counts, result.edges};
}

Arrays binned_points(RealArray x, RealArray y, const Shape& bins, Argument ranges, bool is_density,
                     std::optional<Handle> weights) {
  List both = ranges.value.is_none() ? List(2) : as<List>(ranges);
  if (both.size() != 2) ranges.refuse("a pair of numbers for x, and one for y");
  const auto range = [&](size_t which) { return as<std::optional<Interval>>(ranges.with(both[which])); };
  const auto [counts, across, down] =
      histogram2d(x.array, y.array, bins, range(0), range(1), weights.value_or(nullptr));
  return {is_density ? Handle(density_of(counts, widths_of(across).extended(1) * widths_of(down))) : counts, across,
          down};
}

}  // namespace

Functions numerical_functions() {
  return {
      {"diff(x, n=1, axis=-1, prepend=None, append=None)", "Each element less the one before it, `n` times over.",
       differences},
      {"gradient(x, *spacings, axis=None)",
       "Central differences along each axis, and one-sided ones at its ends. A spacing is a number, or the "
       "coordinates.",
       slopes},
      {"trapezoid(y, x=None, dx=1.0, axis=-1)", "The integral by the trapezoidal rule.", area},
      {"interp(x, xp, fp, left=None, right=None)", "The line through the points (`xp`, `fp`), at `x`.",
       +[](RealArray x, RealArray xs, Handle ys, std::optional<Literal> left, std::optional<Literal> right) {
         return interp(x, xs, std::move(ys), left ? &left->value : nullptr, right ? &right->value : nullptr);
       }},
      {"unwrap(p, *, axis=-1, period=6.283185307179586)",
       "With whole periods taken from each jump of over half of one.", unwrapped},
      {"hanning(M, *, device=None)", "Hann's window.", window<50, 50>},
      {"hamming(M, *, device=None)", "Hamming's window.", window<54, 46>},
      {"blackman(M, *, device=None)", "Blackman's window.", window<42, 50, 8>},
      {"convolve(a, v, mode='full')", "The convolution of two vectors. The mode is full, same or valid.", convolve},
      {"correlate(a, v, mode='valid')", "`a` against the conjugate of `v`, at each shift.", correlate},
      {"polyval(p, x)", "The polynomial with these coefficients, that of the highest power first.", polyval},
      {"polyfit(x, y, deg)", "The coefficients that fit best by least squares. It waits.", polyfit},
      {"histogram(x, bins=10, range=None, density=False, weights=None) -> counts edges",
       "Counts in so many equal bins, or between edges. With neither edges nor a range, it waits.", binned},
      {"histogram2d(x, y, bins=10, range=None, density=False, weights=None) -> counts x_edges y_edges",
       "Counts of points in equal bins. With no range it waits.", binned_points},
      {"bincount(x, weights=None, minlength=0)", "How often each number from 0 up stands in a vector. It may wait.",
       +[](WholeArray x, std::optional<RealArray> weights, int64_t least) {
         return bincount(x, weights ? weights->array : nullptr, least);
       }},
      {"digitize(x, bins, right=False)", "Each value's bin: 0 before the first edge.",
       +[](RealArray x, RealArray edges, bool right) { return digitize(x.array, edges.array, right); }},
  };
}

}  // namespace sinter::detail::dynamic
