// Stencil chains on a CPU. An item walks down a tile, and keeps of each stage only the rows that are still to be
// read, in line buffers that stay in cache.

#include <fmt/core.h>

#include "base/containers.hpp"
#include "schedule/choose.hpp"
#include "schedule/cpu_sweep.hpp"
#include "schedule/sliding_window.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// The rows that a stage keeps.
struct LineBuffer {
  int64_t rows = 0;
  int64_t lines = 1;  // along the middle axis
  int64_t first = 0;  // the offset along the lanes, from the tile's side, at which a line starts
  int64_t pitch = 0;
};

struct Layout {
  explicit Layout(const SlidingWindow& window) : line_buffers(window.ir.stages.size()), skew(line_buffers.size()) {
    count_rows(window);
    // Wide tiles suit the prefetcher, as long as the line buffers stay in the second-level cache.
    if (window.middle_axis) height = 32;
    const int64_t narrowest = tuning::widest_strip.cpu / 8;
    width = window.middle_axis ? narrowest : tuning::widest_strip.cpu;
    while (lay_line_buffers(window) > tuning::cpu_line_buffer_bytes && width > narrowest) width /= 2;
  }

  void count_rows(const SlidingWindow& window) {
    for (size_t stage = 0; window.walk_axis && stage < line_buffers.size(); ++stage) {
      skew[stage] = window.needed[stage][*window.walk_axis].high;
      first_row = std::min(first_row, window.needed[stage][*window.walk_axis].low - skew[stage]);
    }
    for (size_t reader = 0; reader < line_buffers.size(); ++reader) {
      for (const StageRead& read : window.reads[reader]) {
        const int64_t offset = window.walk_axis ? read.offsets[*window.walk_axis].range.low : 0;
        line_buffers[read.source].rows =
            std::max(line_buffers[read.source].rows, skew[read.source] - skew[reader] - offset + 1);
      }
    }
  }

  int64_t lay_line_buffers(const SlidingWindow& window) {
    bytes = 0;
    for (size_t stage = 0; stage < line_buffers.size(); ++stage) {
      LineBuffer& line_buffer = line_buffers[stage];
      if (line_buffer.rows == 0) continue;
      // Lines are laid so that the usual read of each stage is aligned.
      const Range& needed = window.needed[stage][window.lane_axis];
      const int64_t centre = window.centre[stage][window.lane_axis];
      line_buffer.first = centre - round_up(centre - needed.low, tuning::cpu_lanes);
      line_buffer.pitch = round_up(width + needed.high - line_buffer.first, tuning::cpu_lanes) | tuning::cpu_lanes;
      if (window.middle_axis) line_buffer.lines = height + window.needed[stage][*window.middle_axis].extent() - 1;
      bytes += line_buffer.rows * line_buffer.lines * line_buffer.pitch * size_of(window.ir.stages[stage].value->type);
    }
    return bytes;
  }

  int64_t width = 0, height = 1;  // the largest tile
  std::vector<LineBuffer> line_buffers;
  std::vector<int64_t> skew;  // by stage: the row that it computes, ahead of the walk's own
  int64_t first_row = 0;
  int64_t bytes = 0;
};

class CpuWindow {
 public:
  CpuWindow(TreeBuilder& tree, const KernelIR& ir)
      : tree_(tree), builder_(tree.builder()), window_(ir), layout_(window_) {}

  Schedule build() {
    const std::vector<Stage>& stages = window_.ir.stages;
    locate_tile();
    Stores all;
    for (size_t stage = 0; stage < stages.size(); ++stage) {
      const LineBuffer& line_buffer = layout_.line_buffers[stage];
      const int64_t size = line_buffer.rows * line_buffer.lines * line_buffer.pitch;
      memories_.push_back(size == 0 ? nullptr
                                    : builder_.memory({Memory::Space::item, stages[stage].value->type, size}));
      append(all, stages[stage].stores);
    }
    past_caches_ = should_bypass_caches(all, tree_.target());

    const auto write_row = [&](const Index& row) {
      for (size_t stage = 0; stage < stages.size(); ++stage) write_stage(stage, row + layout_.skew[stage]);
    };
    if (const std::optional<size_t> axis = window_.walk_axis) {
      const Var row = builder_.var({layout_.first_row, window_.frame[*axis]});
      tree_.loop({row, begin_[*axis] + layout_.first_row, end_[*axis], 1, row.extent()}, [&] { write_row(row); });
    } else {
      write_row(0);
    }
    return tree_.finish(
        fmt::format("{} stages slide through line buffers of {} kB", stages.size(), ceil_div(layout_.bytes, 1000)));
  }

 private:
  void locate_tile() {
    const Shape& frame = window_.frame;
    const auto even = [&](size_t axis, int64_t most) { return ceil_div(frame[axis], ceil_div(frame[axis], most)); };
    std::vector<int64_t> sizes(frame.size(), 1);
    sizes[window_.lane_axis] = round_up(even(window_.lane_axis, layout_.width), tuning::cpu_lanes);
    if (window_.middle_axis) sizes[*window_.middle_axis] = even(*window_.middle_axis, layout_.height);
    Shape tiles = frame;
    for (size_t axis = 0; axis < sizes.size(); ++axis) tiles[axis] = ceil_div(frame[axis], sizes[axis]);
    if (const std::optional<size_t> axis = window_.walk_axis) {
      const int64_t others = element_count(tiles) / frame[*axis];
      const int64_t bands = ceil_div(tuning::bands_per_unit.cpu * tree_.target().compute_units, others);
      sizes[*axis] = even(*axis, std::max(ceil_div(frame[*axis], bands), 16 - 6 * layout_.first_row));
      tiles[*axis] = ceil_div(frame[*axis], sizes[*axis]);
    }

    const std::vector<Var> at = tree_.grid(tiles);
    for (size_t axis = 0; axis < frame.size(); ++axis) {
      const statements::Tile ends = tree_.tile(at[axis], sizes[axis], frame[axis]);
      begin_.emplace_back(tree_.let(ends.begin, {0, frame[axis] - 1}));
      end_.emplace_back(ends.end);
    }
  }

  Index line_buffer_place(size_t stage, const Coordinates& at) const {
    const LineBuffer& line_buffer = layout_.line_buffers[stage];
    Index line = window_.walk_axis ? mod(at[*window_.walk_axis], line_buffer.rows) * line_buffer.lines : Index(0);
    if (const std::optional<size_t> axis = window_.middle_axis)
      line = line + at[*axis] - begin_[*axis] - window_.needed[stage][*axis].low;
    return line * line_buffer.pitch + at[window_.lane_axis] - begin_[window_.lane_axis] - line_buffer.first;
  }

  void write_stage(size_t index, const Index& row) {
    const Stage& original = window_.ir.stages[index];
    std::vector<Var> vars;
    for (size_t axis = 0; axis < original.domain.size(); ++axis) {
      const Range& needed = window_.needed[index][axis];
      const Range& own = original.domain[axis].range;
      vars.push_back(builder_.var(
          window_.wraps(axis) ? Range{std::min<int64_t>(needed.low, 0), own.high + std::max<int64_t>(needed.high, 0)}
                              : own));
    }
    const Coordinates at(vars.begin(), vars.end());
    Stage stage = window_.place(index, at, [&](const StageRead& read, const Coordinates& from) {
      return builder_.load(memories_[read.source], {line_buffer_place(read.source, from)});
    });
    if (memories_[index] != nullptr) {
      const Index place = line_buffer_place(index, at);
      sweep_row(vars, row, window_.needed[index], {{memories_[index], place, stage.value, builder_.truth(true)}},
                false);
      for (Store& store : stage.stores) {
        if (store.value == stage.value) store.value = builder_.load(memories_[index], {place});
      }
    }
    if (!stage.stores.empty()) sweep_row(vars, row, std::vector<Range>(vars.size()), stage.stores, past_caches_);
  }

  /// The loads that reach furthest ahead in each buffer, one row later.
  Exprs next_row_loads(const Stores& stores, const std::vector<Var>& vars) const {
    if (!window_.walk_axis) return {};
    const Var& row = vars[window_.middle_axis.value_or(*window_.walk_axis)];
    Exprs loads;
    for (Expr load : find_all<forms::Load>(roots_of(stores))) {
      if (load->memory()->space != Memory::Space::global) continue;
      const Index next = straighten(load->indices[0]).line.substitute(row, Index(row) + 1);
      if (!next.linear_in(vars[window_.lane_axis]) || next.stride(vars[window_.lane_axis]) <= 0 || !next.uses(row))
        continue;
      const auto known =
          std::find_if(loads.begin(), loads.end(), [&](Expr other) { return other->memory() == load->memory(); });
      if (known == loads.end()) {
        loads.push_back(builder_.load(load->memory(), {next}));
      } else if (next.constant() > (*known)->indices[0].constant()) {
        *known = builder_.load(load->memory(), {next});
      }
    }
    return loads;
  }

  /// Makes `stores` for one row of the tile, widened by `halo`.
  void sweep_row(const std::vector<Var>& vars, const Index& row, const std::vector<Range>& halo, const Stores& stores,
                 bool past_caches) {
    const auto from = [&](size_t axis) { return max(begin_[axis] + halo[axis].low, vars[axis].range.low); };
    const auto to = [&](size_t axis) { return min(end_[axis] + halo[axis].high, vars[axis].range.high + 1); };
    const auto place = [&](size_t axis) { return axis == window_.walk_axis ? row : begin_[axis]; };
    const auto is_single = [&](size_t axis) { return axis != window_.lane_axis && axis != window_.middle_axis; };
    Expr needed = builder_.truth(true);
    for (size_t axis = 0; axis < vars.size(); ++axis) {
      if (is_single(axis)) needed = builder_.both(needed, builder_.within(place(axis), from(axis), to(axis)));
    }
    tree_.when(needed, [&] {
      for (size_t axis = 0; axis < vars.size(); ++axis) {
        if (is_single(axis)) tree_.let(vars[axis], place(axis));
      }
      const size_t lanes = window_.lane_axis;
      const auto line = [&] {
        sweep(tree_, vars[lanes], from(lanes), to(lanes), stores, {past_caches, next_row_loads(stores, vars)});
      };
      if (const std::optional<size_t> axis = window_.middle_axis) {
        tree_.loop({vars[*axis], from(*axis), to(*axis), 1, vars[*axis].extent()}, line);
      } else {
        line();
      }
    });
  }

  TreeBuilder& tree_;
  Builder& builder_;
  SlidingWindow window_;
  Layout layout_;
  Coordinates begin_, end_;  // of the tile
  std::vector<const Memory*> memories_;
  bool past_caches_ = false;
};

}  // namespace

Schedule cpu_window(TreeBuilder& tree, const KernelIR& ir) { return CpuWindow(tree, ir).build(); }

bool cpu_window_fits(const KernelIR& ir) {
  const SlidingWindow window(ir);
  const Layout layout(window);
  return layout.bytes <= 2 * tuning::cpu_line_buffer_bytes &&
         all_of(layout.line_buffers,
                [&](const LineBuffer& line_buffer) { return line_buffer.lines <= 2 * layout.height; });
}

}  // namespace sinter::jit
