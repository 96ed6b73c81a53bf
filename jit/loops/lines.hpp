#pragma once

// Ways to divide a loop's state into lines. An axis of a state array either runs across the lines, or is short and
// lies within each: in an ensemble of shape (n, 3), line `i` is the three elements of row `i`.

#include <vector>

#include "loops/step.hpp"

namespace sinter::jit {

struct Lines {
  Shape shape;
  /// For each state array, the coordinates of a line's elements; in the part that a step writes, if it has `writes`.
  std::vector<std::vector<Coordinates>> elements;
};

/// The updates that make a state array's next value from its last, in order, if the part that any writes moves with the
/// steps. Such an array stays in memory.
std::vector<NodeId> moving_writes(const Step& step, size_t state);

/// The finest first. They are guesses from the shapes, which only lowering can confirm.
std::vector<Lines> ways_into_lines(const Step& step);

}  // namespace sinter::jit
