#pragma once

// One step of a loop, as a tape of its own.

#include <optional>
#include <vector>

#include "loops/pattern.hpp"

namespace sinter::jit {

struct Step {
  /// The first nodes are the loop's inputs: its state, and then what else it reads.
  Tape tape;
  /// For each state array, the node of its next value.
  std::vector<NodeId> next;
  /// The inputs that hold a row of scalars for each step. The last element is not zero if all the rows are equal.
  std::vector<NodeId> tables;
  /// Starts move with it.
  Var counter;
};

/// A step, and what it stands for in the whole tape.
struct FoundStep {
  struct State {
    /// Without a first value, it is only read after the loop.
    std::optional<NodeId> first;
    NodeId last;
  };
  struct Table {
    std::vector<NodeId> scalars;
    size_t columns;
  };

  Step step;
  /// The step's inputs, in this order.
  std::vector<State> state;
  std::vector<NodeId> invariants;
  std::vector<Table> tables;
};

/// Nothing, if the loop makes a value that it takes for an invariant, or if one of an early step is read after it.
std::optional<FoundStep> extract_step(const Operations& operations, const Pattern& pattern, const Repetition& loop);

}  // namespace sinter::jit
