#include "api/derivatives/checkpoints.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sinter::detail::derivatives {
namespace {

/// Fewer segments, or fewer bytes, would not repay a second pass forwards.
constexpr double min_segments = 6, min_kept_bytes = 4 << 20;
/// Entries. Bounds on the share of launches, and on a plan's time.
constexpr double shortest_segment = 32, longest_segment = 4096;

/// What its derivative reads, roughly: the operands of a function that is not linear.
double bytes_kept_by(const Trace& trace, const Trace::Entry& entry, std::vector<bool>& is_kept) {
  const Op& op = *entry.op;
  const bool is_linear = op.only_moves_indices() || op.is<ops::Update>() || op.maps(Opcode::add) ||
                         op.maps(Opcode::subtract) ||
                         (op.is<ops::Reduce>() && op.as<ops::Reduce>().combiner == Combiner::sum);
  const std::span<const Place> inputs = trace.inputs_of(entry);
  double bytes = 0;
  for (size_t i = 0; i < inputs.size() && entry.needs_derivative && !is_linear; ++i) {
    if (is_kept[inputs[i]] || (op.maps(Opcode::multiply) && !trace.entries[inputs[1 - i]].is_active)) continue;
    is_kept[inputs[i]] = true;
    bytes += static_cast<double>(trace.entries[inputs[i]].op->bytes());
  }
  return bytes;
}

/// For each place, the bytes that cross a cut just before it. What stays to the end, or was given, costs no cut
/// anything.
std::vector<double> crossing_bytes(const Trace& trace) {
  std::vector<double> bytes(trace.size() + 2);
  for (Place place = 0; place < trace.size(); ++place) {
    const Trace::Entry& entry = trace.entries[place];
    if (!entry.is_needed || entry.given || entry.last_reader - place > trace.size() / 2) continue;
    bytes[place + 1] += static_cast<double>(entry.op->bytes());
    bytes[entry.last_reader + 1] -= static_cast<double>(entry.op->bytes());
  }
  std::partial_sum(bytes.begin(), bytes.end(), bytes.begin());
  return bytes;
}

}  // namespace

std::vector<Place> choose_segments(const Trace& trace) {
  const Place size = trace.size();
  std::vector<bool> is_kept(size);
  double kept = 0;
  for (const Trace::Entry& entry : trace.entries) kept += bytes_kept_by(trace, entry, is_kept);
  const std::vector<double> crossing = crossing_bytes(trace);
  const double state = std::max(*std::min_element(&crossing[size / 3], &crossing[2 * size / 3 + 1]), 1.0);
  double count = std::sqrt(kept / state);
  if (count < min_segments || kept < min_kept_bytes) count = 1;
  const auto length = static_cast<Place>(std::clamp(size / count, shortest_segment, longest_segment));

  // Ties go by the ops that follow, so that a loop is cut at the same place of each step, and its segments share a
  // plan.
  const auto badness = [&](Place place) {
    return std::tuple(crossing[place], trace.entries[place].op->number(), trace.entries[place + 1].op->number());
  };
  std::vector<Place> starts{0};
  while (starts.back() + length + length / 4 + 1 < size) {
    Place best = starts.back() + length - length / 8;
    for (Place place = best; place < starts.back() + length + length / 4; ++place) {
      if (badness(place) < badness(best)) best = place;
    }
    starts.push_back(best);
  }
  starts.push_back(size);
  return starts;
}

}  // namespace sinter::detail::derivatives
