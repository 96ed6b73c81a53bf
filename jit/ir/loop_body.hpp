#pragma once

// One step of a loop for one of its lines, as kernel IR. No line reads another's state, so each can take all the steps
// by itself. A line's part of a state array is either a few elements, which stay in registers, or a run of memory that
// the steps write in place.

#include <memory>
#include <vector>

#include "ir/kernel_ir.hpp"

namespace sinter::jit {

struct LoopBody {
  struct Element {
    /// Each is a constant or one of `line`.
    Coordinates at;
    size_t variable;
  };

  /// These variables are no builder's, so that a kernel's own can take their places one by one.
  static Var counter(int64_t steps) { return {-2, {0, steps - 1}}; }
  static Var line_var(size_t axis, int64_t extent) { return {-3 - static_cast<int>(axis), {0, extent - 1}}; }
  static Var reduction_var(size_t number, int64_t extent) { return line_var(max_rank + number, extent); }

  std::shared_ptr<Builder> builder;
  Var step;
  std::vector<Var> line{};
  /// The axes of its long reductions, which only independent steps may have.
  std::vector<Var> reduced{};

  /// The registers, with their values before the first step and after each.
  Exprs variables{}, firsts{}, next{};
  /// For each state array, a line's elements. None if it stays in memory.
  std::vector<std::vector<Element>> elements{};
  /// To those in memory, in order. A memory's buffer is a place among the loop's inputs.
  Stores stores{};
  /// If not null, the loop may end with a step that changes nothing, provided that this is true.
  Expr steps_are_equal = nullptr;

  /// No step reads or writes what another writes, so that the steps are one more axis.
  bool steps_are_independent = false;

  /// The reads of inputs that may be computed inline, as stages whose numbers are those places.
  Exprs reads{};
  /// The other inputs, but for the state.
  std::vector<size_t> gathered{};

  bool is_recurrence() const { return !stores.empty(); }
  bool is_in_memory(size_t state) const { return elements[state].empty(); }
  Exprs roots() const;

  /// The index in a kernel that has these coordinates of the line, and its `own` variables for the step and the reduced
  /// axes.
  Index placed(const Index& index, const std::vector<Var>& own, const Coordinates& at) const;
};

}  // namespace sinter::jit
