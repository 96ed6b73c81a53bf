// Stencil chains on a GPU. Each row that is read passes through all the stages, so none of them reaches global memory,
// and far less halo is computed twice than round a square tile. See gpu_window_layout.hpp.

#include <fmt/core.h>

#include <deque>
#include <unordered_map>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/choose.hpp"
#include "schedule/gpu_window_layout.hpp"
#include "transform/vector_access.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// Further than any tile or walk reaches beyond the frame.
constexpr int64_t margin = 1 << 12;

class GpuWindow {
 public:
  GpuWindow(TreeBuilder& tree, const KernelIR& ir)
      : tree_(tree), builder_(tree.builder()), window_(ir), layout_(window_, tree.target()) {}

  Schedule build() {
    locate_tile();
    for (size_t stage = 0; stage < window_.ir.stages.size(); ++stage) stages_.push_back(place_stage(stage));
    find_loads();
    declare_history();

    // Rows are unrolled in batches, so that passing them on between registers is free. So many registers leave
    // room for few groups, and each must hide its own wait for memory: it loads a whole batch ahead.
    const Exprs loaded = tree_.declare(load_batch(layout_.first_row));
    Exprs carried = loaded;
    append(carried, all_history());
    const Var start = builder_.var({layout_.first_row, band_.range.high});
    tree_.loop({start, layout_.first_row, band_, batch_, longest_band_ - layout_.first_row}, carried, [&] {
      Exprs next = load_batch(Index(start) + batch_);
      auto value = loaded.begin();
      for (int64_t row = 0; row < batch_; ++row) {
        for (Expr load : loads_) known_[load] = *value++;
        write_row(tree_.let(Index(start) + row, row_.range), row % 2);
      }
      append(next, all_history());
      return next;
    });
    return tree_.finish(fmt::format("{} stages slide down strips of {}", stages_.size(), layout_.across.useful));
  }

 private:
  /// A stage for the four lanes of one row, whose values are its operands.
  using Placed = Stage;

  void locate_tile() {
    const Shape& frame = window_.frame;
    Shape tiles = frame;
    tiles[window_.lane_axis] = ceil_div(frame[window_.lane_axis], layout_.across.useful);
    if (window_.middle_axis) tiles[*window_.middle_axis] = ceil_div(frame[*window_.middle_axis], layout_.down.useful);
    // With no axis to walk along, a group walks from tile to tile.
    const size_t walked = window_.walk_axis.value_or(window_.lane_axis);
    const int64_t rows = tiles[walked];
    const int64_t warm_up = -layout_.first_row;
    const int64_t enough_groups = tuning::bands_per_unit(tree_.target()) * tree_.target().compute_units;
    const int64_t band = std::min(
        rows, std::clamp(element_count(tiles) / enough_groups, std::max<int64_t>(warm_up, 4), 16 * warm_up + 16));
    tiles[walked] = ceil_div(rows, band);
    longest_band_ = band;

    const std::vector<Var> grid = tree_.grid(tiles);
    tile_at_.assign(grid.begin(), grid.end());
    const statements::Tile ends = tree_.tile(grid[walked], band, rows);
    top_ = ends.begin;
    band_ = tree_.let(Index(ends.end) - top_, {1, rows});
    id_ = tree_.items(layout_.group_size());
    row_ = builder_.var({layout_.first_row, rows + margin});
  }

  Index item_across() const { return mod(id_, layout_.across.items); }
  Index item_down() const { return div(id_, layout_.across.items); }
  Index row_of(size_t stage) const { return Index(top_) + row_ + layout_.skew[stage]; }

  /// Where the tile's first item stands in a stage, along an axis that items share.
  Index corner(size_t stage, size_t axis, const Index& row) const {
    const GpuWindowLayout::Span& span = axis == window_.lane_axis ? layout_.across : layout_.down;
    return (window_.walk_axis ? tile_at_[axis] : row) * span.useful - span.before + window_.centre[stage][axis];
  }

  /// A stage at one place across the tile, with its stores limited to the useful part.
  Stage place_column(size_t index, const Index& across, int64_t lane) {
    Coordinates at = tile_at_;
    Expr stored = builder_.within(Index(row_) + layout_.skew[index], 0, band_);
    const auto share = [&](size_t axis, const GpuWindowLayout::Span& span, const Index& place) {
      at[axis] = corner(index, axis, row_of(index)) + place;
      stored =
          builder_.both(stored, builder_.within(place - span.before + window_.centre[index][axis], 0, span.useful));
    };
    if (window_.walk_axis) at[*window_.walk_axis] = row_of(index);
    if (window_.middle_axis) share(*window_.middle_axis, layout_.down, item_down());
    share(window_.lane_axis, layout_.across, across);

    Stage stage = window_.place(index, at, [&](const StageRead& read, const Coordinates& from) {
      return read.fixed() ? tap(layout_.column_of(index, read, lane), layout_.age_of(index, read), read.expr->type)
                          : read_line_buffer(index, read.source, from);
    });
    for (size_t axis = 0; axis < at.size(); ++axis)
      stored = builder_.both(stored, builder_.less(at[axis], stage.domain[axis].extent()));
    restrict_to(builder_, stage.stores, stored);
    return stage;
  }

  /// Stores that cannot be vectors would each touch every fourth element. They go through local memory, and are
  /// made after the row's barrier by items that lie side by side.
  void reorder_unaligned(size_t index, std::vector<Stage>& columns) {
    const int64_t size = window_lanes * layout_.group_size();
    for (size_t which = 0; which < columns[0].stores.size(); ++which) {
      const Store first = columns[0].stores[which];
      const int64_t bytes = 2 * size * size_of(first.memory->type);
      if (size_of(first.memory->type) < 4 || mod(first.index, 2).is_constant() || bytes > spare_local_bytes_) continue;
      spare_local_bytes_ -= bytes;
      const Memory* outbox = builder_.memory({Memory::Space::group, first.memory->type, 2 * size});
      const Index line = Index(copy_) * size + item_down() * (window_lanes * layout_.across.items);
      for (int64_t lane = 0; lane < window_lanes; ++lane) {
        Store& early = columns[static_cast<size_t>(lane)].stores[which];
        early = {outbox, line + item_across() * window_lanes + lane, early.value, builder_.truth(true)};
        const Index across = item_across() + lane * layout_.across.items;
        Store& late = late_stores_.emplace_back(place_column(index, across, lane).stores[which]);
        late.value = builder_.load(outbox, {line + across, row_});
      }
    }
  }

  Placed place_stage(size_t index) {
    std::vector<Stage> columns;
    for (int64_t lane = 0; lane < window_lanes; ++lane)
      columns.push_back(place_column(index, item_across() * window_lanes + lane, lane));
    reorder_unaligned(index, columns);
    Placed placed;
    for (int64_t lane = 0; lane < window_lanes; ++lane) {
      const Stage& column = columns[static_cast<size_t>(lane)];
      append(placed.stores, column.stores);
      if (column.value != nullptr) placed.operands.push_back(column.value);
      if (layout_.line_buffer_rows.contains(index)) {
        const Index place = line_buffer_place(index, row_of(index), item_down(), item_across(), lane);
        placed.stores.push_back({line_buffer(index), place, column.value, builder_.truth(true)});
      }
    }
    placed.set_roots(vectorize_loads(builder_, placed.roots()));
    return placed;
  }

  Expr tap(const Column& column, int64_t age, DType type) {
    Expr& known = taps_[{column, age}];
    if (known == nullptr) known = builder_.variable(type);
    return known;
  }

  DType type_of(size_t stage) const { return window_.ir.stages[stage].value->type; }

  const Memory* line_buffer(size_t stage) {
    const Memory*& memory = line_buffers_[stage];
    const int64_t size = layout_.line_buffer_rows.at(stage) * window_lanes * layout_.group_size();
    if (memory == nullptr) memory = builder_.memory({Memory::Space::group, type_of(stage), size});
    return memory;
  }

  /// Lanes lie apart, so that neighbouring items use neighbouring banks.
  Index line_buffer_place(size_t stage, const Index& row, const Index& down, const Index& across,
                          const Index& lane) const {
    return ((mod(row, layout_.line_buffer_rows.at(stage)) * window_lanes + lane) * layout_.down.items + down) *
               layout_.across.items +
           across;
  }

  Expr read_line_buffer(size_t reader, size_t source, const Coordinates& from) {
    const Index row = window_.walk_axis ? from[*window_.walk_axis] : row_of(reader);
    const auto within_tile = [&](size_t axis, int64_t width) {
      return clamp(from[axis] - corner(source, axis, row), 0, width - 1);
    };
    const Index place = within_tile(window_.lane_axis, window_lanes * layout_.across.items);
    const Index down = window_.middle_axis ? within_tile(*window_.middle_axis, layout_.down.items) : Index(0);
    // An item beyond the array's ends asks for any row, and must not meet the one that is being written.
    const Index newest = row_of(source) - 1;
    const Index kept = min(max(row, newest + 2 - layout_.line_buffer_rows.at(source)), newest);
    return builder_.load(
        line_buffer(source),
        {line_buffer_place(source, kept, down, div(place, window_lanes), mod(place, window_lanes)), row_});
  }

  void find_loads() {
    int64_t words = 0;
    for (const Placed& stage : stages_) {
      const Exprs roots = stage.roots();
      tree_.compute(roots);
      for (Expr expr : reachable(roots)) {
        if (expr->memory() == nullptr || expr->memory()->space != Memory::Space::global || !expr->free.has(row_))
          continue;
        if (expr->is<forms::Gather>()) continue;  // its place may be a later stage's value
        add_once(loads_, expr);
        words += ceil_div(
            size_of(expr->type) * (expr->is<forms::VectorLoad>() ? expr->as<forms::VectorLoad>().width : 1), 4);
      }
    }
    // Two batches of loads are held at once. Clamped ones bring much index arithmetic, which a batch repeats in the
    // text.
    const auto is_clamped = [](Expr load) { return straighten(load->indices[0]).excess.extent() > 1; };
    const bool has_room = 8 * words <= tuning::gpu_window_registers && !any_of(loads_, is_clamped);
    batch_ = has_room && 4 * text_size(window_.ir.roots()) <= 3 * tuning::max_pipeline_text.gpu ? 4 : 2;
  }

  Exprs load_batch(const Index& first) {
    Exprs values;
    for (const Index& row : progression(first, batch_)) {
      const Exprs own = builder_.substitute(loads_, row_, tree_.let(row, row_.range));
      tree_.compute(own);
      append(values, own);
    }
    return values;
  }

  void declare_history() {
    Stores zeros;
    const auto zero = [&](size_t stage) { return builder_.constant(type_of(stage), 0); };
    for (const auto& [column, age] : layout_.oldest) {
      const Exprs rows = tree_.declare(Exprs(static_cast<size_t>(column.is_own() ? age : age - 1), zero(column.stage)));
      history_[column].assign(rows.begin(), rows.end());
    }
    // Two copies are used in turn, so a row's writes cannot overtake the reads of the row before.
    const int64_t group = layout_.group_size();
    for (const auto& key : layout_.posted) {
      posts_[key] = builder_.memory({Memory::Space::group, type_of(key.first), 2 * group});
      zeros.push_back({posts_[key], Index(id_) + group, zero(key.first), builder_.truth(true)});
    }
    // The rows that warm up read a line buffer before it is full.
    for (const auto& [stage, memory] : line_buffers_) {
      for (const Index& place : progression(id_, memory->size / group, group))
        zeros.push_back({memory, place, zero(stage), builder_.truth(true)});
    }
    tree_.write(zeros);
    tree_.barrier();
  }

  Exprs all_history() const {
    Exprs all;
    for (const auto& [column, rows] : history_) all.insert(all.end(), rows.begin(), rows.end());
    return all;
  }

  /// Adds a column's newest row, and offers all its rows to the stages that read them.
  void advance(const Column& column, Expr newest) {
    std::deque<Expr>& rows = history_.at(column);
    rows.push_front(newest);
    int64_t age = column.is_own() ? 0 : 1;
    for (Expr value : rows) {
      if (const auto tap = taps_.find({column, age++}); tap != taps_.end()) known_[tap->second] = value;
    }
    rows.pop_back();
  }

  /// A stage in one unrolled row, with the values that its loads and taps have there.
  Placed in_row(Placed stage, const Var& row, int64_t copy) {
    const auto move = [&](Index& index) { index = index.substitute(row_, row).substitute(copy_, copy); };
    stage.set_roots(builder_.rewrite(stage.roots(), [&](Expr old, ExprNode& node) {
      if (const auto value = known_.find(old); value != known_.end()) return value->second;
      for (Index& index : node.indices) move(index);
      return builder_.make(std::move(node));
    }));
    for (Store& store : stage.stores) move(store.index);
    return stage;
  }

  void write_row(const Var& row, int64_t copy) {
    const int64_t group = layout_.group_size();
    for (size_t index = 0; index < stages_.size(); ++index) {
      const Placed stage = in_row(stages_[index], row, copy);
      const auto value = [&](int64_t lane) { return stage.operands[static_cast<size_t>(lane)]; };
      tree_.compute(stage.operands);
      tree_.write(stage.stores);
      for (const auto& [column, age] : layout_.oldest) {
        if (column.stage != index) continue;
        // Items at the tile's sides read their own posts for a neighbour's. That reaches only the halo.
        const Index neighbour =
            clamp(item_down() + column.items_down, 0, layout_.down.items - 1) * layout_.across.items +
            clamp(item_across() + column.items_right, 0, layout_.across.items - 1);
        Expr newest = column.is_own()
                          ? value(column.lane)
                          : builder_.load(posts_.at({index, column.lane}), {neighbour + (1 - copy) * group, row});
        if (!column.is_own()) tree_.compute({newest});
        advance(column, newest);
      }
      for (const auto& [key, post] : posts_) {
        if (key.first == index)
          tree_.write({{post, Index(id_) + copy * group, value(key.second), builder_.truth(true)}});
      }
    }
    tree_.barrier();
    tree_.write(in_row({{}, late_stores_}, row, copy).stores);
  }

  TreeBuilder& tree_;
  Builder& builder_;
  SlidingWindow window_;
  GpuWindowLayout layout_;
  Coordinates tile_at_;
  Var id_, top_, band_, row_;   // the row counts from the top of the band
  Var copy_ = builder_.var(2);  // of the arrays in local memory that rows use in turn
  int64_t spare_local_bytes_ = tree_.target().local_memory_bytes * 7 / 8 - layout_.local_bytes;
  Stores late_stores_;
  int64_t longest_band_ = 0, batch_ = 2;
  std::vector<Placed> stages_;
  Exprs loads_;
  std::map<std::pair<Column, int64_t>, Expr> taps_;
  /// For each column its last rows, the newest first.
  std::map<Column, std::deque<Expr>> history_;
  std::unordered_map<Expr, Expr> known_;  // in the row that is being written
  std::map<std::pair<size_t, int64_t>, const Memory*> posts_;
  std::map<size_t, const Memory*> line_buffers_;
};

}  // namespace

Schedule gpu_window(TreeBuilder& tree, const KernelIR& ir) {
  Schedule schedule = GpuWindow(tree, ir).build();
  Exprs quotients = find_all<forms::Apply>(ir.roots());
  std::erase_if(quotients, [](Expr expr) { return !expr->applies(Opcode::divide); });
  // So few items run at once that each must overlap its own long operations.
  schedule.divides_in_batches = std::ssize(quotients) * tuning::text_per_batched_quotient >= text_size(ir.roots());
  return schedule;
}

bool gpu_window_fits(const KernelIR& ir, const Target& target) {
  if (target.max_group_size < 2 * tuning::warp_items) return false;
  const SlidingWindow window(ir);
  const GpuWindowLayout layout(window, target);
  const int64_t useful = std::max<int64_t>(layout.across.useful, 0) * std::max<int64_t>(layout.down.useful, 0);
  return layout.registers <= tuning::gpu_window_registers && layout.local_bytes <= target.local_memory_bytes * 7 / 8 &&
         2 * useful >= window_lanes * layout.group_size() && -layout.first_row < margin / 2;
}

}  // namespace sinter::jit
