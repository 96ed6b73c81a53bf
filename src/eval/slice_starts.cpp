#include "eval/slice_starts.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "base/containers.hpp"
#include "tuning.hpp"

namespace sinter::lazy {
namespace {

/// Past the border that a CPU makes singly.
int64_t end_margin() { return jit::tuning::cpu_scalar_border + 2; }

/// Slices of axes of one extent that lie near each other.
struct Cluster {
  jit::Range covered;
  int64_t widest;
  bool is_fixed;
  std::optional<size_t> parameter{};

  /// A loop that runs up to an end must have starts of one kind, or its steps would not look alike.
  bool may_move(int64_t extent) const {
    const int64_t margin = end_margin() + jit::tuning::near_distance;
    return !is_fixed &&
           (covered.extent() <= 2 * jit::tuning::near_distance + widest || covered.within(margin, extent - 1 - margin));
  }
};

/// By the extent, and by a place within each.
using Clusters = std::map<std::pair<int64_t, int64_t>, Cluster>;

/// The first that is not wholly before the slice, and far from it.
Clusters::iterator first_near(Clusters& clusters, const SliceStarts::Slice& slice) {
  const auto after = clusters.upper_bound({slice.extent, slice.covered.low});
  if (after == clusters.begin()) return after;
  const auto before = std::prev(after);
  const bool is_near = before->first.first == slice.extent &&
                       slice.covered.low <= before->second.covered.high + jit::tuning::near_distance;
  return is_near ? before : after;
}

void add_to(Clusters& clusters, const SliceStarts::Slice& slice) {
  const auto own = first_near(clusters, slice);
  Cluster joined{slice.covered, slice.covered.extent(), slice.is_fixed};
  auto end = own;
  for (; end != clusters.end() && end->first.first == slice.extent &&
         end->second.covered.low <= joined.covered.high + jit::tuning::near_distance;
       ++end) {
    const Cluster& near = end->second;
    joined = {{std::min(joined.covered.low, near.covered.low), std::max(joined.covered.high, near.covered.high)},
              std::max(joined.widest, near.widest),
              joined.is_fixed || near.is_fixed};
  }
  if (own == end) {
    clusters.emplace(std::pair(slice.extent, slice.covered.low), joined);
  } else {
    own->second = joined;
    clusters.erase(std::next(own), end);
  }
}

}  // namespace

SliceStarts::Slice::Slice(size_t place, const Op& op, size_t along, int64_t by, int64_t whole)
    : node(place), axis(along), extent(whole), start(op.rules()[along].start + by) {
  const AxisRule& rule = op.rules()[axis];
  const int64_t count = op.is<ops::Update>() ? rule.count
                        : rule.axis < 0      ? 1
                                             : op.shape[static_cast<size_t>(rule.axis)];
  const int64_t last = start + (count - 1) * rule.step;
  covered = rule.window_axis >= 0 ? jit::Range{0, extent} : jit::Range{std::min(start, last), std::max(start, last)};
}

bool SliceStarts::Slice::may_move() const {
  return extent > jit::tuning::short_reduction && 2 * covered.extent() <= extent &&
         covered.within(end_margin(), extent - 1 - end_margin());
}

std::optional<SliceStarts::Slice> SliceStarts::Slice::inner_end() const {
  const int64_t place = covered.low >= end_margin() ? covered.low : covered.high;
  if (place < end_margin() || place >= extent - end_margin()) return std::nullopt;
  Slice end = *this;
  end.covered = {place, place};
  end.is_fixed = true;
  return end;
}

SliceStarts::SliceStarts(const std::function<void(const Take&)>& for_each_slice) {
  Clusters clusters;
  for_each_slice([&](const Slice& slice) { add_to(clusters, slice); });
  if (!any_of(clusters, [](const auto& each) { return each.second.may_move(each.first.first); })) return;

  for_each_slice([&](const Slice& slice) {
    Cluster& cluster = first_near(clusters, slice)->second;
    if (!cluster.may_move(slice.extent)) return;
    // They are numbered as they are met, so that the key does not say which is the larger.
    if (!cluster.parameter) {
      cluster.parameter = values_.size();
      values_.push_back(cluster.covered.low);
      const jit::Range range{end_margin(), slice.extent - end_margin() - cluster.covered.extent()};
      parameters_.push_back({*cluster.parameter, range, slice.extent, cluster.covered.extent()});
    }
    slices_.emplace_back(slice).parameter = *cluster.parameter;
  });
}

}  // namespace sinter::lazy
