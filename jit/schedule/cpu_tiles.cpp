// Transposed reads on a CPU. An item turns a tile round into an array that stays in cache, and then sweeps its rows.

#include <fmt/core.h>

#include <map>

#include "base/containers.hpp"
#include "schedule/cpu_sweep.hpp"
#include "schedule/schedule.hpp"

namespace sinter::jit {

Launch cpu_tiles(Evaluator& evaluator, Stage stage, const Transposition& transposition) {
  Builder& builder = evaluator.builder();
  IndexWriter& indices = evaluator.indices();
  const Var x = stage.domain.back();
  const Var& y = transposition.along;
  int64_t bytes = 0;
  for (Expr load : transposition.loads) bytes += size_of(load->type);
  const int64_t side = bytes <= 4 ? 256 : 128;
  const SweepOptions options{should_bypass_caches(stage.stores, evaluator.target()) &&
                             rows_suit_bypass(stage.stores, x)};
  // Stores past the caches must fill whole lines, so each row's part of a tile moves left to where a line starts.
  constexpr int64_t line = 16;
  const Index skew = options.past_caches ? mod(stage.stores[0].index.substitute(x, 0), line) : Index(0);
  const int64_t margin = skew == 0 ? 0 : line;
  const int64_t pitch = side + 3 * line;  // so that a column does not fall into one set of the cache

  Shape tiles;
  for (const Var& var : stage.domain) {
    tiles.push_back(var == x   ? ceil_div(x.extent() + margin, side)
                    : var == y ? ceil_div(y.extent(), side)
                               : var.extent());
  }
  const Coordinates tile_at = unflatten(evaluator.input("get_global_id(0)", {0, element_count(tiles) - 1}), tiles);
  std::map<int, std::pair<Index, Index>> bounds;
  for (size_t axis = 0; axis < tiles.size(); ++axis) {
    const Var& var = stage.domain[axis];
    if (var == x || var == y) {
      const Var start =
          evaluator.input(fmt::format("{} * {}", indices.offset(tile_at[axis]).text, side), {0, var.extent() + margin});
      bounds[var.id] = {start, min(Index(start) + side, var.extent())};
    } else {
      evaluator.bind(var, tile_at[axis]);
    }
  }
  const Index& corner = bounds[x.id].first;
  const Index left = max(corner - margin, 0);
  const Index& right = bounds[x.id].second;
  const Index& top = bounds[y.id].first;
  const Index& bottom = bounds[y.id].second;

  rewrite(builder, stage, [&](Expr old, ExprNode& copy) {
    if (!contains(transposition.loads, old)) return builder.make(std::move(copy));
    const Memory* tile = builder.memory({Memory::Space::item, old->type, side * pitch});
    const Index& index = old->indices[0];
    Writer& writer = evaluator.writer();
    const DType stored = old->type == DType::boolean                               ? DType::u8
                         : old->type == DType::f64 && !evaluator.target().has_fp64 ? DType::u64
                                                                                   : old->type;
    const std::string from = indices.offset(index.substitute(x, left).substitute(y, top)).text;
    const std::string rows = indices.bound(right - left).text;
    const std::string columns = indices.bound(bottom - top).text;
    writer.line(fmt::format("{}({} + {}, {}, {}, {}, {}, {});", writer.helpers().call("transpose_block", {stored, 8}),
                            writer.pointer(old->memory()), from, indices.stride(index.stride(x)).text,
                            writer.pointer(tile), pitch, rows, columns));
    return builder.load(tile, {(Index(y) - top) * pitch + x - left});
  });
  evaluator.loop({y, top, bottom, 1, side}, [&] {
    sweep(evaluator, x, max(corner - skew, 0), min(corner + side - skew, x.extent()), stage.stores, options);
  });
  if (options.past_caches) finish_stores(evaluator);
  return {"transposed in tiles of " + std::to_string(side), element_count(tiles), 1};
}

}  // namespace sinter::jit
