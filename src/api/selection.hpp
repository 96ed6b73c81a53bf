#pragma once

// What a list of subscripts selects: first a box, and then, if any subscript is an array, elements of that.

#include <span>
#include <vector>

#include "api/record.hpp"

namespace sinter::detail {

struct Selection {
  Selection(const Shape& whole, std::span<const Subscript> subscripts);

  /// Indices or a mask, and the axes of the box that it stands for.
  struct Pick {
    Handle array;
    size_t axis, span;
    size_t axis_in_whole;

    bool is_mask() const { return array->op.type == DType::boolean; }
  };

  /// The box of `array`.
  Handle read(Handle array) const& { return view(std::move(array), shape, rules); }
  Handle read(Handle array) && { return view(std::move(array), shape, std::move(rules)); }
  /// `array` with its box replaced by `value`, which is a number or broadcasts to it.
  Handle write(Handle array, Handle value) const;

  /// The box's shape, and for each axis of the whole array the coordinates that it takes.
  Shape shape;
  std::vector<AxisRule> rules;
  std::vector<Pick> picks;
  /// Whether a slice lies between picks or integers. The picks' axes then come first in the result.
  bool picks_are_apart = false;
};

/// Throws ShapeError unless a value can be written to a part.
void check_broadcasts_into(const Shape& value, const Shape& part);

}  // namespace sinter::detail
