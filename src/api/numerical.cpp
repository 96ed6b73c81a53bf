#include "sinter/numerical.hpp"

#include <fmt/core.h>

#include <cmath>

#include "api/complex.hpp"
#include "api/fourier.hpp"
#include "api/linear_algebra.hpp"
#include "api/primitives.hpp"
#include "api/searching.hpp"
#include "sinter/closeness.hpp"
#include "sinter/error.hpp"
#include "sinter/linalg.hpp"

namespace sinter::detail {
namespace {

/// With fewer, the direct sums take less than three transforms and the passes between them.
constexpr int64_t min_transformed_taps = 1024;

size_t only_axis(const Axes& axis, const Shape& shape, std::string_view caller) {
  if (axis.all() && shape.size() != 1)
    throw ShapeError(fmt::format("{}: name one axis of the shape {}", caller, to_string(shape)));
  return resolve_one_axis(axis, caller, shape).value_or(0);
}

/// NumPy's formula for uneven steps, which is exact for a parabola.
Term uneven_slopes(const Term& f, const Term& steps, size_t axis) {
  const Term before = steps.along(0, slice(none, -1));
  const Term after = steps.along(0, slice(1, none));
  const auto weighted = [&](const Term& weight, const slice& part) {
    return weight.as(part_of(f.type())).extended(f.rank() - 1 - axis) * f.along(axis, part);
  };
  return weighted(-after / (before * (before + after)), slice(none, -2)) +
         weighted((after - before) / (before * after), slice(1, -1)) +
         weighted(before / (after * (before + after)), slice(2, none));
}

Term interpolate(const Term& x, const Term& xs, const Term& ys, const Term& left, const Term& right) {
  const Term piece = rank_among(xs, x, Side::right) - 1;
  const auto at = [&](const Term& table, int offset) { return gather(table, 0, piece + offset); };
  const Term slope = (at(ys, 1) - at(ys, 0)) / (at(xs, 1) - at(xs, 0));
  // Beside an infinity, one end of the piece may give a number where the other gives NaN.
  Term y = slope * (x - at(xs, 0)) + at(ys, 0);
  y = choose(is_nan(y), slope * (x - at(xs, 1)) + at(ys, 1), y);
  y = choose((is_nan(y) && at(ys, 0) == at(ys, 1)) || x == at(xs, 0), at(ys, 0), y);
  y = choose(x < xs.along(0, 0), left, choose(x > xs.along(0, -1), right, y));
  return xs.size() == 1 ? y : choose(is_nan(x), x, y);
}

}  // namespace

Handle cumulate(Reduction reduction, Running running, Handle array, const Axes& axis, IncludeInitial initial) {
  const bool adds = reduction == Reduction::sum;
  const char* caller = running == Running::standard ? (adds ? "cumulative_sum" : "cumulative_prod")
                       : adds                       ? "cumsum"
                                                    : "cumprod";
  Term terms = std::move(array);
  if (terms.rank() == 0 || (axis.all() && running != Running::standard)) terms = terms.flat();
  const size_t along = only_axis(axis, terms.shape(), caller);
  const int neutral = adds ? 0 : 1;
  if (running == Running::flat_without_nan && is_inexact(terms.type())) terms = choose(is_nan(terms), neutral, terms);
  const Term totals = scan(adds ? Combiner::sum : Combiner::prod, terms.as(to_accumulator(terms.type())), along);
  Shape one = totals.shape();
  one[along] = 1;
  return initial.value ? joined({totals.filled(one, neutral), totals}, along) : totals;
}

Handle running_extreme(Reduction reduction, Handle array, const Axes& axis) {
  const bool largest = reduction == Reduction::max;
  Term terms = std::move(array);
  if (terms.rank() == 0) terms = terms.flat();
  return scan(largest ? Combiner::max : Combiner::min, terms,
              only_axis(axis, terms.shape(), largest ? "cumulative_max" : "cumulative_min"));
}

Handle trapezoid(DType type, Handle heights, Operand spacing, int64_t axis) {
  const DType working = working_type_on(heights->context, type);
  const Term y = cast(std::move(heights), working);
  const size_t along = resolve_axis(axis, y.rank(), "trapezoid", y.shape());
  Term steps = as_type(spacing, working, y.context(), "trapezoid");
  if (steps.rank() > 0) {
    if (steps.rank() == 1) steps = steps.extended(y.rank() - 1 - along);
    const int64_t from_end = static_cast<int64_t>(along) - std::ssize(y.shape());
    if (std::ssize(steps.shape()) < -from_end || steps.extent(static_cast<int>(from_end)) != y.shape()[along] ||
        broadcast_shapes(steps.shape(), y.shape()) != y.shape()) {
      throw ShapeError(fmt::format("trapezoid: coordinates of shape {} do not suit axis {} of the shape {}",
                                   to_string(steps.shape()), along, to_string(y.shape())));
    }
    steps = diff(steps, 1, from_end);
  }
  return (steps * (y.along(along, slice(1, none)) + y.along(along, slice(none, -1))) / 2)
      .reduced(Reduction::sum, along)
      .as(type);
}

Handle polyval(Handle coefficients, Handle x) {
  const DType type = promote(coefficients->op.type, x->op.type);
  const Term terms = cast(std::move(coefficients), type);
  const Term at = cast(std::move(x), type);
  resolve_axis(0, terms.rank(), "polyval", terms.shape());
  if (terms.shape()[0] > 1 << 24)
    throw ShapeError(fmt::format("polyval: there are {} coefficients, and the limit is 2^24", terms.shape()[0]));
  Term value = at.filled(at.shape(), 0);
  for (int64_t power = 0; power < terms.shape()[0]; ++power) value = value * at + terms.along(0, power);
  return value;
}

Handle vander(Handle x, int64_t count) {
  constexpr int64_t max_columns = 1 << 12;
  check_is_vector(x, "vander", "x");
  if (count < 0 || count > max_columns)
    throw ShapeError(fmt::format("vander: the count of columns is {}, and must lie in [0, {}]", count, max_columns));
  const Term column = Term(std::move(x)).extended(1);
  std::vector<Handle> powers{column.filled({column.size(), std::min<int64_t>(count, 1)}, 1)};
  while (std::ssize(powers) < count) powers.insert(powers.begin(), Term(powers[0]) * column);
  return joined(std::move(powers), 1);
}

Handle polyfit(Handle x, Handle y, int64_t degree) {
  constexpr int64_t max_degree = 1000;
  check_is_vector(x, "polyfit", "x");
  if (size_of(x) == 0 || shape_of(y).empty() || shape_of(y).size() > 2 || shape_of(y)[0] != size_of(x)) {
    throw ShapeError(fmt::format(
        "polyfit: y of shape {} does not give one value or one row for each of {} points, or there are none",
        to_string(shape_of(y)), size_of(x)));
  }
  if (degree < 0 || degree > max_degree)
    throw Error(fmt::format("polyfit: the degree {} lies outside [0, {}]", degree, max_degree));
  const DType type = promote(promote(x->op.type, y->op.type), DType::f64);
  const Term columns = vander(Term(x).as(working_type_on(x->context, promote(x->op.type, DType::f64))), degree + 1);
  // Columns of one length make the problem far better conditioned.
  Term lengths = matrices::vector_norm(columns, 0, 2, {});
  lengths = choose(lengths == 0, 1, lengths);
  const Term fitted =
      matrices::lstsq(columns / lengths, Term(y).as(working_type_on(y->context, type)), std::nullopt)[0];
  return (fitted / lengths.extended(fitted.rank() - 1)).as(type);
}

Handle round_to(Handle array, int decimals) {
  const Term x = std::move(array);
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  return decimals < 0 ? Term(map(Opcode::round, x / scale)) * scale : Term(map(Opcode::round, x * scale)) / scale;
}

Handle diff(Handle array, int64_t order, int64_t axis) {
  if (order < 0) throw Error(fmt::format("diff: the order {} is negative", order));
  if (order == 0) return array;
  Term values = std::move(array);
  const size_t along = resolve_axis(axis, values.rank(), "diff", values.shape());
  if (order >= values.shape()[along]) return values.along(along, slice(0));
  for (; order > 0; --order) {
    const Term earlier = values.along(along, slice(none, -1));
    const Term later = values.along(along, slice(1, none));
    values = values.type() == DType::boolean ? later != earlier : later - earlier;
  }
  return values;
}

Handle gradient(Handle array, Operand spacing, const Axes& axis) {
  const DType type = to_quotient(array->op.type);
  const Term f = Term(array).as(type == DType::f64 ? working_type_on(array->context, type) : type);
  const size_t along = only_axis(axis, f.shape(), "gradient");
  const int64_t length = f.shape()[along];
  if (length < 2)
    throw ShapeError(
        fmt::format("gradient: axis {} of the shape {} has fewer than two elements", along, to_string(f.shape())));
  const auto rise = [&](const slice& to, const slice& from) { return f.along(along, to) - f.along(along, from); };
  const Term first = rise(slice(1, 2), slice(0, 1));
  const Term last = rise(slice(-1, none), slice(-2, -1));
  if (!spacing.array || shape_of(spacing.array).empty()) {
    const Term step = as_type(spacing, f.type(), f.context(), "gradient");
    return joined({first / step, rise(slice(2, none), slice(none, -2)) / (2 * step), last / step}, along).as(type);
  }
  if (shape_of(spacing.array) != Shape{length}) {
    throw ShapeError(fmt::format("gradient: coordinates of shape {} do not suit axis {} of the shape {}",
                                 to_string(shape_of(spacing.array)), along, to_string(f.shape())));
  }
  const Term steps = diff(cast(spacing.array, working_type_on(f.context(), to_quotient(spacing.array->op.type))), 1, 0);
  const auto step = [&](int which) { return steps.along(0, which).as(f.type()); };
  return joined({first / step(0), uneven_slopes(f, steps, along), last / step(-1)}, along).as(type);
}

Handle interp(Handle x, Handle xs, Handle ys, const Scalar* left, const Scalar* right) {
  check_is_vector(xs, "interp", "the points");
  if (shape_of(xs) != shape_of(ys) || size_of(xs) == 0) {
    throw ShapeError(fmt::format("interp: the points have the shapes {} and {}, which must be equal and not empty",
                                 to_string(shape_of(xs)), to_string(shape_of(ys))));
  }
  const DType working = working_type_on(x->context, DType::f64);
  const auto of_part = [&](Handle (*part)(Handle)) {
    const Term values = Term(part(ys)).as(working);
    const auto end = [&](const Scalar* given, int place) {
      if (given == nullptr) return values.along(0, place);
      return Term(
          part(number_node(x->context, is_complex(ys->op.type) ? to_complex(working) : working, *given, "interp")));
    };
    return interpolate(cast(x, working), cast(xs, working), values, end(left, 0), end(right, -1)).as(DType::f64);
  };
  return is_complex(ys->op.type) ? make_pair(of_part(real), of_part(imag)) : Handle(of_part(real));
}

Handle convolve(Handle a, Handle b, Overlap overlap) {
  if (shape_of(a).size() > 1 || shape_of(b).size() > 1 || size_of(a) == 0 || size_of(b) == 0) {
    throw ShapeError(fmt::format("convolve: the shapes {} and {} must be those of vectors, and not empty",
                                 to_string(shape_of(a)), to_string(shape_of(b))));
  }
  if (size_of(a) < size_of(b)) std::swap(a, b);
  const DType type = promote(a->op.type, b->op.type);
  const Term signal = Term(std::move(a)).flat().as(product_type(type));
  const Term taps = flip(Term(std::move(b)).flat().as(product_type(type)), 0);
  const int64_t reach = taps.size() - 1;
  const PadWidth width = overlap == Overlap::full   ? PadWidth(reach, reach)
                         : overlap == Overlap::same ? PadWidth(reach - reach / 2, reach / 2)
                                                    : PadWidth(0, 0);
  if (is_inexact(type) && taps.size() >= min_transformed_taps && runtime::has_fft()) {
    const Term all = convolve_by_transforms(signal, flip(taps, 0));
    return all.along(0, slice(reach - width.before, all.size() - (reach - width.after))).as(type);
  }
  const auto windows = [&](const Term& line) {
    return Term(sliding_window_view(pad(line, {&width, 1}, Border::constant, 0), {taps.size()}, none));
  };
  Term products = windows(signal) * taps;
  // The padding is no data, so an infinite tap must not make NaN of it.
  if (is_inexact(type))
    products = choose(windows(filled(signal.context(), DType::boolean, signal.shape(), 1)), products, 0);
  return sum_of_products(products, -1).as(type);
}

Handle isclose(DType type, Operand a, Operand b, double relative, double absolute, bool equal_nan) {
  runtime::Context& context = context_of(std::array{a, b});
  const DType working = is_inexact(type) ? type : working_type_on(context, DType::f64);
  const Term x = as_type(a, working, context, "isclose");
  const Term y = as_type(b, working, context, "isclose");
  common_shape(x.shape(), y.shape(), "isclose");
  const Term close = (abs(x - y) <= absolute + relative * abs(y) && isfinite(y)) || x == y;
  return equal_nan ? close || (is_nan(x) && is_nan(y)) : close;
}

}  // namespace sinter::detail
