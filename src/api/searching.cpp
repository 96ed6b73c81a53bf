#include "api/searching.hpp"

#include <fmt/core.h>

#include "api/complex.hpp"
#include "api/primitives.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

/// The order of `sort`.
Term comes_before(const Term& a, const Term& b) {
  if (!is_inexact(a.type())) return a < b;
  if (!is_complex(a.type())) return !(a >= b) && !is_nan(a);
  const auto keys = [](const Term& z) {
    const Term real = part_of(z, 0);
    const Term imag = part_of(z, 1);
    return std::array{is_nan(real), is_nan(imag), real, imag};
  };
  const std::array<Term, 4> left = keys(a);
  const std::array<Term, 4> right = keys(b);
  Term before = comes_before(left[3], right[3]);
  for (size_t key = 3; key-- > 0;)
    before = comes_before(left[key], right[key]) || (before && !comes_before(right[key], left[key]));
  return before;
}

void check_not_mask(const Term& indices, std::string_view caller) {
  if (indices.type() == DType::boolean)
    throw IndexError(fmt::format("{}: the indices are a mask; use a(mask)", caller));
}

}  // namespace

void check_is_vector(const Term& array, std::string_view caller, std::string_view what) {
  if (array.rank() != 1)
    throw ShapeError(
        fmt::format("{}: {} must have one axis, not the shape {}", caller, what, to_string(array.shape())));
}

// A binary search in which every value takes the same steps, so that the compiler rolls them into one loop.
Term rank_among(const Term& sorted, const Term& values, Side side) {
  const auto passes = [&](const Term& place) {
    const Term element = gather(sorted, 0, place);
    return side == Side::left ? comes_before(element, values) : !comes_before(values, element);
  };
  Term first = sorted.range(sorted.size()).filled(values.shape(), 0);
  if (sorted.size() == 0) return first;
  for (int64_t left = sorted.size(); left > 1; left -= left / 2) {
    const Term middle = first + left / 2;
    first = choose(passes(middle), middle, first);
  }
  return first + passes(first);
}

// A number is not weak here, as NumPy makes an array of it. Its neighbour in the array's type needs no wider one.
Neighbour neighbour_of(const Scalar& number, const Term& array) {
  const auto node = [&](Bits bits) { return scalar_node(array.context(), part_of(array.type()), bits); };
  const Nearest real = nearest(number, part_of(array.type()));
  if (!is_complex(array.type()))
    return {node(real.bits), real.side != 0 ? real.side : number.imaginary > 0 ? -1 : number.imaginary != 0 ? 1 : 0};
  // Where the real parts differ, the imaginary ones must not count.
  const Nearest imag = nearest(real.side == 0 ? number.imaginary : -real.side * infinity, part_of(array.type()));
  return {make_pair(node(real.bits), node(imag.bits)), real.side != 0 ? real.side : imag.side};
}

Handle searchsorted(DType type, Handle sorted, Operand values, Side side) {
  check_is_vector(sorted, "searchsorted", "the sorted array");
  const Term table = std::move(sorted);
  if (values.array) return rank_among(table.as(type), cast(std::move(values.array), type), side).as(DType::i64);
  const Neighbour near = neighbour_of(values.scalar, table);
  return rank_among(table, near.value, near.side == 0 ? side : near.side < 0 ? Side::right : Side::left).as(DType::i64);
}

std::vector<Handle> unravel_index(Handle positions, const Shape& shape) {
  check_not_mask(positions, "unravel_index");
  check_shape(shape, "unravel_index");
  const Term flat = checked_places(std::move(positions), {element_count(shape)}, 0).as(DType::i64);
  std::vector<Handle> coordinates;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    coordinates.push_back(floor_divide(flat, element_count(axes_between(shape, axis + 1))) % shape[axis]);
  return coordinates;
}

Handle digitize(Handle values, Handle edges, bool includes_right) {
  check_is_vector(edges, "digitize", "the edges");
  const DType type = working_type_on(edges->context, promote(values->op.type, edges->op.type));
  const Term x = cast(std::move(values), type);
  const Term given = cast(std::move(edges), type);
  if (given.size() == 0) return filled(x.context(), DType::i64, x.shape(), 0);
  const Term falls = given.along(0, -1) < given.along(0, 0);
  const Term rising = choose(falls, Term(flip(given, 0)), given);
  const Term rank = rank_among(rising, x, includes_right ? Side::left : Side::right);
  return with_check(copy_of(choose(falls, given.size() - rank, rank).as(DType::i64)),
                    rising.along(0, slice(1, none)) < rising.along(0, slice(none, -1)),
                    [](Bits /*value*/) { throw Error("digitize: the edges must rise throughout, or fall"); });
}

Handle extreme_at(Reduction reduction, Handle array, Handle indices, Operand values) {
  const char* caller = reduction == Reduction::max ? "maximum_at" : "minimum_at";
  check_not_mask(indices, caller);
  const Term base = std::move(array);
  resolve_axis(0, base.rank(), caller, base.shape());
  const Term places = checked_places(std::move(indices), base.shape(), 0);
  const Shape rest = axes_between(base.shape(), 1);
  const Term given = as_type(values, base.type(), base.context(), caller);
  if (broadcast_shapes(given.shape(), places.shape() + rest) != places.shape() + rest) {
    throw ShapeError(fmt::format("{}: values of shape {} do not broadcast to {}", caller, to_string(given.shape()),
                                 to_string(places.shape() + rest)));
  }
  // Now, so that a bad index leaves the variable as it was.
  if (Handle(places)->symbol == 0) lazy::raise_failed_check(places);
  const Term lines = given.broadcast(places.shape() + rest).reshaped({1, places.size(), element_count(rest)});
  return scatter_extremes(reduction, base, places.flat(), lines);
}

Handle take(Handle array, Handle indices, const Axes& axis) {
  check_not_mask(indices, "take");
  const std::optional<size_t> along = resolve_one_axis(axis, "take", array->op.shape);
  const Term source = along ? Term(std::move(array)) : Term(std::move(array)).flat();
  return gather(source, along.value_or(0), checked_places(std::move(indices), source.shape(), along.value_or(0)));
}

Handle take_along_axis(Handle array, Handle indices, int64_t axis) {
  check_not_mask(indices, "take_along_axis");
  const Shape& shape = array->op.shape;
  const size_t along = resolve_axis(axis, shape.size(), "take_along_axis", shape);
  if (indices->op.shape.size() != shape.size()) {
    throw ShapeError(fmt::format("take_along_axis: the shapes {} and {} differ in rank", to_string(shape),
                                 to_string(indices->op.shape)));
  }
  return gather_along(array, along, checked_places(std::move(indices), shape, along));
}

std::vector<Handle> nonzero(Handle array) {
  const Shape shape = array->op.shape;
  if (shape.empty()) throw ShapeError("nonzero: the shape () has no axes to give coordinates on");
  Term rest = Compactor(std::move(array)).places();
  std::vector<Handle> coordinates(shape.size());
  for (size_t axis = shape.size(); axis-- > 1;) {
    coordinates[axis] = (rest % shape[axis]).as(DType::i64);
    rest = floor_divide(rest, shape[axis]);
  }
  coordinates[0] = rest.as(DType::i64);
  return coordinates;
}

Handle repeat_each(Handle array, Handle counts, const Axes& axis) {
  const std::optional<size_t> named = resolve_one_axis(axis, "repeat", array->op.shape);
  const Term source = named ? Term(std::move(array)) : Term(std::move(array)).flat();
  const Shape line{source.shape()[named.value_or(0)]};
  if (broadcast_shapes(counts->op.shape, line) != line) {
    throw ShapeError(fmt::format("repeat: counts of shape {} do not suit an axis of {} elements",
                                 to_string(counts->op.shape), line[0]));
  }
  if (line[0] == 0) return source;
  const Term each = Term(std::move(counts)).as(DType::i64).broadcast(line);
  const Term ends = scan(Combiner::sum, each, 0);
  const Term outside = (each < 0 || ends < 0 || ends > max_elements).reduced(Reduction::any, 0, keepdims);
  const int64_t total = choose(outside, -1, ends.along(0, -1)).read<int64_t>()[0];
  if (total < 0) throw ShapeError("repeat: a count is negative, or the counts add up to more than 2^56");
  return gather(source, named.value_or(0), rank_among(ends, ends.range(total).as(DType::i64), Side::right));
}

}  // namespace sinter::detail
