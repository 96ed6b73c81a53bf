// Transposed reads on a GPU. A tile turns round in local memory, so all global accesses run along rows.

#include <map>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/schedule.hpp"

namespace sinter::jit {

Launch gpu_tiles(Evaluator& evaluator, Stage stage, const Transposition& transposition) {
  Builder& builder = evaluator.builder();
  const Var x = stage.domain.back();
  const Var& y = transposition.along;
  int64_t bytes = 0;
  for (Expr load : transposition.loads) bytes += size_of(load->type);
  const bool roomy = bytes <= 4 && std::min(x.extent(), y.extent()) >= 128 && text_size(stage.roots()) <= 100;
  const int64_t side = roomy ? 64 : bytes <= 24 ? 32 : 16;
  const int64_t group = roomy && evaluator.target().max_group_size >= 512 ? 512 : 256;
  const int64_t pitch = side + 1;  // puts a column's elements in different banks

  Shape tiles;
  for (const Var& var : stage.domain)
    tiles.push_back(var == x || var == y ? ceil_div(var.extent(), side) : var.extent());
  const Coordinates tile_at = unflatten(evaluator.input(group_id(group), {0, element_count(tiles) - 1}), tiles);
  std::map<int, Index> corner;
  for (size_t axis = 0; axis < tiles.size(); ++axis) {
    const Var& var = stage.domain[axis];
    if (var == x || var == y) {
      corner[var.id] = tile_at[axis] * side;
    } else {
      evaluator.bind(var, tile_at[axis]);
    }
  }
  const Var id = evaluator.local_id(group);
  const Index across = mod(id, side);
  const std::vector<Index> lines = progression(div(id, side), side * side / group, group / side);

  // Places within the tile take the place of x and y.
  const Var u = builder.var(side);
  const Var v = builder.var(side);
  const auto into_tile = [&](Stores stores) {
    stores = substitute(builder, stores, x, corner[x.id] + u);
    return substitute(builder, stores, y, corner[y.id] + v);
  };
  Stores fills;
  rewrite(builder, stage, [&](Expr old, ExprNode& copy) {
    if (!contains(transposition.loads, old)) return builder.make(std::move(copy));
    const Memory* tile = builder.memory({Memory::Space::group, old->type, side * pitch});
    fills.push_back({tile, Index(u) * pitch + v, old, builder.truth(true)});
    return builder.load(tile, {fills.back().index});
  });
  fills = substitute_each(builder, substitute(builder, into_tile(fills), v, across), u, lines);

  Stores stores = into_tile(stage.stores);
  restrict_to(builder, stores,
              builder.both(builder.less(corner[x.id] + u, x.extent()), builder.less(corner[y.id] + v, y.extent())));
  stores = substitute_each(builder, substitute(builder, stores, u, across), v, lines);

  // All global loads come before the barrier, so that they are in flight together.
  Exprs early = roots_of(fills);
  for (Expr load : find_all<forms::Load>(roots_of(stores))) {
    if (load->memory()->space == Memory::Space::global) early.push_back(load);
  }
  evaluator.hoist(early);
  evaluator.store(fills);
  evaluator.writer().barrier();
  evaluator.store(stores);
  return {"transposed in tiles of " + std::to_string(side), element_count(tiles), group};
}

}  // namespace sinter::jit
