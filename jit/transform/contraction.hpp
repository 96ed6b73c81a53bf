#pragma once

// A contraction is a sum of products, of which one factor is the same along the result's rows and the other down its
// columns. A tile of each factor then serves many results.

#include <optional>

#include "base/target.hpp"
#include "ir/kernel_ir.hpp"

namespace sinter::jit {

/// Whether products of these sizes repay tiles.
bool suits_tiles(DType type, int64_t batches, int64_t rows, int64_t columns, int64_t depth);

/// The pass `arrange_contraction`: gives the rows, the columns and the sum one axis each, with the rows and the columns
/// last in the domain. If the kernel turns out to be no contraction, it is marked so.
///
///   for i0 < 8, i1 < 64, i2 < 9:                    for i4 < 72, i1 < 64:
///     e0 = load %0 [450*i0 + 50*i2 + i3]     =>       e0 = load %0 [50*i4 + i3]
///     e1 = load %1 [64*i3 + i1]                       e1 = load %1 [64*i3 + i1]
void arrange_contraction(KernelIR& ir, const Target& target);

/// The parts of one that is arranged.
struct Contraction {
  explicit Contraction(const Stage& stage);

  /// Whether a factor's loads run along the depth, and not along its side.
  bool runs_along_depth(Expr factor, const Var& side) const;
  /// The stage's stores, with `value` for the sum and with their other reductions lowered.
  Stores stores_with(Builder& builder, const Stores& stores, Expr value) const;

  Var rows, columns;
  Expr sum;
  Axis depth;
  Expr left, right;
};

/// A group's share of the results and the depth that it takes at once; and on a GPU, an item's share.
struct ProductTiles {
  ProductTiles(const Stage& stage, const Target& target);

  int64_t items() const { return rows / item_rows * (columns / item_columns); }

  int64_t rows, columns, depth;
  int64_t item_rows, item_columns;
  int64_t count;
  bool fits;
};

/// How much of the depth one group should take, so that there are enough groups.
int64_t depth_per_group(const Stage& stage, const Target& target);

}  // namespace sinter::jit
