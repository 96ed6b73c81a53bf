#include "api/shapes.hpp"

#include <fmt/core.h>

#include "base/containers.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {

void check_shape(const Shape& shape, std::string_view caller) {
  int64_t count = 1;
  for (const int64_t extent : shape) {
    if (extent < 0) throw ShapeError(fmt::format("{}: the shape {} has a negative extent", caller, to_string(shape)));
    if (__builtin_mul_overflow(count, std::max<int64_t>(extent, 1), &count) || count > max_elements) {
      throw ShapeError(fmt::format("{}: the shape {} has more than 2^56 elements", caller, to_string(shape)));
    }
  }
}

std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    int64_t& extent = result[result.size() - shorter.size() + axis];
    if (extent == 1) extent = shorter[axis];
    if (shorter[axis] != 1 && shorter[axis] != extent) return std::nullopt;
  }
  return result;
}

Shape common_shape(const Shape& a, const Shape& b, std::string_view caller) {
  const std::optional<Shape> shape = broadcast_shapes(a, b);
  if (!shape)
    throw ShapeError(fmt::format("{}: the shapes {} and {} do not broadcast", caller, to_string(a), to_string(b)));
  check_shape(*shape, caller);
  return *shape;
}

size_t resolve_axis(int64_t axis, size_t rank, std::string_view caller, const Shape& shape) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) {
    throw AxisError(fmt::format("{}: axis {} is out of range for the shape {}", caller, axis, to_string(shape)));
  }
  return static_cast<size_t>(axis < 0 ? axis + count : axis);
}

std::vector<size_t> resolve_axes(const Axes& axes, size_t rank, std::string_view caller, const Shape& shape) {
  std::vector<size_t> resolved;
  for (size_t axis = 0; axes.all() && axis < rank; ++axis) resolved.push_back(axis);
  for (const int64_t axis : axes.list()) {
    const size_t position = resolve_axis(axis, rank, caller, shape);
    if (contains(resolved, position)) {
      throw ShapeError(fmt::format("{}: the axes {} name axis {} twice", caller, to_string(axes.list()), position));
    }
    resolved.push_back(position);
  }
  return resolved;
}

std::optional<size_t> resolve_one_axis(const Axes& axis, std::string_view caller, const Shape& shape) {
  if (axis.all()) return std::nullopt;
  if (axis.list().size() != 1)
    throw ShapeError(fmt::format("{}: it takes one axis, not {}", caller, to_string(axis.list())));
  return resolve_axis(axis.list()[0], shape.size(), caller, shape);
}

}  // namespace sinter::detail
