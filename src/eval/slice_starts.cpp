#include "eval/slice_starts.hpp"

#include <algorithm>
#include <tuple>

#include "tuning.hpp"

namespace sinter::lazy {
namespace {

/// Past the border that a CPU makes singly.
int64_t end_margin() { return jit::tuning::cpu_scalar_border + 2; }

}  // namespace

void SliceStarts::add(size_t node, const Op& op, const Shape& whole) {
  for (size_t axis = 0; axis < whole.size(); ++axis) {
    const AxisRule& rule = op.rules()[axis];
    const int64_t extent = whole[axis];
    if (rule.start < end_margin() || extent <= jit::tuning::short_reduction || rule.window_axis >= 0) continue;
    const int64_t count = op.is<ops::Update>() ? rule.count
                          : rule.axis < 0      ? 1
                                               : op.shape[static_cast<size_t>(rule.axis)];
    const int64_t last = rule.start + (count - 1) * rule.step;
    const jit::Range covered{std::min(rule.start, last), std::max(rule.start, last)};
    if (2 * covered.extent() <= extent && covered.within(end_margin(), extent - 1 - end_margin()))
      candidates_.push_back({node, axis, extent, rule.start, covered});
  }
}

void SliceStarts::choose_parameters(const std::function<bool(Slice&)>& may_move) {
  slices_ = std::move(candidates_);
  size_t kept = 0;
  for (Slice& slice : slices_) {
    if (may_move(slice)) slices_[kept++] = slice;
  }
  slices_.resize(kept);
  if (slices_.empty()) return;
  std::vector<Slice*> sorted;
  for (Slice& slice : slices_) sorted.push_back(&slice);
  std::sort(sorted.begin(), sorted.end(), [](const Slice* a, const Slice* b) {
    return std::tie(a->extent, a->covered.low) < std::tie(b->extent, b->covered.low);
  });
  std::vector<jit::Range> clusters;
  int64_t extent = 0;
  for (Slice* slice : sorted) {
    if (slice->extent != extent || slice->covered.low > clusters.back().high + jit::tuning::near_distance)
      clusters.push_back(slice->covered);
    extent = slice->extent;
    clusters.back().high = std::max(clusters.back().high, slice->covered.high);
    slice->parameter = clusters.size() - 1;
  }

  // A loop that runs up to an end must have starts of one kind, or its steps would not look alike.
  std::erase_if(slices_, [&](const Slice& slice) {
    const jit::Range& cluster = clusters[slice.parameter];
    const int64_t margin = end_margin() + jit::tuning::near_distance;
    return cluster.extent() > 2 * jit::tuning::near_distance + slice.covered.extent() &&
           !cluster.within(margin, slice.extent - 1 - margin);
  });

  // They are numbered as they are met, so that the key does not say which is the larger.
  std::vector<size_t> numbers(clusters.size(), SIZE_MAX);
  for (Slice& slice : slices_) {
    const jit::Range& cluster = clusters[slice.parameter];
    size_t& number = numbers[slice.parameter];
    if (number == SIZE_MAX) {
      number = values_.size();
      values_.push_back(cluster.low);
      const jit::Range range{end_margin(), slice.extent - end_margin() - cluster.extent()};
      parameters_.push_back({number, range, slice.extent, cluster.extent()});
    }
    slice.parameter = number;
  }
}

}  // namespace sinter::lazy
