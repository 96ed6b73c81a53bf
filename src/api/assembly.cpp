#include "sinter/assembly.hpp"

#include <fmt/core.h>

#include "api/term.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

/// With axes of extent 1 before its own, up to `rank`.
Term with_rank(const Term& array, size_t rank) {
  Shape shape = array.shape();
  while (shape.size() < rank) shape = Shape{1} + shape;
  return array.reshaped(shape);
}

}  // namespace

Handle stack_as(Stacking how, std::span<Handle> arrays) {
  for (Handle& array : arrays) {
    const Term each = with_rank(array, how == Stacking::vertical ? 2 : 1);
    array = how == Stacking::columns && each.rank() == 1 ? each.extended(1) : each;
  }
  const bool has_columns = !arrays.empty() && shape_of(arrays[0]).size() > 1;
  return concat(arrays, how != Stacking::vertical && has_columns ? 1 : 0);
}

std::vector<Handle> split_at(const Handle& array, std::span<const int64_t> places, int64_t axis) {
  const size_t along = resolve_axis(axis, shape_of(array).size(), "split", shape_of(array));
  std::vector<Handle> parts;
  int64_t start = 0;
  for (const int64_t place : places)
    parts.push_back(Term(array).along(along, slice(std::exchange(start, place), place)));
  parts.push_back(Term(array).along(along, slice(start, none)));
  return parts;
}

std::vector<Handle> split_evenly(const Handle& array, int64_t count, int64_t axis, bool must_divide) {
  constexpr int64_t max_parts = 1 << 24;
  const int64_t length = shape_of(array)[resolve_axis(axis, shape_of(array).size(), "split", shape_of(array))];
  if (count < 1 || count > max_parts)
    throw ShapeError(fmt::format("split: the count of parts is {}, and must lie in [1, 2^24]", count));
  if (must_divide && length % count != 0)
    throw ShapeError(fmt::format("split: {} elements do not make {} equal parts; use array_split", length, count));
  std::vector<int64_t> places;
  for (int64_t part = 1; part < count; ++part)
    places.push_back(part * (length / count) + std::min(part, length % count));
  return split_at(array, places, axis);
}

Handle diagonal(Handle array, int64_t offset, int64_t first_axis, int64_t second_axis) {
  const Shape whole = array->op.shape;
  const std::vector<size_t> pair = resolve_axes({first_axis, second_axis}, whole.size(), "diagonal", whole);
  offset = std::clamp(offset, -whole[pair[0]], whole[pair[1]]);
  std::vector<AxisRule> rules(whole.size());
  Shape shape;
  for (size_t axis = 0; axis < whole.size(); ++axis) {
    if (axis == pair[0] || axis == pair[1]) continue;
    rules[axis].axis = static_cast<int>(shape.size());
    shape.push_back(whole[axis]);
  }
  rules[pair[0]] = {.start = std::max<int64_t>(-offset, 0), .axis = static_cast<int>(shape.size())};
  rules[pair[1]] = {.start = std::max<int64_t>(offset, 0), .axis = static_cast<int>(shape.size())};
  shape.push_back(std::min(whole[pair[0]] - rules[pair[0]].start, whole[pair[1]] - rules[pair[1]].start));
  return view(std::move(array), shape, std::move(rules));
}

Handle diag(Handle array, int64_t offset) {
  const Term values = std::move(array);
  if (values.rank() == 2) return diagonal(values, offset, 0, 1);
  if (values.rank() != 1 || offset < -max_elements || offset > max_elements) {
    throw ShapeError(
        fmt::format("diag: the shape {} must be that of a vector or a matrix, and the offset {} fit an array",
                    to_string(values.shape()), offset));
  }
  const int64_t side = values.size() + std::abs(offset);
  check_shape({side, side}, "diag");
  const Term rest = values.filled({std::abs(offset)}, 0);
  const Term by_column = offset > 0 ? joined({rest, values}, 0) : joined({values, rest}, 0);
  const Term places = values.range(side);
  return choose(places - places.extended(1) == offset, by_column, 0);
}

Handle kron(Handle a, Handle b) {
  const size_t rank = std::max(shape_of(a).size(), shape_of(b).size());
  const Term left = with_rank(std::move(a), rank);
  const Term right = with_rank(std::move(b), rank);
  Shape outer, inner, shape;
  for (size_t axis = 0; axis < rank; ++axis) {
    outer = outer + Shape{left.shape()[axis], 1};
    inner = inner + Shape{1, right.shape()[axis]};
    check_shape({left.shape()[axis], right.shape()[axis]}, "kron");
    shape.push_back(left.shape()[axis] * right.shape()[axis]);
  }
  return (left.reshaped(outer) * right.reshaped(inner)).reshaped(shape);
}

Handle indices(DType type, const Shape& shape) {
  check_shape(Shape{shape.size()} + shape, "indices");
  std::vector<Handle> grids;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const Term along = positions(runtime::current_context(), {shape[axis]});
    grids.push_back(along.as(type).extended(shape.size() - 1 - axis).broadcast(shape));
  }
  return grids.empty() ? full(type, {0}, 0) : stack(grids, 0);
}

}  // namespace sinter::detail
