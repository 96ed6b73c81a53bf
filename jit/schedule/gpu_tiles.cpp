// Transposed reads on a GPU. A tile turns round in local memory, so all global accesses run along rows. Each of its
// elements is then stored, or its columns are reduced.

#include "base/containers.hpp"
#include "schedule/choose.hpp"
#include "schedule/reductions.hpp"
#include "tuning.hpp"

namespace sinter::jit {

Schedule gpu_tiles(TreeBuilder& tree, Stage stage, const Transposition& transposition) {
  Builder& builder = tree.builder();
  const Var& x = transposition.across;
  const Var& y = transposition.down;
  const int64_t side = transposition.side;
  const int64_t pitch = side + 1;  // puts a column's elements in different banks
  const int64_t group =
      std::min({std::max(8 * side, tuning::gpu_group), side * side, tree.target().power_of_two_group()});
  const Exprs reductions = outer_reductions(stage.roots());

  Shape counts;
  for (const Var& var : stage.domain) counts.push_back(ceil_div(var.extent(), var == x || var == y ? side : 1));
  const std::vector<Var> tile_at = tree.grid(counts);
  const Index left = Index(tile_at.back()) * side;
  Axis rows = reductions.empty() ? Axis(y) : reductions[0]->axes[0];
  for (size_t axis = 0; axis + 1 < counts.size(); ++axis) {
    if (stage.domain[axis] == y) {
      rows.begin = Index(tile_at[axis]) * side;
    } else {
      tree.let(stage.domain[axis], tile_at[axis]);
    }
  }
  const Var id = tree.items(group);
  const Index across = mod(id, side);
  const std::vector<Index> lines = progression(div(id, side), side * side / group, group / side);

  // Places within the tile take the place of x and y.
  const Var u = builder.var(side);
  const Var v = builder.var(side);
  const auto into_tile = [&](const Stores& stores) {
    return substitute(builder, substitute(builder, stores, x, left + u), y, rows.begin + v);
  };
  Stores fills;
  rewrite(builder, stage, [&](Expr old, ExprNode& copy) {
    if (!contains(transposition.loads, old)) return builder.make(std::move(copy));
    const Memory* tile = builder.memory({Memory::Space::group, old->type, side * pitch});
    fills.push_back({tile, Index(u) * pitch + v, old, builder.truth(true)});
    return builder.load(tile, {fills.back().index});
  });
  fills = substitute_each(builder, substitute(builder, into_tile(fills), v, across), u, lines);

  // An item has one column, and some lines of it.
  Expr row_exists = builder.less(rows.begin + v, rows.end);
  ReductionLowering lowering(builder);
  stage.set_roots(replace_reductions(builder, stage.roots(), [&](Expr /*old*/, const ExprNode& reduction) {
    const Combiner combiner = reduction.combiner();
    const Tuple element =
        identity_unless(builder, combiner, row_exists, builder.substitute(reduction.operands, y, rows.begin + v));
    const Tuple own = combine_all(builder, combiner, builder.substitute_each(element, v, lines));
    return lowering.across(combiner, id, own, side);
  }));
  Stores stores = into_tile(stage.stores);
  restrict_to(builder, stores, builder.less(left + u, x.extent()));
  restrict_to(builder, stores, reductions.empty() ? row_exists : builder.less(id, side));
  stores = substitute(builder, stores, u, across);
  if (reductions.empty()) stores = substitute_each(builder, stores, v, lines);

  // All global loads come before the barrier, so that they are in flight together.
  Exprs early = roots_of(fills);
  for (Expr load : find_all<forms::Load>(roots_of(stores))) {
    if (load->memory()->space == Memory::Space::global) early.push_back(load);
  }
  tree.compute(early);
  tree.write(fills);
  tree.barrier();
  tree.write(stores);
  return tree.finish((reductions.empty() ? "transposed in tiles of " : "reduced in tiles of ") + std::to_string(side));
}

}  // namespace sinter::jit
