#include "cost/model.hpp"

#include <cstdlib>
#include <map>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "transform/axes.hpp"
#include "transform/transposition.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// The axis that the lanes run along where the load is made.
std::optional<Var> lanes_of(Expr load, const KernelIR& ir, const Exprs& outer) {
  const std::vector<Var>& domain = ir.stages[0].domain;
  if (!ir.along_reductions) return domain.empty() ? std::nullopt : std::optional(domain.back());
  for (Expr reduction : outer) {
    if (load->free.has(reduction->axes.back().var)) return reduction->axes.back().var;
  }
  return std::nullopt;
}

double cost_of_strided_loads(const KernelIR& ir, const Target& target) {
  const Stage& stage = ir.stages[0];
  const Exprs roots = stage.roots();
  const Exprs outer = outer_reductions(roots);
  const std::optional<Transposition> tiles = ir.along_reductions ? std::nullopt : find_tiles(ir, target);
  std::vector<Axis> axes;
  for (Expr reduction : find_all<forms::Reduction>(roots)) {
    for (const Axis& axis : reduction->axes) add_once(axes, axis);
  }
  std::map<std::pair<const Memory*, Index>, double> costs;  // neighbours of one element come with it
  for (Expr load : find_all<forms::Load>(roots)) {
    const std::optional<Var> lanes = lanes_of(load, ir, outer);
    const Index line = straighten(load->indices[0]).line;
    if (!lanes || std::abs(line.stride(*lanes)) < tuning::shortest_tile_side) continue;
    if (tiles && contains(tiles->loads, load)) continue;
    auto count = static_cast<double>(stage.size());
    for (const Axis& axis : axes) {
      if (load->free.has(axis.var) && !contains(stage.domain, axis.var)) count *= static_cast<double>(axis.span);
    }
    const bool is_cold = 8 * load->memory()->size * size_of(load->type) > target.cache_bytes;
    const auto each = is_cold ? tuning::instructions_per_cold_strided_load : tuning::instructions_per_strided_load;
    costs[{load->memory(), line - line.constant()}] = count * static_cast<double>(each(target));
  }
  double total = 0;
  for (const auto& [place, cost] : costs) total += cost;
  return total;
}

}  // namespace

double cost_of_bytes(int64_t bytes, const Target& target) {
  return static_cast<double>(bytes) * static_cast<double>(tuning::instructions_per_byte(target));
}

double cost_of_launch(const Target& target) { return static_cast<double>(tuning::instructions_per_launch(target)); }

double idle_lanes(int64_t width, const Target& target) {
  const int64_t narrowest = target.gpu_schedules ? tuning::warp_items * tuning::gpu_lanes : tuning::cpu_lanes;
  return std::max(static_cast<double>(narrowest) / static_cast<double>(width), 1.0);
}

Cost cost_of(const KernelIR& ir, const Schedule& schedule, const Traffic& traffic, const Target& target) {
  double instructions = 0;
  for (const Stage& stage : ir.stages) {
    const int64_t rows = stage.size() / element_count(shape_of(row_vars(stage)));
    instructions +=
        work(stage.roots()) * static_cast<double>(rows) * static_cast<double>(stage.step ? stage.step->extent() : 1);
  }
  const double busy = std::max(instructions, cost_of_bytes(traffic.bytes_read + traffic.bytes_written, target));
  const double launch = cost_of_launch(target);
  if (ir.is_pipeline() || ir.is_recurrence() || ir.is_contraction) return {launch + busy, launch + busy};
  const auto items = static_cast<double>(schedule.group.extent()) * static_cast<double>(schedule.item.extent());
  // An item waits for each load of a reduction within another, so more items are needed to hide that.
  const bool nests = find_all<forms::Reduction>(ir.roots()).size() > outer_reductions(ir.roots()).size();
  const int64_t wanted = tuning::items_to_fill_unit(target) * (nests && target.gpu_schedules ? tuning::gpu_lanes : 1);
  const double fill = std::min(items / static_cast<double>(wanted * target.compute_units), 1.0);
  // A CPU cannot cut such a reduction into blocks that stay in cache, which has cost 2 to 9 times. That is not held
  // against one with more results than its sources have elements, since storing those would raise the peak of memory.
  const bool is_unblocked =
      nests && !target.gpu_schedules && 4 * points_of(ir.stages[0]) <= static_cast<double>(traffic.bytes_read);
  return {launch + (busy * (is_unblocked ? 3 : 1) + cost_of_strided_loads(ir, target)) / fill, launch + busy};
}

}  // namespace sinter::jit
