#include "fuse/stages.hpp"

#include <bit>
#include <cstdlib>
#include <set>

#include "base/containers.hpp"
#include "fuse/costs.hpp"
#include "fuse/reads.hpp"
#include "ir/kernel_ir.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// A fusion as it would be with one more stage.
struct Widened {
  Fusion fusion;
  /// How far apart the stage's readers lie along the lanes.
  int64_t halo;
};

/// The most rows that one stage can keep: in registers, or in line buffers of the narrowest strip.
int64_t max_rows(const Target& target) {
  return target.gpu_schedules ? tuning::gpu_window_registers / tuning::gpu_lanes
                              : tuning::cpu_line_buffer_bytes / (tuning::widest_strip.cpu / 2);
}

/// The last axis or, past one without offsets that would leave most lanes idle, as colour does, the one before.
size_t lane_axis_for(const Fusion& fusion, const Shape& extents, const Target& target) {
  const size_t last = extents.size() - 1;
  if (fusion.nests.size() > 1) return fusion.lane_axis;
  if (last == 0 || (fusion.offset_axes >> last & 1) != 0) return last;
  const auto stride = static_cast<double>(extents[last]);
  return stride * idle_lanes(extents[last - 1], target) < idle_lanes(extents[last], target) ? last - 1 : last;
}

/// Nothing, unless a window can serve those uses of a value of `shape`.
std::optional<Widened> widen(const Placement& placement, size_t index, const std::vector<Use*>& uses,
                             const Shape& shape, const Target& target) {
  const Shape extents = squeezed(shape);
  const size_t rank = extents.size();
  Fusion fusion = placement.fusions[index];
  if (fusion.has_inner_loop || fusion.is_closed() || rank == 0 || target.sizes_vary) return std::nullopt;
  if (target.gpu_schedules && target.max_group_size < 2 * tuning::warp_items) return std::nullopt;

  const int64_t furthest = tuning::widest_strip(target) / 2;
  std::vector<Range> reach(rank, {furthest, -furthest});
  for (const Use* use : uses) {
    const std::vector<Var>& domain = placement.nests[use->nest].domain;
    if (domain.size() != rank || !use->reductions.empty() || use->gathers > 0) return std::nullopt;
    const Coordinates at = squeeze(use->at, shape);
    for (size_t axis = 0; axis < rank; ++axis) {
      const std::optional<Offset> offset = offset_from(at[axis], domain[axis]);
      if (!offset || !offset->range.within(-furthest, furthest)) return std::nullopt;
      if (offset->period != 0 && offset->period != extents[axis]) return std::nullopt;
      if (offset->usual != 0 || !offset->fixed()) fusion.offset_axes |= 1U << axis;
      if (offset->period != 0) fusion.periodic_axes |= 1U << axis;
      if (!offset->fixed()) fusion.clamped_axes |= 1U << axis;
      reach[axis] = {std::min(reach[axis].low, offset->range.low), std::max(reach[axis].high, offset->range.high)};
    }
  }
  if ((fusion.periodic_axes & fusion.clamped_axes) != 0) return std::nullopt;
  const size_t lanes = fusion.lane_axis = lane_axis_for(fusion, extents, target);
  if (fusion.offset_axes >> lanes > 1 || std::popcount(fusion.offset_axes | 1U << lanes) > 3) return std::nullopt;
  for (size_t axis = 0; axis < rank; ++axis) {
    if (axis != lanes && reach[axis].extent() > max_rows(target) + 1) return std::nullopt;
    // Stages agree beyond the ends of a periodic axis only if they share the period.
    const auto differs = [&](size_t nest) { return placement.nests[nest].domain[axis].extent() != extents[axis]; };
    if ((fusion.periodic_axes >> axis & 1) != 0 && any_of(fusion.nests, differs)) return std::nullopt;
  }
  return Widened{std::move(fusion), std::max<int64_t>(reach[lanes].extent() - 1, 0)};
}

/// A GPU keeps fixed offsets in registers, and clamped ones only in local memory. So a padded array is a stage, and
/// what it pads is another, which is then read through a clamp just once.
bool spares_clamps(const Problem& problem, const Placement& placement, NodeId id, size_t fusion) {
  const TapeNode& node = problem.tape[id];
  const std::vector<Use>& uses = placement.uses.at(id);
  const bool follows_stencil = problem.estimates[id].follows_stencil;
  const auto clamps = [](const AxisRule& rule) {
    return rule.border != Border::constant && rule.border != Border::wrap;
  };
  if (node.is<ops::View>() && any_of(node.rules(), clamps))
    return std::ssize(uses) > (placement.is_pipeline(fusion) || follows_stencil ? 1 : tuning::max_bordered_loads);
  return !node.only_moves_indices() && follows_stencil && placement.is_pipeline(fusion) &&
         any_of(uses[0].at, [](const Index& index) { return straighten(index).excess.extent() > 1; });
}

}  // namespace

std::optional<size_t> stage(const Problem& problem, Placement& placement, NodeId id, size_t fusion,
                            double alternative) {
  const Shape& shape = problem.tape[id].shape;
  const std::vector<Use*> readers = placement.uses_in(id, fusion);
  std::optional<Widened> widened = widen(placement, fusion, readers, shape, problem.target);
  if (!widened) return std::nullopt;
  const int64_t width = squeezed(shape)[widened->fusion.lane_axis];
  if (cost_of_stage(problem, id, width, widened->halo, !placement.is_pipeline(fusion)) > alternative)
    return std::nullopt;

  placement.fusions[fusion] = std::move(widened->fusion);
  const size_t nest = placement.new_nest(fusion, shape);
  for (Use* use : readers) {
    use->way = Use::Way::read_stage;
    use->source_nest = nest;
  }
  placement.nests[nest].staged = placement.own_use(id, nest);
  return nest;
}

bool stage_if_better(const Problem& problem, Placement& placement, NodeId id, double alternative) {
  const TapeNode& node = problem.tape[id];
  const size_t uses = placement.uses[id].size();
  const std::optional<size_t> fusion = placement.sole_fusion(id);
  if (!problem.fuse || !fusion || node.is<ops::Iota>()) return false;
  if (problem.target.gpu_schedules && spares_clamps(problem, placement, id, *fusion)) {
    alternative += static_cast<double>(node.size()) * static_cast<double>(uses * 4 * tuning::stage_instructions);
  } else if (node.only_moves_indices() || cheap_to_repeat(problem.estimates[id], uses)) {
    return false;
  }
  return stage(problem, placement, id, *fusion, alternative).has_value();
}

std::optional<size_t> join_pipeline(const Problem& problem, Placement& placement, size_t fusion, const Shape& shape) {
  const Shape frame = shape_of(placement.nests[placement.fusions[fusion].nests[0]].domain);
  // Every stage is computed over the frame that covers them all.
  const auto is_near = [](int64_t a, int64_t b) {
    return 8 * (std::abs(a - b) - 2 * tuning::near_distance) <= std::min(a, b);
  };
  if (!std::equal(frame.begin(), frame.end(), shape.begin(), shape.end(), is_near)) return std::nullopt;
  if (!widen(placement, fusion, {}, shape, problem.target)) return std::nullopt;
  return placement.new_nest(fusion, shape);
}

void stage_shared_loads(const Problem& problem, Placement& placement) {
  for (auto& [id, uses] : placement.uses) {
    std::set<size_t> loaders;
    for (const Use& use : uses) {
      if (use.way == Use::Way::load && placement.is_pipeline(placement.fusion_of(use)))
        loaders.insert(placement.fusion_of(use));
    }
    for (const size_t fusion : loaders) {
      const auto loads = static_cast<double>(placement.uses_in(id, fusion).size());
      const double spared = (loads - 1) * cost_of_bytes(problem.tape[id].bytes(), problem.target);
      if (loads > 1 && stage(problem, placement, id, fusion, spared)) uses.back().way = Use::Way::load;
    }
  }
}

}  // namespace sinter::jit
