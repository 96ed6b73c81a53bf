#pragma once

// How a node reads its inputs.

#include <optional>
#include <vector>

#include "fuse/placement.hpp"

namespace sinter::jit {

/// The coordinates of every element of `shape`, given variables for its axes of more than one element.
Coordinates spread(const std::vector<Var>& domain, const Shape& shape);
/// The reverse: only the coordinates of those axes.
Coordinates squeeze(const Coordinates& at, const Shape& shape);
/// The coordinates in an input that broadcasts.
Coordinates broadcast(const Coordinates& at, const Shape& input);

Shape reduced_extents(const Tape& tape, NodeId reduction);
bool reduces_innermost_axes(const Tape& tape, NodeId reduction);
/// The extent of the axis that a gather reads along.
int64_t gathered_extent(const Tape& tape, NodeId gather);

Shape part_shape(const Op& update);
/// Whether it is an update whose box is whole along all axes but the first.
bool writes_planes(const Op& op);
/// The coordinates in the whole array of an element of the part.
Coordinates in_whole(const TapeNode& update, const Coordinates& in_part);

/// How `use` of a node reads one of the node's inputs.
Use read_of_input(const Tape& tape, NodeId id, const Use& use, size_t input);

/// Where a use is pinned, turns constant coordinates near the pins into offsets, which a sliding window can serve.
void follow_pins(Use& use, const LoopNest& nest, const Shape& shape);

/// How far a coordinate lies from a variable.
struct Offset {
  /// The usual distance, and all that a clamp can make of it.
  int64_t usual;
  Range range;
  /// If not 0, the coordinate wraps round at this extent.
  int64_t period;

  bool fixed() const { return range.low == range.high; }
};

/// Nothing, unless the distance is the same everywhere but for clamps.
std::optional<Offset> offset_from(const Index& coordinate, const Var& var);

bool reads_own_element(const Use& use, const LoopNest& nest, const Shape& shape);

}  // namespace sinter::jit
