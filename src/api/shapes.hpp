#pragma once

// Checks the shapes and axes that callers give. `caller` names the function in errors.

#include <optional>
#include <string_view>
#include <vector>

#include "base/types.hpp"

namespace sinter::detail {

/// Throws ShapeError for a negative extent, or more elements than can be counted.
void check_shape(const Shape& shape, std::string_view caller);

/// NumPy's broadcasting, or nothing.
std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b);
/// Throws ShapeError where that gives nothing.
Shape common_shape(const Shape& a, const Shape& b, std::string_view caller);

/// The position of an axis that may count from the end.
size_t resolve_axis(int64_t axis, size_t rank, std::string_view caller, const Shape& shape);
std::vector<size_t> resolve_axes(const Axes& axes, size_t rank, std::string_view caller, const Shape& shape);
/// For a function that takes one axis, or `none`.
std::optional<size_t> resolve_one_axis(const Axes& axis, std::string_view caller, const Shape& shape);

}  // namespace sinter::detail
