// Contractions on a CPU. An item makes one block of the results. It computes blocks of both factors into memory of its
// own, where they lie as its inner loop wants them, and stay in cache.

#include "base/containers.hpp"
#include "schedule/choose.hpp"
#include "schedule/cpu_sweep.hpp"
#include "schedule/reductions.hpp"
#include "transform/contraction.hpp"
#include "tuning.hpp"

namespace sinter::jit {

Schedule cpu_contraction(TreeBuilder& tree, const Stage& stage) {
  using statements::Call, statements::Tile;
  Builder& builder = tree.builder();
  const Contraction product(stage);
  const ProductTiles tiles(stage, tree.target());
  const DType type = product.sum->type;
  const int64_t lanes = tuning::cache_line_bytes / size_of(type);

  // Equal blocks, and enough for the cores. The order of a sum does not depend on them.
  Shape counts = stage.shape();
  const size_t batch_axes = counts.size() - 2;
  const int64_t finer = std::min<int64_t>(ceil_div(4 * tree.target().compute_units, tiles.count), 4);
  const auto equal_share = [](const Var& var, int64_t most, int64_t unit) {
    return round_up(ceil_div(var.extent(), ceil_div(var.extent(), most)), unit);
  };
  const int64_t height = equal_share(product.rows, tiles.rows / finer, 6);
  const int64_t width = equal_share(product.columns, tiles.columns, lanes);
  counts[batch_axes] = ceil_div(product.rows.extent(), height);
  counts[batch_axes + 1] = ceil_div(product.columns.extent(), width);
  const std::vector<Var> at = tree.grid(counts);
  for (size_t axis = 0; axis < batch_axes; ++axis) tree.bind(stage.domain[axis], at[axis]);
  const Tile rows = tree.tile(at[batch_axes], height, product.rows.extent());
  const Tile columns = tree.tile(at[batch_axes + 1], width, product.columns.extent());

  // An odd count of lines to a row spreads a column over the cache.
  const int64_t pitch = tiles.columns + lanes;
  const bool by_rows = product.runs_along_depth(product.left, product.rows);
  const int64_t row_step = by_rows ? tiles.depth + lanes : 1;
  const int64_t depth_step = by_rows ? 1 : round_up(tiles.rows, 2 * lanes) + lanes;
  const Memory* left =
      builder.memory({Memory::Space::item, type, by_rows ? tiles.rows * row_step : tiles.depth * depth_step});
  const Memory* right = builder.memory({Memory::Space::item, type, tiles.depth * pitch});
  const Memory* sums = builder.memory({Memory::Space::item, type, tiles.rows * pitch});

  const Axis row_axis(product.rows, rows.begin, rows.end, 1, height);
  const Axis column_axis(product.columns, columns.begin, columns.end, 1, width);
  const auto pass = [&](const Axis& outer, const Axis& inner, Stores stores) {
    ReductionLowering(builder).lower(stores);
    tree.loop(outer, [&] { sweep(tree, inner.var, inner.begin, inner.end, stores); });
  };
  const Index row = Index(product.rows) - rows.begin;
  const Index column = Index(product.columns) - columns.begin;
  const Var first = builder.var(product.depth.var.range);
  tree.loop({first, product.depth.begin, product.depth.end, tiles.depth, product.depth.span}, [&] {
    const Axis depth(product.depth.var, first, min(Index(first) + tiles.depth, product.depth.end), 1, tiles.depth);
    const Index layer = Index(depth.var) - first;
    pass(by_rows ? row_axis : depth, by_rows ? depth : row_axis,
         {{left, row * row_step + layer * depth_step, product.left, builder.truth(true)}});
    pass(depth, column_axis, {{right, layer * pitch + column, product.right, builder.truth(true)}});
    const auto literal = [](int64_t value) { return Call::Literal{static_cast<uint64_t>(value)}; };
    tree.add(Call{"multiply_blocks",
                  type,
                  static_cast<int>(lanes),
                  {Call::Pointer{left, true}, Call::Pointer{right, true}, Call::Pointer{sums, true},
                   Index(rows.end) - rows.begin, Index(columns.end) - columns.begin, depth.end - first,
                   max(product.depth.begin + 1 - first, 0), literal(row_step), literal(depth_step), literal(pitch)}});
  });
  pass(row_axis, column_axis, product.stores_with(builder, stage.stores, builder.load(sums, {row * pitch + column})));
  return tree.finish("a product, in blocks");
}

}  // namespace sinter::jit
