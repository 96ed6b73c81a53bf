#pragma once

// What one kernel computes, before a schedule lays it onto a device.

#include <memory>
#include <optional>
#include <vector>

#include "ir/expr.hpp"

namespace sinter::jit {

struct Store {
  /// Of all the stores that `raise`, only the first is made. All those that `reduce` into one element are combined.
  enum class Mode : std::uint8_t { replace, raise, add, max, add_atomically, max_atomically, reduce };

  const Memory* memory;
  Index index;
  Expr value;
  Expr guard;  // nothing is stored where this is false
  /// If any, a value that is added to the index.
  Expr offset = nullptr;
  Mode mode = Mode::replace;
  Combiner combiner = Combiner::sum;  // if it reduces

  bool reduces_columns() const { return mode == Mode::reduce && !index.is_constant(); }
};

using Stores = std::vector<Store>;

/// Stores that are made at every point of a domain.
struct Stage {
  std::vector<Var> domain;  // outermost first
  Stores stores;
  /// What later stages read, if any does.
  Expr value = nullptr;
  /// What a primitive reads at each point. Of a recurrence, the carried values and then their next values.
  Exprs operands{};
  /// If any, it is a recurrence: each point makes the stores once for each step, and may read what it has stored.
  std::optional<Var> step{};

  Shape shape() const;
  int64_t size() const { return element_count(shape()); }
  Exprs roots() const;
  void set_roots(const Exprs& roots);
};

/// One stage; or several, which read each other at bounded offsets and are a pipeline, sources first.
struct KernelIR {
  std::shared_ptr<Builder> builder;
  std::vector<Stage> stages;
  /// Of a pipeline: the axis for lanes, a bit for each axis with offsets, and one for each that wraps round.
  size_t lane_axis = 0;
  unsigned offset_axes = 0, periodic_axes = 0;
  /// Whether lanes run along the outer reductions, as for rows, and not along the domain, as for columns.
  bool along_reductions = false;
  /// The one axis of all its reductions, if a tile is to hold it.
  std::optional<Var> tiled_reduction{};
  /// Whether its work is a contraction: see transform/contraction.hpp.
  bool is_contraction = false;
  /// Whether it is large enough to be worth a text of its own, for its small extents and its alignment.
  bool is_specialised = false;

  bool is_pipeline() const { return stages.size() > 1; }
  bool is_recurrence() const { return stages[0].step.has_value(); }
  Exprs roots() const;
};

Exprs roots_of(const Stores& stores);
void set_roots(Stores& stores, const Exprs& roots);
Shape shape_of(const std::vector<Var>& vars);
std::vector<Var> vars_of(const std::vector<Axis>& axes);

/// The stores once for each replacement of `var`.
Stores substitute_each(Builder& builder, const Stores& stores, const Var& var, const std::vector<Index>& replacements);
inline Stores substitute(Builder& builder, const Stores& stores, const Var& var, const Index& replacement) {
  return substitute_each(builder, stores, var, {replacement});
}

/// The same place in each memory.
Exprs load_parts(Builder& builder, const Memories& memories, const Index& place);
Stores store_parts(Builder& builder, const Memories& memories, const Index& place, const Exprs& values);

/// Nothing more is stored where `condition` is false.
void restrict_to(Builder& builder, Stores& stores, Expr condition);

using Change = std::function<Expr(Expr old, ExprNode& copy)>;
/// Builder::rewrite for all that a stage computes.
void rewrite(Builder& builder, Stage& stage, const Change& change);

/// `first`, `first + step`, and so on.
std::vector<Index> progression(const Index& first, int64_t count, int64_t step = 1);

/// The reductions that lie within no other.
Exprs outer_reductions(const Exprs& roots);

/// Whether one of them needs the result of another.
bool feed_each_other(const Exprs& reductions);
/// The axes of the domain that a reduction also runs over, as the columns of a softmax, or that a store reduces
/// down. They come last.
std::vector<Var> row_vars(const Stage& stage);
/// Whether a buffer is both read and written, so that no store may be made twice.
bool works_in_place(const Stores& stores);

void verify(const KernelIR& ir);

}  // namespace sinter::jit
