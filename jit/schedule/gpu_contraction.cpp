// Contractions on a GPU. Tiles of both factors pass through local memory, and an item keeps up to 8 x 8 sums in
// registers. The next tiles are loaded while these are multiplied. Whatever makes the factors, or is made of the sums,
// fuses.

#include <fmt/core.h>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/choose.hpp"
#include "schedule/reductions.hpp"
#include "transform/contraction.hpp"
#include "transform/vector_access.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

using statements::Call;

constexpr int64_t run_length = tuning::gpu_lanes;

class GpuContraction {
 public:
  GpuContraction(TreeBuilder& tree, const Stage& stage)
      : tree_(tree), builder_(tree.builder()), stage_(stage), product_(stage), tiles_(stage, tree.target()) {}

  Schedule build() {
    locate_item();
    const Factor left = factor(product_.left, product_.rows, tile_row_, tiles_.rows);
    const Factor right = factor(product_.right, product_.columns, tile_column_, tiles_.columns);
    const auto fills = [&](const Index& step, const Index& copy) {
      Stores stores = fill(left, step, copy);
      append(stores, fill(right, step, copy));
      vectorize_loads(builder_, stores);
      return stores;
    };
    const Memory* sums = own_memory();
    Stores zeros;
    for (const Index& place : progression(0, sums->size))
      zeros.push_back({sums, place, builder_.constant(sums->type, 0), builder_.truth(true)});
    tree_.write(zeros);
    tree_.write(fills(0, 0));
    tree_.barrier();

    // Its range keeps the tests, so that the text is the same for any depth.
    const int64_t steps = ceil_div(product_.depth.span, tiles_.depth);
    const Var step = builder_.var(steps + 1);
    tree_.loop({step, 0, steps, 1, steps}, [&] {
      const Var copy = tree_.let(mod(step, 2), {0, 1});
      const Var next = builder_.var(steps);
      tree_.bind(next, min(Index(step) + 1, steps - 1));
      const Stores stores = fills(next, Index(1) - copy);
      tree_.compute(find_all<forms::Load, forms::VectorLoad, forms::Gather>(roots_of(stores)));
      multiply(left, right, copy, sums);
      tree_.write(stores);
      tree_.barrier();
    });
    write_results(sums);
    return tree_.finish(fmt::format("a product, in tiles of {} x {}", tiles_.rows, tiles_.columns));
  }

 private:
  /// One that is kept in local memory twice over, by depth.
  struct Factor {
    /// Neighbours that an item loads.
    struct Run {
      std::vector<Index> along_side;
      Index depth, place;
      Expr is_own;
    };

    Expr value;
    Var side;
    const Memory* tile;
    int64_t pitch;
    bool runs_along_depth;
    std::vector<Run> runs{};
  };

  void locate_item() {
    Shape counts = stage_.shape();
    const size_t batch_axes = counts.size() - 2;
    counts[batch_axes] = ceil_div(product_.rows.extent(), tiles_.rows);
    counts[batch_axes + 1] = ceil_div(product_.columns.extent(), tiles_.columns);
    const std::vector<Var> at = tree_.grid(counts);
    for (size_t axis = 0; axis < batch_axes; ++axis) tree_.let(stage_.domain[axis], at[axis]);
    tile_row_ = at[batch_axes];
    tile_column_ = at[batch_axes + 1];

    // A warp has 8 items down and 4 across, as NVIDIA's matrix instructions want, and so reads few words of local
    // memory.
    id_ = tree_.items(tiles_.items());
    const int64_t items_across = tiles_.columns / tiles_.item_columns;
    const Index warp = div(id_, tuning::warp_items);
    down_ = tree_.let(mod(div(id_, 4), 8) + div(warp, items_across / 4) * 8, {0, tiles_.rows / tiles_.item_rows - 1});
    across_ = tree_.let(mod(id_, 4) + mod(warp, items_across / 4) * 4, {0, items_across - 1});
  }

  const Memory* own_memory() const {
    return builder_.memory({Memory::Space::item, product_.sum->type, tiles_.item_rows * tiles_.item_columns});
  }

  /// `place`, or the last of `count` if it lies beyond. The test does not fold, and so the text is the same for any
  /// count.
  Var within(const Index& place, int64_t count) {
    const Var wanted = tree_.let(place, {0, std::max(place.range().high, count)});
    const Var own = builder_.var(count);
    tree_.bind(own, min(wanted, count - 1));
    return own;
  }

  /// The coordinates of run `number` along an axis, kept within it. They stay aligned if the axis has whole runs.
  std::vector<Index> run_along(const Var& axis, const Index& number) {
    if (axis.extent() % run_length == 0)
      return progression(Index(within(number, axis.extent() / run_length)) * run_length, run_length);
    std::vector<Index> places;
    for (const Index& place : progression(number * run_length, run_length))
      places.emplace_back(within(place, axis.extent()));
    return places;
  }

  Factor factor(Expr value, const Var& side, const Var& tile, int64_t length) {
    const int64_t pitch = length + 16 / size_of(value->type);  // four banks on, which spreads a run along the depth
    const bool along_depth = product_.runs_along_depth(value, side);
    Factor made{ReductionLowering(builder_).lower({value})[0], side,
                builder_.memory({Memory::Space::group, value->type, 2 * tiles_.depth * pitch}), pitch, along_depth};
    const int64_t count = length * tiles_.depth / run_length;
    const int64_t per_line = (along_depth ? tiles_.depth : length) / run_length;
    for (int64_t first = 0; first < count; first += tiles_.items()) {
      const Index number = mod(id_, count) + first;
      const Var line = tree_.let(div(number, per_line), {0, count / per_line - 1});
      const Var run = tree_.let(mod(number, per_line), {0, per_line - 1});
      Expr is_own = builder_.less(id_, count);
      if (along_depth) {
        const Index place = within(Index(tile) * length + line, side.extent());
        made.runs.push_back({std::vector(run_length, place), run, Index(run) * run_length * pitch + line, is_own});
      } else {
        made.runs.push_back({run_along(side, Index(tile) * per_line + run), line,
                             Index(line) * pitch + Index(run) * run_length, is_own});
      }
    }
    return made;
  }

  /// The stores that put a step's tile into one of the two copies. Past the end of the depth they store zeros.
  Stores fill(const Factor& factor, const Index& step, const Index& copy) {
    const Axis& depth = product_.depth;
    const int64_t extent = depth.var.extent();
    const bool is_ragged = depth.span % tiles_.depth != 0 || extent % depth.span != 0;
    const Var tile = builder_.var(ceil_div(extent, depth.span) * ceil_div(depth.span, tiles_.depth));
    tree_.bind(tile, div(depth.begin, tiles_.depth) + step);
    Stores stores;
    for (const Factor::Run& run : factor.runs) {
      const Index number = Index(tile) * (tiles_.depth / run_length) + run.depth;
      const std::vector<Index> wanted = factor.runs_along_depth
                                            ? progression(number * run_length, run_length)
                                            : std::vector(run_length, Index(tile) * tiles_.depth + run.depth);
      std::vector<Index> depths = wanted;
      if (is_ragged)
        depths = factor.runs_along_depth ? run_along(depth.var, number)
                                         : std::vector<Index>(run_length, within(wanted[0], extent));
      for (size_t i = 0; i < wanted.size(); ++i) {
        Expr value = builder_.substitute(builder_.substitute({factor.value}, factor.side, run.along_side[i]), depth.var,
                                         depths[i])[0];
        value = builder_.select(builder_.less(wanted[i], extent), value, builder_.constant(value->type, 0));
        const int64_t away = static_cast<int64_t>(i) * (factor.runs_along_depth ? factor.pitch : 1);
        stores.push_back({factor.tile, copy * (factor.tile->size / 2) + run.place + away, value, run.is_own});
      }
    }
    return stores;
  }

  void multiply(const Factor& left, const Factor& right, const Var& copy, const Memory* sums) {
    const auto start = [&](const Factor& factor, const Var& item) {
      const Index place = Index(copy) * (factor.tile->size / 2) + Index(item) * run_length;
      return Call::Pointer{factor.tile, false, tree_.let(place, place.range())};
    };
    const bool by_warp = sums->type == DType::f64 && tiles_.depth % 8 == 0 && tree_.target().has_double_matrices;
    Call call{by_warp ? "multiply_tiles_by_warp" : "multiply_tiles",
              sums->type,
              run_length,
              {start(left, down_), start(right, across_), Call::Pointer{sums, true}},
              static_cast<double>(sums->size * tiles_.depth)};
    for (const int64_t number : {tiles_.item_rows, tiles_.item_columns, tiles_.depth, left.pitch, right.pitch,
                                 down_.extent() * run_length, across_.extent() * run_length}) {
      call.arguments.emplace_back(Call::Literal{static_cast<uint64_t>(number)});
    }
    tree_.add(std::move(call));
  }

  void write_results(const Memory* sums) {
    const bool is_long =
        sums->size *
            text_size(roots_of(product_.stores_with(builder_, stage_.stores, builder_.constant(sums->type, 0)))) >
        tuning::max_epilogue_text;
    const Var slot = builder_.var(sums->size);
    const Memory* source = is_long ? own_memory() : sums;
    Stores stores = product_.stores_with(builder_, stage_.stores, builder_.load(source, {slot, id_}));
    ReductionLowering(builder_).lower(stores);
    // Run `down` of the item's rows and run `across` of its columns, at some of those rows.
    const auto write_part = [&](const Index& down, const Index& across, const std::vector<Index>& offsets) {
      const Index first_row = Index(tile_row_) * tiles_.rows + (down * down_.extent() + down_) * run_length;
      const Index run = Index(tile_column_) * (tiles_.columns / run_length) + across * across_.extent() + across_;
      const std::vector<Index> columns = run_along(product_.columns, run);
      const Var own_run = tree_.let(run, {0, std::max(run.range().high, product_.columns.extent())});
      Stores all;
      for (const Index& offset : offsets) {
        const Var row = tree_.let(first_row + offset, {0, product_.rows.extent() + tiles_.rows});
        const Stores line = substitute(builder_, stores, product_.rows, within(row, product_.rows.extent()));
        for (int64_t i = 0; i < run_length; ++i) {
          Stores one =
              substitute(builder_, substitute(builder_, line, product_.columns, columns[static_cast<size_t>(i)]), slot,
                         (down * run_length + offset) * tiles_.item_columns + across * run_length + i);
          restrict_to(builder_, one,
                      builder_.both(builder_.less(row, product_.rows.extent()),
                                    builder_.less(Index(own_run) * run_length + i, product_.columns.extent())));
          append(all, one);
        }
      }
      vectorize_loads(builder_, all);
      tree_.write(all);
    };
    if (!is_long) {
      for (const Index& down : progression(0, tiles_.item_rows / run_length)) {
        for (const Index& across : progression(0, tiles_.item_columns / run_length))
          write_part(down, across, progression(0, run_length));
      }
      return;
    }
    // A loop cannot index registers, so it gets a copy of the sums.
    for (const Index& place : progression(0, sums->size))
      tree_.write({{source, place, builder_.load(sums, {place, id_}), builder_.truth(true)}});
    const Var down = builder_.var(tiles_.item_rows / run_length), offset = builder_.var(run_length);
    const Var across = builder_.var(tiles_.item_columns / run_length);
    tree_.loops(std::vector<Axis>{down, offset, across}, [&] { write_part(down, across, {offset}); });
  }

  TreeBuilder& tree_;
  Builder& builder_;
  const Stage& stage_;
  Contraction product_;
  ProductTiles tiles_;
  Var tile_row_, tile_column_, id_, down_, across_;
};

}  // namespace

Schedule gpu_contraction(TreeBuilder& tree, const Stage& stage) { return GpuContraction(tree, stage).build(); }

}  // namespace sinter::jit
