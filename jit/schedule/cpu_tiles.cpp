// Transposed reads on a CPU. An item turns a tile round into an array that stays in cache, and then sweeps its rows or
// reduces its columns.

#include "base/containers.hpp"
#include "schedule/choose.hpp"
#include "schedule/cpu_sweep.hpp"
#include "tuning.hpp"

namespace sinter::jit {

using statements::Call;

Schedule cpu_tiles(TreeBuilder& tree, Stage stage, const Transposition& transposition) {
  Builder& builder = tree.builder();
  const Var& x = transposition.across;
  const Var& y = transposition.down;
  const int64_t side = transposition.side;
  const Exprs reductions = outer_reductions(stage.roots());
  const SweepOptions options{reductions.empty() && should_bypass_caches(stage.stores, tree.target()) &&
                             rows_suit_bypass(stage.stores, x)};
  // Stores past the caches must fill whole lines, so each row's part of a tile moves left to where a line starts.
  const int64_t line = tuning::cpu_lanes;
  const Index shift = options.past_caches ? mod(stage.stores[0].index.substitute(x, 0), line) : Index(0);
  const int64_t margin = shift == 0 ? 0 : line;
  const int64_t pitch = side + 3 * line;  // so that a column does not fall into one set of the cache

  Shape counts;
  for (const Var& var : stage.domain)
    counts.push_back(ceil_div(var.extent() + (var == x ? margin : 0), var == x || var == y ? side : 1));
  const std::vector<Var> tile_at = tree.grid(counts);
  const Index corner = tree.let(Index(tile_at.back()) * side, {0, x.extent() + margin});
  const Index left = max(corner - margin, 0);
  const Index right = min(corner + side, x.extent());
  Axis rows = reductions.empty() ? Axis(y) : reductions[0]->axes[0];
  for (size_t axis = 0; axis + 1 < counts.size(); ++axis) {
    if (stage.domain[axis] == y) {
      const Var top = tree.let(Index(tile_at[axis]) * side, {0, y.extent()});
      rows = {y, top, min(Index(top) + side, y.extent()), 1, side};
    } else {
      tree.let(stage.domain[axis], tile_at[axis]);
    }
  }

  rewrite(builder, stage, [&](Expr old, ExprNode& copy) {
    if (!contains(transposition.loads, old)) return builder.make(std::move(copy));
    const Memory* tile = builder.memory({Memory::Space::item, old->type, side * pitch});
    const Index& index = old->indices[0];
    tree.add(Call{"transpose_block",
                  old->type,
                  8,
                  {Call::Pointer{old->memory(), false, index.substitute(x, left).substitute(y, rows.begin)},
                   Call::Size{index.stride(x)}, Call::Pointer{tile, true}, Call::Literal{static_cast<uint64_t>(pitch)},
                   right - left, rows.end - rows.begin}});
    return builder.load(tile, {(Index(y) - rows.begin) * pitch + x - left});
  });
  if (!reductions.empty()) {
    reduce_columns(tree, stage, left, right);
    return tree.finish("reduced in tiles of " + std::to_string(side));
  }
  tree.loop(rows, [&] {
    sweep(tree, x, max(corner - shift, 0), min(corner + side - shift, x.extent()), stage.stores, options);
  });
  return tree.finish("transposed in tiles of " + std::to_string(side));
}

}  // namespace sinter::jit
