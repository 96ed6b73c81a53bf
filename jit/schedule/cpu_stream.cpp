// Stencil chains on a CPU. An item walks down a tile, and keeps of each stage only the rows that are still to be
// read, in rings that stay in cache.

#include <fmt/core.h>

#include "base/containers.hpp"
#include "schedule/cpu_sweep.hpp"
#include "schedule/schedule.hpp"
#include "schedule/stream.hpp"

namespace sinter::jit {
namespace {

constexpr size_t max_stages = 14;
constexpr int64_t max_cpu_stream_cost = 500;
constexpr int64_t roomy_ring_bytes = 200 << 10;
constexpr int64_t max_ring_bytes = 400 << 10;
constexpr int64_t alignment = 16;

/// The rows that a stage keeps.
struct Ring {
  int64_t rows = 0;
  int64_t lines = 1;  // along the middle axis
  int64_t first = 0;  // the offset along the lanes, from the tile's side, at which a line starts
  int64_t pitch = 0;
};

struct Layout {
  explicit Layout(const Stream& stream) : rings(stream.formula.stages.size()), lead(rings.size()) {
    count_rows(stream);
    // Wide tiles suit the prefetcher, as long as the rings stay in the second-level cache.
    if (stream.middle_axis) height = 32;
    for (width = stream.middle_axis ? 256 : 2048; lay_rings(stream) > roomy_ring_bytes && width > 256;) width /= 2;
  }

  void count_rows(const Stream& stream) {
    for (size_t stage = 0; stream.walk_axis && stage < rings.size(); ++stage) {
      lead[stage] = stream.needed[stage][*stream.walk_axis].high;
      first_row = std::min(first_row, stream.needed[stage][*stream.walk_axis].low - lead[stage]);
    }
    for (size_t reader = 0; reader < rings.size(); ++reader) {
      for (const StageRead& read : stream.reads[reader]) {
        const int64_t offset = stream.walk_axis ? read.offsets[*stream.walk_axis].range.low : 0;
        rings[read.source].rows = std::max(rings[read.source].rows, lead[read.source] - lead[reader] - offset + 1);
      }
    }
  }

  int64_t lay_rings(const Stream& stream) {
    bytes = 0;
    for (size_t stage = 0; stage < rings.size(); ++stage) {
      Ring& ring = rings[stage];
      if (ring.rows == 0) continue;
      // Lines are laid so that the usual read of each stage is aligned.
      const Range& needed = stream.needed[stage][stream.lane_axis];
      const int64_t centre = stream.centre[stage][stream.lane_axis];
      ring.first = centre - round_up(centre - needed.low, alignment);
      ring.pitch = round_up(width + needed.high - ring.first, alignment) | alignment;
      if (stream.middle_axis) ring.lines = height + stream.needed[stage][*stream.middle_axis].extent() - 1;
      bytes += ring.rows * ring.lines * ring.pitch * size_of(stream.formula.stages[stage].value->type);
    }
    return bytes;
  }

  int64_t width = 0, height = 1;  // the largest tile
  std::vector<Ring> rings;
  std::vector<int64_t> lead;  // by stage: the row that it computes, ahead of the walk's own
  int64_t first_row = 0;
  int64_t bytes = 0;
};

class CpuStream {
 public:
  CpuStream(Evaluator& evaluator, const Formula& formula)
      : evaluator_(evaluator), builder_(evaluator.builder()), stream_(formula), layout_(stream_) {}

  Launch write() {
    const std::vector<Stage>& stages = stream_.formula.stages;
    const int64_t items = locate_tile();
    Stores all;
    for (size_t stage = 0; stage < stages.size(); ++stage) {
      const Ring& ring = layout_.rings[stage];
      const int64_t size = ring.rows * ring.lines * ring.pitch;
      memories_.push_back(size == 0 ? nullptr
                                    : builder_.memory({Memory::Space::item, stages[stage].value->type, size}));
      append(all, stages[stage].stores);
    }
    past_caches_ = should_bypass_caches(all, evaluator_.target());

    const auto write_row = [&](const Index& row) {
      for (size_t stage = 0; stage < stages.size(); ++stage) write_stage(stage, row + layout_.lead[stage]);
    };
    if (const std::optional<size_t> axis = stream_.walk_axis) {
      const Var row = builder_.var({layout_.first_row, stream_.frame[*axis]});
      evaluator_.loop({row, begin_[*axis] + layout_.first_row, end_[*axis], 1, row.extent()}, [&] { write_row(row); });
    } else {
      write_row(0);
    }
    if (past_caches_) finish_stores(evaluator_);
    return {fmt::format("{} stages streamed through rings of {} kB", stages.size(), ceil_div(layout_.bytes, 1000)),
            items, 1};
  }

 private:
  int64_t locate_tile() {
    const Shape& frame = stream_.frame;
    const auto even = [&](size_t axis, int64_t most) { return ceil_div(frame[axis], ceil_div(frame[axis], most)); };
    std::vector<int64_t> sizes(frame.size(), 1);
    sizes[stream_.lane_axis] = round_up(even(stream_.lane_axis, layout_.width), alignment);
    if (stream_.middle_axis) sizes[*stream_.middle_axis] = even(*stream_.middle_axis, layout_.height);
    Shape tiles = frame;
    for (size_t axis = 0; axis < sizes.size(); ++axis) tiles[axis] = ceil_div(frame[axis], sizes[axis]);
    if (const std::optional<size_t> axis = stream_.walk_axis) {
      const int64_t others = element_count(tiles) / frame[*axis];
      const int64_t bands = ceil_div(8 * int64_t{evaluator_.target().compute_units}, others);
      sizes[*axis] = even(*axis, std::max(ceil_div(frame[*axis], bands), 16 - 6 * layout_.first_row));
      tiles[*axis] = ceil_div(frame[*axis], sizes[*axis]);
    }

    // The tile's place is worked out from arguments, so that the text is the same however many tiles there are.
    Writer& writer = evaluator_.writer();
    std::string rest =
        evaluator_.indices().offset(evaluator_.input("get_global_id(0)", {0, element_count(tiles) - 1})).text;
    begin_.resize(frame.size());
    end_.resize(frame.size());
    for (size_t axis = frame.size(); axis-- > 0;) {
      const std::string count = writer.unshared_size(tiles[axis]).text;
      const std::string size = writer.unshared_size(sizes[axis]).text;
      begin_[axis] = evaluator_.input(fmt::format("{} % {} * {}", rest, count, size), {0, frame[axis] - 1});
      end_[axis] = evaluator_.input(fmt::format("min({} + {}, {})", evaluator_.indices().offset(begin_[axis]).text,
                                                size, writer.unshared_size(frame[axis]).text),
                                    {0, frame[axis]});
      rest = writer.define({writer.index_type()}, fmt::format("{} / {}", rest, count)).text;
    }
    return element_count(tiles);
  }

  Index ring_place(size_t stage, const Coordinates& at) const {
    const Ring& ring = layout_.rings[stage];
    Index line = stream_.walk_axis ? mod(at[*stream_.walk_axis], ring.rows) * ring.lines : Index(0);
    if (const std::optional<size_t> axis = stream_.middle_axis)
      line = line + at[*axis] - begin_[*axis] - stream_.needed[stage][*axis].low;
    return line * ring.pitch + at[stream_.lane_axis] - begin_[stream_.lane_axis] - ring.first;
  }

  void write_stage(size_t index, const Index& row) {
    const Stage& original = stream_.formula.stages[index];
    std::vector<Var> vars;
    for (size_t axis = 0; axis < original.domain.size(); ++axis) {
      const Range& needed = stream_.needed[index][axis];
      const Range& own = original.domain[axis].range;
      vars.push_back(builder_.var(
          stream_.wraps(axis) ? Range{std::min<int64_t>(needed.low, 0), own.high + std::max<int64_t>(needed.high, 0)}
                              : own));
    }
    const Coordinates at(vars.begin(), vars.end());
    Stage stage = stream_.place(index, at, [&](const StageRead& read, const Coordinates& from) {
      return builder_.load(memories_[read.source], {ring_place(read.source, from)});
    });
    if (memories_[index] != nullptr) {
      const Index place = ring_place(index, at);
      sweep_row(vars, row, stream_.needed[index], {{memories_[index], place, stage.value, builder_.truth(true)}},
                false);
      for (Store& store : stage.stores) {
        if (store.value == stage.value) store.value = builder_.load(memories_[index], {place});
      }
    }
    if (!stage.stores.empty()) sweep_row(vars, row, std::vector<Range>(vars.size()), stage.stores, past_caches_);
  }

  /// The loads that reach furthest ahead in each buffer, one row later.
  Exprs next_row_loads(const Stores& stores, const std::vector<Var>& vars) const {
    if (!stream_.walk_axis) return {};
    const Var& row = vars[stream_.middle_axis.value_or(*stream_.walk_axis)];
    Exprs loads;
    for (Expr load : find_all(roots_of(stores), Form::load)) {
      if (load->memory->space != Memory::Space::global) continue;
      const Index next = straighten(load->indices[0]).line.substitute(row, Index(row) + 1);
      if (!next.linear_in(vars[stream_.lane_axis]) || next.stride(vars[stream_.lane_axis]) <= 0 || !next.uses(row))
        continue;
      const auto known =
          std::find_if(loads.begin(), loads.end(), [&](Expr other) { return other->memory == load->memory; });
      if (known == loads.end()) {
        loads.push_back(builder_.load(load->memory, {next}));
      } else if (next.constant() > (*known)->indices[0].constant()) {
        *known = builder_.load(load->memory, {next});
      }
    }
    return loads;
  }

  /// Makes `stores` for one row of the tile, widened by `halo`.
  void sweep_row(const std::vector<Var>& vars, const Index& row, const std::vector<Range>& halo, const Stores& stores,
                 bool past_caches) {
    const auto from = [&](size_t axis) { return max(begin_[axis] + halo[axis].low, vars[axis].range.low); };
    const auto to = [&](size_t axis) { return min(end_[axis] + halo[axis].high, vars[axis].range.high + 1); };
    const auto place = [&](size_t axis) { return axis == stream_.walk_axis ? row : begin_[axis]; };
    const auto is_single = [&](size_t axis) { return axis != stream_.lane_axis && axis != stream_.middle_axis; };
    Expr needed = builder_.truth(true);
    for (size_t axis = 0; axis < vars.size(); ++axis) {
      if (is_single(axis)) needed = builder_.both(needed, builder_.within(place(axis), from(axis), to(axis)));
    }
    evaluator_.when(needed, [&] {
      for (size_t axis = 0; axis < vars.size(); ++axis) {
        if (is_single(axis)) evaluator_.bind(vars[axis], evaluator_.indices().fixed(place(axis)));
      }
      const size_t lanes = stream_.lane_axis;
      const auto line = [&] {
        sweep(evaluator_, vars[lanes], from(lanes), to(lanes), stores, {past_caches, next_row_loads(stores, vars)});
      };
      if (const std::optional<size_t> axis = stream_.middle_axis) {
        evaluator_.loop({vars[*axis], from(*axis), to(*axis), 1, vars[*axis].extent()}, line);
      } else {
        line();
      }
    });
  }

  Evaluator& evaluator_;
  Builder& builder_;
  Stream stream_;
  Layout layout_;
  Coordinates begin_, end_;  // of the tile
  std::vector<const Memory*> memories_;
  bool past_caches_ = false;
};

}  // namespace

Launch cpu_stream(Evaluator& evaluator, const Formula& formula) { return CpuStream(evaluator, formula).write(); }

bool cpu_stream_fits(const Formula& formula) {
  if (formula.stages.size() > max_stages || cost(formula.roots()) > max_cpu_stream_cost) return false;
  const Stream stream(formula);
  const Layout layout(stream);
  return layout.bytes <= max_ring_bytes &&
         all_of(layout.rings, [&](const Ring& ring) { return ring.lines <= 2 * layout.height; });
}

}  // namespace sinter::jit
