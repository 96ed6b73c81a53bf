#pragma once

// Where to cut work that is too long for one kernel, or too long to stay pending.

#include <vector>

#include "ir/tape.hpp"

namespace sinter::jit {

struct Cut {
  /// To compute first, so that the rest of the work is shorter. None if it cannot be cut.
  std::vector<NodeId> nodes;
  /// If the work is mostly one loop, its count of steps.
  size_t steps = 0;
};

/// The cut lies where the fewest bytes cross it. In a loop it lies after a power of two of steps, so that pieces
/// repeat and share their kernels, whatever the count of steps.
Cut choose_cut(const Tape& tape, const std::vector<bool>& available, const std::vector<NodeId>& wanted);

/// About half of `wanted`, which shares no operation with the rest. None if they all hang together.
std::vector<NodeId> independent_half(const Tape& tape, const std::vector<bool>& available,
                                     const std::vector<NodeId>& wanted);

/// For each node, whether computing `wanted` reads it.
std::vector<bool> needed_for(const Tape& tape, const std::vector<bool>& available, const std::vector<NodeId>& wanted);

}  // namespace sinter::jit
