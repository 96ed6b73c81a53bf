#include "schedule/sliding_window.hpp"

#include <algorithm>

#include "base/containers.hpp"

namespace sinter::jit {
namespace {

void widen(std::optional<Range>& range, const Range& more) {
  range = range ? Range{std::min(range->low, more.low), std::max(range->high, more.high)} : more;
}

}  // namespace

bool StageRead::fixed() const {
  return all_of(offsets, [](const Offset& offset) { return offset.fixed(); });
}

SlidingWindow::SlidingWindow(const KernelIR& pipeline)
    : ir(pipeline), lane_axis(pipeline.lane_axis), frame(pipeline.stages.back().shape()) {
  const size_t rank = frame.size();
  const size_t count = ir.stages.size();
  for (size_t axis = 0; axis < lane_axis; ++axis) {
    if (((ir.offset_axes >> axis) & 1) != 0) (walk_axis ? middle_axis : walk_axis) = axis;
  }
  if (!walk_axis && lane_axis > 0) walk_axis = lane_axis - 1;

  for (const Stage& stage : ir.stages) {
    std::vector<StageRead>& own = reads.emplace_back();
    for (Expr read : find_all<forms::StageRead>(stage.roots())) {
      own.push_back({read, read->as<forms::StageRead>().stage, {}});
      for (size_t axis = 0; axis < rank; ++axis) {
        const std::optional<Offset> offset = offset_from(read->indices[axis], stage.domain[axis]);
        require(offset.has_value(), "a stage is read at no bounded offset");
        own.back().offsets.push_back(*offset);
      }
    }
    for (size_t axis = 0; axis < rank && !stage.stores.empty(); ++axis)
      frame[axis] = std::max(frame[axis], stage.domain[axis].extent());
  }

  needed.assign(count, std::vector<Range>(rank));
  centre.assign(count, std::vector<int64_t>(rank));
  for (size_t axis = 0; axis < rank; ++axis) {
    std::vector<std::optional<Range>> reach(count), usual(count);
    for (size_t stage = count; stage-- > 0;) {
      const bool stores = !ir.stages[stage].stores.empty();
      if (stores) widen(reach[stage], {});
      needed[stage][axis] = reach[stage].value_or(Range{});
      const Range middle = usual[stage].value_or(Range{});
      int64_t& own = centre[stage][axis] = floor_div(middle.low + middle.high, 2);
      // A stage that loads or stores is moved to where its accesses can be aligned.
      if (axis == lane_axis && (stores || reads[stage].empty())) own = floor_div(own + 2, 4) * 4;
      for (const StageRead& read : reads[stage]) {
        const Offset& offset = read.offsets[axis];
        widen(reach[read.source],
              {needed[stage][axis].low + offset.range.low, needed[stage][axis].high + offset.range.high});
        widen(usual[read.source], {own + offset.usual, own + offset.usual});
      }
    }
  }
}

Stage SlidingWindow::place(size_t index, const Coordinates& at,
                           const std::function<Expr(const StageRead&, const Coordinates&)>& read) const {
  Builder& builder = *ir.builder;
  Stage stage = ir.stages[index];
  // Along an axis that wraps, stages repeat without end, so a wrapped read is a plain offset.
  const auto moved = [&](Index coordinate) {
    for (size_t axis = 0; axis < at.size(); ++axis) {
      coordinate = coordinate.substitute(stage.domain[axis], wraps(axis) ? mod(at[axis], frame[axis]) : at[axis]);
    }
    return coordinate;
  };
  rewrite(builder, stage, [&](Expr old, ExprNode& copy) {
    for (Index& coordinate : copy.indices) coordinate = moved(coordinate);
    if (!old->is<forms::StageRead>()) return builder.make(std::move(copy));
    const StageRead& known =
        *std::find_if(reads[index].begin(), reads[index].end(), [&](const StageRead& r) { return r.expr == old; });
    for (size_t axis = 0; axis < at.size(); ++axis) {
      if (wraps(axis)) copy.indices[axis] = at[axis] + known.offsets[axis].usual;
    }
    return read(known, copy.indices);
  });
  for (Store& store : stage.stores) {
    for (size_t axis = 0; axis < at.size(); ++axis) store.index = store.index.substitute(stage.domain[axis], at[axis]);
  }
  return stage;
}

}  // namespace sinter::jit
