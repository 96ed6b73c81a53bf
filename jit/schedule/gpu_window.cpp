// Stencil chains on a GPU. Each row that is read passes through all the stages, so none of them reaches global memory,
// and far less halo is computed twice than round a square tile. See gpu_window_layout.hpp.

#include <fmt/core.h>

#include <deque>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "emit/arithmetic.hpp"
#include "schedule/gpu_window_layout.hpp"
#include "schedule/schedule.hpp"
#include "schedule/vector_access.hpp"

namespace sinter::jit {
namespace {

constexpr int64_t max_registers = 96;
constexpr int64_t max_gpu_window_cost = 420;
/// Further than any tile or walk reaches beyond the frame.
constexpr int64_t margin = 1 << 12;

class GpuWindow {
 public:
  GpuWindow(Evaluator& evaluator, const KernelIR& ir)
      : evaluator_(evaluator),
        builder_(evaluator.builder()),
        writer_(evaluator.writer()),
        window_(ir),
        layout_(window_, evaluator.target()) {}

  Launch write() {
    const int64_t groups = locate_tile();
    for (size_t stage = 0; stage < window_.ir.stages.size(); ++stage) stages_.push_back(place_stage(stage));
    find_loads();
    declare_windows();

    // Rows are unrolled in batches, so that passing them on between registers is free. So many registers leave
    // room for few groups, and each must hide its own wait for memory: it loads a whole batch ahead.
    std::vector<std::vector<Value>> ahead;
    for (int64_t row = 0; row < batch_; ++row) {
      ahead.push_back(load_row(layout_.first_row + row));
      for (Value& value : ahead.back()) value = writer_.variable(value.type, value.text);
    }
    const Var start = builder_.var({layout_.first_row, band_.range.high});
    evaluator_.loop({start, layout_.first_row, band_, batch_, longest_band_ - layout_.first_row}, [&] {
      std::vector<std::vector<Value>> loaded = ahead;
      for (size_t row = 0; row < ahead.size(); ++row) {
        for (Value& value : loaded[row]) value = writer_.snapshot(value.type, value.text);
        assign(ahead[row], load_row(Index(start) + batch_ + static_cast<int64_t>(row)));
      }
      const Windows variables = windows_;
      for (auto& [column, window] : windows_) {
        for (Value& value : window) value = writer_.snapshot(value.type, value.text);
      }
      for (int64_t row = 0; row < batch_; ++row)
        write_row(Index(start) + row, row % 2, loaded[static_cast<size_t>(row)]);
      for (const auto& [column, window] : variables)
        assign({window.begin(), window.end()}, {windows_[column].begin(), windows_[column].end()});
    });
    return {fmt::format("{} stages streamed through strips of {}", stages_.size(), layout_.across.useful), groups,
            layout_.group_size()};
  }

 private:
  /// A stage for the four lanes of one row.
  struct Placed {
    Exprs values;
    Stores stores;
  };
  /// For each column its last rows, the newest first.
  using Windows = std::map<Column, std::deque<Value>>;

  int64_t locate_tile() {
    const Shape& frame = window_.frame;
    Shape tiles = frame;
    tiles[window_.lane_axis] = ceil_div(frame[window_.lane_axis], layout_.across.useful);
    if (window_.middle_axis) tiles[*window_.middle_axis] = ceil_div(frame[*window_.middle_axis], layout_.down.useful);
    // With no axis to walk along, a group walks from tile to tile.
    const size_t walked = window_.walk_axis.value_or(window_.lane_axis);
    const int64_t rows = tiles[walked];
    const int64_t warm_up = -layout_.first_row;
    const int64_t enough_groups = 16 * int64_t{evaluator_.target().compute_units};
    const int64_t band = std::min(
        rows, std::clamp(element_count(tiles) / enough_groups, std::max<int64_t>(warm_up, 4), 16 * warm_up + 16));
    tiles[walked] = ceil_div(rows, band);
    longest_band_ = band;

    tile_at_ = unflatten(evaluator_.input(group_id(layout_.group_size()), {0, element_count(tiles) - 1}), tiles);
    const std::string length = writer_.unshared_size(band).text;
    top_ =
        evaluator_.input(fmt::format("{} * {}", evaluator_.indices().offset(tile_at_[walked]).text, length), {0, rows});
    band_ = evaluator_.input(fmt::format("min({}, {})", length, evaluator_.indices().bound(Index(rows) - top_).text),
                             {1, rows});
    id_ = evaluator_.local_id(layout_.group_size());
    row_ = builder_.var({layout_.first_row, rows + margin});
    return element_count(tiles);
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
        late.value = builder_.load(outbox, {line + across});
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
      if (column.value != nullptr) placed.values.push_back(column.value);
      if (layout_.line_buffer_rows.contains(index)) {
        const Index place = line_buffer_place(index, row_of(index), item_down(), item_across(), lane);
        placed.stores.push_back({line_buffer(index), place, column.value, builder_.truth(true)});
      }
    }
    Exprs roots = roots_of(placed.stores);
    append(roots, placed.values);
    roots = vectorize_loads(builder_, roots);
    set_roots(placed.stores, roots);
    std::copy(roots.end() - static_cast<std::ptrdiff_t>(placed.values.size()), roots.end(), placed.values.begin());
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
      Exprs roots = roots_of(stage.stores);
      append(roots, stage.values);
      evaluator_.hoist(roots);
      for (Expr expr : reachable(roots)) {
        if (expr->memory() == nullptr || expr->memory()->space != Memory::Space::global || !expr->free.has(row_))
          continue;
        if (expr->is<forms::Gather>()) continue;  // its place may be a later stage's value
        add_once(loads_, expr);
        words += ceil_div(
            size_of(expr->type) * (expr->is<forms::VectorLoad>() ? expr->as<forms::VectorLoad>().width : 1), 4);
      }
    }
    batch_ = words <= 12 && text_size(window_.ir.roots()) <= 300 ? 4 : 2;
  }

  std::vector<Value> load_row(const Index& row) {
    std::vector<Value> values;
    evaluator_.scope([&] {
      evaluator_.bind(row_, evaluator_.indices().fixed(row));
      for (Expr load : loads_) values.push_back(evaluator_.value(load));
    });
    return values;
  }

  void assign(const std::vector<Value>& variables, const std::vector<Value>& values) {
    for (size_t i = 0; i < variables.size(); ++i)
      writer_.line(fmt::format("{} = {};", variables[i].text, values[i].text));
  }

  void declare_windows() {
    for (const auto& [column, age] : layout_.oldest) {
      std::deque<Value>& window = windows_[column];
      for (int64_t kept = column.is_own() ? 0 : 1; kept < age; ++kept)
        window.push_back(writer_.variable({type_of(column.stage)}, "0"));
    }
    // Two copies are used in turn, so a row's writes cannot overtake the reads of the row before.
    for (const auto& key : layout_.posted) {
      posts_[key] = builder_.memory({Memory::Space::group, type_of(key.first), 2 * layout_.group_size()});
      evaluator_.access().store(posts_[key], Index(id_) + layout_.group_size(),
                                literal(writer_, type_of(key.first), 0));
    }
    // The rows that warm up read a line buffer before it is full.
    for (const auto& [stage, memory] : line_buffers_) {
      for (const Index& place : progression(id_, memory->size / layout_.group_size(), layout_.group_size()))
        evaluator_.access().store(memory, place, literal(writer_, memory->type, 0));
    }
    writer_.barrier();
  }

  /// Adds a column's newest row, and offers all its rows to the stages that read them.
  void advance(const Column& column, const Value& newest) {
    std::deque<Value>& window = windows_.at(column);
    window.push_front(newest);
    int64_t age = column.is_own() ? 0 : 1;
    for (const Value& value : window) {
      if (const auto tap = taps_.find({column, age++}); tap != taps_.end()) evaluator_.provide(tap->second, value);
    }
    window.pop_back();
  }

  void write_row(const Index& row, int64_t copy, const std::vector<Value>& loaded) {
    const int64_t group = layout_.group_size();
    evaluator_.scope([&] {
      evaluator_.bind(row_, evaluator_.indices().fixed(row));
      evaluator_.bind(copy_, evaluator_.indices().fixed(copy));
      for (size_t i = 0; i < loads_.size(); ++i) evaluator_.provide(loads_[i], loaded[i]);
      for (size_t index = 0; index < stages_.size(); ++index) {
        const Placed& stage = stages_[index];
        evaluator_.hoist(stage.values);
        evaluator_.store(stage.stores);
        for (const auto& [column, age] : layout_.oldest) {
          if (column.stage != index) continue;
          // Items at the tile's sides read their own posts for a neighbour's. That reaches only the halo.
          const Index neighbour =
              clamp(item_down() + column.items_down, 0, layout_.down.items - 1) * layout_.across.items +
              clamp(item_across() + column.items_right, 0, layout_.across.items - 1);
          advance(column, column.is_own() ? evaluator_.value(stage.values[static_cast<size_t>(column.lane)])
                                          : evaluator_.access().load(posts_.at({index, column.lane}),
                                                                     neighbour + (1 - copy) * group));
        }
        for (const auto& [key, post] : posts_) {
          if (key.first != index) continue;
          evaluator_.access().store(post, Index(id_) + copy * group,
                                    evaluator_.value(stage.values[static_cast<size_t>(key.second)]));
        }
      }
      writer_.barrier();
      evaluator_.store(late_stores_);
    });
  }

  Evaluator& evaluator_;
  Builder& builder_;
  Writer& writer_;
  SlidingWindow window_;
  GpuWindowLayout layout_;
  Coordinates tile_at_;
  Var id_, top_, band_, row_;   // the row counts from the top of the band
  Var copy_ = builder_.var(2);  // of the arrays in local memory that rows use in turn
  int64_t spare_local_bytes_ = evaluator_.target().local_memory_bytes * 7 / 8 - layout_.local_bytes;
  Stores late_stores_;
  int64_t longest_band_ = 0, batch_ = 2;
  std::vector<Placed> stages_;
  Exprs loads_;
  std::map<std::pair<Column, int64_t>, Expr> taps_;
  Windows windows_;
  std::map<std::pair<size_t, int64_t>, const Memory*> posts_;
  std::map<size_t, const Memory*> line_buffers_;
};

}  // namespace

Launch gpu_window(Evaluator& evaluator, const KernelIR& ir) { return GpuWindow(evaluator, ir).write(); }

bool gpu_window_fits(const KernelIR& ir, const Target& target) {
  if (text_size(ir.roots()) > max_gpu_window_cost || target.max_group_size < 64) return false;
  const SlidingWindow window(ir);
  const GpuWindowLayout layout(window, target);
  const int64_t useful = std::max<int64_t>(layout.across.useful, 0) * std::max<int64_t>(layout.down.useful, 0);
  return layout.registers <= max_registers && layout.local_bytes <= target.local_memory_bytes * 7 / 8 &&
         2 * useful >= window_lanes * layout.group_size() && -layout.first_row < margin / 2;
}

}  // namespace sinter::jit
