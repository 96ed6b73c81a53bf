#include "schedule/gpu_window_layout.hpp"

#include <algorithm>
#include <limits>

#include "cost/instructions.hpp"
#include "tuning.hpp"

namespace sinter::jit {

GpuWindowLayout::GpuWindowLayout(const SlidingWindow& walked, const Target& target) : window(walked) {
  const int64_t limit = target.power_of_two_group();
  if (window.middle_axis) {
    across.items = std::min<int64_t>(16, limit / 8);
    down.items = std::min<int64_t>(16, limit / across.items);
    fit_halo(down, *window.middle_axis, 1);
  } else {
    // A light pipeline has registers for larger groups, which repeat less halo.
    const bool is_light = 3 * text_size(window.ir.roots()) <= tuning::max_pipeline_text(target);
    across.items = std::min(tuning::widest_strip(target) * (is_light ? 2 : 1) / window_lanes, limit);
    while (across.items > tuning::warp_items && across.items * window_lanes > window.frame[window.lane_axis])
      across.items /= 2;
  }
  fit_halo(across, window.lane_axis, window_lanes);
  choose_skews();

  const std::vector<Stage>& stages = window.ir.stages;
  for (size_t reader = 0; reader < stages.size(); ++reader) {
    for (const StageRead& read : window.reads[reader]) {
      if (!read.fixed()) {
        const int64_t age = skew[read.source] - skew[reader] - walk_offsets(read).low;
        line_buffer_rows[read.source] = std::max(line_buffer_rows[read.source], age + 1);
        continue;
      }
      for (int64_t lane = 0; lane < window_lanes; ++lane) {
        const Column column = column_of(reader, read, lane);
        oldest[column] = std::max(oldest[column], age_of(reader, read));
        if (!column.is_own()) posted.emplace(column.stage, column.lane);
      }
    }
  }
  const auto bytes = [&](size_t stage) { return int64_t{size_of(stages[stage].value->type)}; };
  for (const auto& [column, age] : oldest)
    registers += (column.is_own() ? age : age - 1) * ceil_div(bytes(column.stage), 4);
  for (const auto& [stage, lane] : posted) local_bytes += 2 * group_size() * bytes(stage);
  for (const auto& [stage, rows] : line_buffer_rows) local_bytes += rows * window_lanes * group_size() * bytes(stage);
}

Range GpuWindowLayout::walk_offsets(const StageRead& read) const {
  return window.walk_axis ? read.offsets[*window.walk_axis].range : Range{};
}

int64_t GpuWindowLayout::distance(size_t reader, const StageRead& read, size_t axis) const {
  return window.centre[reader][axis] - window.centre[read.source][axis];
}

Column GpuWindowLayout::column_of(size_t reader, const StageRead& read, int64_t lane) const {
  const auto away = [&](size_t axis) { return distance(reader, read, axis) + read.offsets[axis].usual; };
  const int64_t place = lane + away(window.lane_axis);
  return {read.source, window.middle_axis ? away(*window.middle_axis) : 0, floor_div(place, window_lanes),
          floor_mod(place, window_lanes)};
}

int64_t GpuWindowLayout::age_of(size_t reader, const StageRead& read) const {
  return skew[read.source] - skew[reader] - walk_offsets(read).low;
}

// Each stage is wrong a little further in from the tile's sides than its sources are.
void GpuWindowLayout::fit_halo(Span& span, size_t axis, int64_t per_item) const {
  const std::vector<Stage>& stages = window.ir.stages;
  const int64_t width = span.items * per_item;
  std::vector<Range> valid(stages.size(), {0, width - 1});
  Range stored{std::numeric_limits<int>::min(), std::numeric_limits<int>::max()};
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    for (const StageRead& read : window.reads[stage]) {
      const int64_t away = distance(stage, read, axis);
      valid[stage].low = std::max(valid[stage].low, valid[read.source].low - away - read.offsets[axis].range.low);
      valid[stage].high = std::min(valid[stage].high, valid[read.source].high - away - read.offsets[axis].range.high);
    }
    if (stages[stage].stores.empty()) continue;
    stored.low = std::max(stored.low, valid[stage].low + window.centre[stage][axis]);
    stored.high = std::min(stored.high, valid[stage].high + window.centre[stage][axis]);
  }
  span.before = round_up(stored.low, per_item);
  span.useful = floor_div(stored.high + 1 - span.before, per_item) * per_item;
}

void GpuWindowLayout::choose_skews() {
  const size_t count = window.ir.stages.size();
  std::vector<std::optional<int64_t>> earliest(count);
  skew.resize(count);
  for (size_t stage = count; stage-- > 0;) {
    skew[stage] = earliest[stage].value_or(0);
    if (!window.ir.stages[stage].stores.empty()) skew[stage] = std::max<int64_t>(skew[stage], 0);
    first_row = std::min(first_row, (window.walk_axis ? window.needed[stage][*window.walk_axis].low : 0) - skew[stage]);
    for (const StageRead& read : window.reads[stage]) {
      const bool own =
          read.fixed() && column_of(stage, read, 0).is_own() && column_of(stage, read, window_lanes - 1).is_own();
      const int64_t needed = skew[stage] + walk_offsets(read).high + (own ? 0 : 1);
      earliest[read.source] = std::max(earliest[read.source].value_or(needed), needed);
    }
  }
}

}  // namespace sinter::jit
