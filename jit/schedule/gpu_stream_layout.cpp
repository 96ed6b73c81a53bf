#include "schedule/gpu_stream_layout.hpp"

#include <algorithm>
#include <limits>

namespace sinter::jit {

GpuStreamLayout::GpuStreamLayout(const Stream& walked, const Target& target) : stream(walked) {
  const int64_t limit = target.power_of_two_group();
  if (stream.middle_axis) {
    across.items = std::min<int64_t>(16, limit / 8);
    down.items = std::min<int64_t>(16, limit / across.items);
    fit_halo(down, *stream.middle_axis, 1);
  } else {
    across.items = std::min<int64_t>(128, limit);
    while (across.items > 32 && across.items * stream_lanes > stream.frame[stream.lane_axis]) across.items /= 2;
  }
  fit_halo(across, stream.lane_axis, stream_lanes);
  choose_leads();

  const std::vector<Stage>& stages = stream.formula.stages;
  for (size_t reader = 0; reader < stages.size(); ++reader) {
    for (const StageRead& read : stream.reads[reader]) {
      if (!read.fixed()) {
        const int64_t age = lead[read.source] - lead[reader] - walk_offsets(read).low;
        ring_rows[read.source] = std::max(ring_rows[read.source], age + 1);
        continue;
      }
      for (int64_t lane = 0; lane < stream_lanes; ++lane) {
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
  for (const auto& [stage, rows] : ring_rows) local_bytes += rows * stream_lanes * group_size() * bytes(stage);
}

Range GpuStreamLayout::walk_offsets(const StageRead& read) const {
  return stream.walk_axis ? read.offsets[*stream.walk_axis].range : Range{};
}

int64_t GpuStreamLayout::distance(size_t reader, const StageRead& read, size_t axis) const {
  return stream.centre[reader][axis] - stream.centre[read.source][axis];
}

Column GpuStreamLayout::column_of(size_t reader, const StageRead& read, int64_t lane) const {
  const auto away = [&](size_t axis) { return distance(reader, read, axis) + read.offsets[axis].usual; };
  const int64_t place = lane + away(stream.lane_axis);
  return {read.source, stream.middle_axis ? away(*stream.middle_axis) : 0, floor_div(place, stream_lanes),
          floor_mod(place, stream_lanes)};
}

int64_t GpuStreamLayout::age_of(size_t reader, const StageRead& read) const {
  return lead[read.source] - lead[reader] - walk_offsets(read).low;
}

// Each stage is wrong a little further in from the tile's sides than its sources are.
void GpuStreamLayout::fit_halo(Span& span, size_t axis, int64_t per_item) const {
  const std::vector<Stage>& stages = stream.formula.stages;
  const int64_t width = span.items * per_item;
  std::vector<Range> valid(stages.size(), {0, width - 1});
  Range stored{std::numeric_limits<int>::min(), std::numeric_limits<int>::max()};
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    for (const StageRead& read : stream.reads[stage]) {
      const int64_t away = distance(stage, read, axis);
      valid[stage].low = std::max(valid[stage].low, valid[read.source].low - away - read.offsets[axis].range.low);
      valid[stage].high = std::min(valid[stage].high, valid[read.source].high - away - read.offsets[axis].range.high);
    }
    if (stages[stage].stores.empty()) continue;
    stored.low = std::max(stored.low, valid[stage].low + stream.centre[stage][axis]);
    stored.high = std::min(stored.high, valid[stage].high + stream.centre[stage][axis]);
  }
  span.before = round_up(stored.low, per_item);
  span.useful = floor_div(stored.high + 1 - span.before, per_item) * per_item;
}

void GpuStreamLayout::choose_leads() {
  const size_t count = stream.formula.stages.size();
  std::vector<std::optional<int64_t>> earliest(count);
  lead.resize(count);
  for (size_t stage = count; stage-- > 0;) {
    lead[stage] = earliest[stage].value_or(0);
    if (!stream.formula.stages[stage].stores.empty()) lead[stage] = std::max<int64_t>(lead[stage], 0);
    first_row = std::min(first_row, (stream.walk_axis ? stream.needed[stage][*stream.walk_axis].low : 0) - lead[stage]);
    for (const StageRead& read : stream.reads[stage]) {
      const bool own =
          read.fixed() && column_of(stage, read, 0).is_own() && column_of(stage, read, stream_lanes - 1).is_own();
      const int64_t needed = lead[stage] + walk_offsets(read).high + (own ? 0 : 1);
      earliest[read.source] = std::max(earliest[read.source].value_or(needed), needed);
    }
  }
}

}  // namespace sinter::jit
