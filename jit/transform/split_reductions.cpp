#include "transform/split_reductions.hpp"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "transform/axes.hpp"
#include "transform/contraction.hpp"
#include "transform/transposition.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

constexpr double usual_lanes = 8;
/// The cost of joining lanes, in loads.
constexpr double join_cost = 6;

/// The cost of a load for each element, if lanes run along `var`.
double load_cost(const Index& index, const Var& var) {
  if (!index.uses(var)) return 0.5 / usual_lanes;
  const Index line = straighten(index).line;
  const int64_t stride = line.linear_in(var) ? std::abs(line.stride(var)) : 1;
  return std::min(static_cast<double>(stride), usual_lanes) / usual_lanes;
}

int64_t length_of(const std::vector<Axis>& axes) {
  int64_t length = 1;
  for (const Axis& axis : axes) length *= axis.span;
  return length;
}

/// How many elements of a reduction one group or item should take. Those that are heavy count for several.
int64_t block_length(int64_t results, int64_t length, double work_each, bool along_reductions, const Target& target) {
  const auto weight = std::max<int64_t>(static_cast<int64_t>(work_each) / (4 * tuning::light_text), 1);
  if (along_reductions) {
    // A CPU's lengths ignore its count of cores, which keeps a sum the same from machine to machine.
    const int64_t units = target.gpu_schedules ? target.compute_units : 2;
    if (results >= tuning::rows_to_fill_unit(target) * units || length <= tuning::longest_lone_row(target) / weight)
      return length;
    const int64_t pass = target.gpu_schedules ? tuning::gpu_group * (weight > 1 ? 1 : tuning::gpu_lanes) : 64;
    const int64_t even =
        target.gpu_schedules ? ceil_div(length * results, tuning::gpu_row_blocks_per_unit * units) : length / 4096;
    return round_up(std::max({tuning::shortest_row_block(target) / weight, even, int64_t{1}}), pass);
  }
  const int64_t shortest = tuning::shortest_column_block(target);
  if (length <= 2 * shortest) return length;
  if (!target.gpu_schedules) {
    const bool is_busy = results >= 4 * tuning::cpu_column_strip && work_each > 16;
    return is_busy || results * length * weight <= tuning::cpu_work_per_item ? length : shortest;
  }
  const int64_t wanted = tuning::gpu_column_items_per_unit * target.compute_units;
  return 2 * results >= wanted ? length : std::max(shortest, round_up(ceil_div(length * results, wanted), 8));
}

/// The longest block whose group is short enough for a launch.
int64_t longest_block(int64_t length, double work_each, bool along_reductions, const Target& target) {
  if (!target.gpu_schedules) return length;
  const int64_t item_work = target.max_unit_work / Target::groups_per_unit / (along_reductions ? 1 : tuning::gpu_group);
  return round_up(static_cast<int64_t>(std::max(static_cast<double>(item_work) / std::max(work_each, 1.0), 1.0)), 1024);
}

/// The shortest whose partial results fit a buffer with room to spare, as doubles.
int64_t shortest_block(int64_t results, int64_t length, const Target& target) {
  return ceil_div(length, std::max<int64_t>(target.max_buffer_bytes / 64 / results, 1));
}

/// Cuts the axes into blocks of about `length` elements, and returns the variables that number the blocks.
std::vector<Var> cut_into_blocks(Builder& builder, std::vector<Axis>& axes, int64_t length) {
  std::vector<Var> blocks;
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    const int64_t extent = axis->span;
    const int64_t span = std::clamp<int64_t>(length, 1, extent);
    length /= extent;
    if (span == extent) continue;
    const Var block = builder.var(ceil_div(extent, span));
    blocks.insert(blocks.begin(), block);
    *axis = Axis(axis->var, Index(block) * span, min(Index(block) * span + span, extent), 1, span);
  }
  return blocks;
}

/// The kernel that computes `reductions` over the `axes` of a block, at each point of `domain`. What is left in `ir`
/// reduces those results over `rest`.
KernelIR split_off(KernelIR& ir, const Exprs& reductions, const std::vector<Axis>& axes, const std::vector<Var>& domain,
                   const std::vector<Var>& rest, std::vector<BufferPlan>& buffers) {
  Builder& builder = *ir.builder;
  Stage partial{domain, {}};
  const Index place = flatten(Coordinates(domain.begin(), domain.end()), partial.shape());
  std::unordered_map<Expr, Expr> joins;
  for (Expr reduction : reductions) {
    Memories parts;
    for (Expr part : reduction->operands) {
      parts.push_back(builder.memory({Memory::Space::global, part->type, partial.size(), buffers.size()}));
      buffers.push_back({part->type, partial.size()});
    }
    Expr in_block = builder.reduction(reduction->combiner(), reduction->operands, axes);
    append(partial.stores, store_parts(builder, parts, place, builder.parts(in_block)));
    joins[reduction] =
        builder.reduction(reduction->combiner(), load_parts(builder, parts, place), {rest.begin(), rest.end()});
  }
  rewrite(builder, ir.stages[0],
          [&](Expr old, ExprNode& copy) { return joins.contains(old) ? joins[old] : builder.make(std::move(copy)); });
  return {.builder = ir.builder, .stages = {partial}, .is_specialised = ir.is_specialised};
}

KernelIR split_into_blocks(KernelIR& ir, const Exprs& reductions, int64_t length, bool along_reductions,
                           std::vector<BufferPlan>& buffers) {
  std::vector<Axis> axes = reductions[0]->axes;
  const std::vector<Var> blocks = cut_into_blocks(*ir.builder, axes, length);
  const Var block = ir.builder->var(element_count(shape_of(blocks)));
  const Coordinates block_at = unflatten(block, shape_of(blocks));
  for (Axis& axis : axes) {
    for (size_t i = 0; i < blocks.size(); ++i) {
      axis.begin = axis.begin.substitute(blocks[i], block_at[i]);
      axis.end = axis.end.substitute(blocks[i], block_at[i]);
    }
  }
  // The partial results lie so that both kernels run along memory.
  std::vector<Var> domain = ir.stages[0].domain;
  domain.insert(along_reductions ? domain.end() : domain.begin(), block);
  KernelIR partial = split_off(ir, reductions, axes, domain, {block}, buffers);
  partial.along_reductions = along_reductions;
  return partial;
}

/// Where some loads run along the reductions' last axis and some across it, no choice of lanes suits all. That axis is
/// then cut into blocks that a tile holds.
std::optional<KernelIR> split_into_tiles(KernelIR& ir, std::vector<BufferPlan>& buffers, const Target& target) {
  const Stage& stage = ir.stages[0];
  const Exprs reductions = find_all<forms::Reduction>(stage.roots());
  if (!ir.is_specialised || reductions.empty() || feed_each_other(reductions)) return std::nullopt;
  if (any_of(reductions, [&](Expr other) { return other->axes != reductions[0]->axes; })) return std::nullopt;
  if (outer_reductions(stage.roots()) != reductions) return std::nullopt;
  std::vector<Var> rest = vars_of(reductions[0]->axes);
  std::vector<Var> domain = stage.domain;
  append(domain, rest);
  if (domain.size() > max_rank) return std::nullopt;

  const Var down = rest.back();
  const Stage elements{.domain = domain, .stores = {}, .operands = reductions};
  const Exprs loads = find_all<forms::Load>(reductions);
  for (const Var across : std::vector<Var>(domain)) {
    if (across == down || !any_of(loads, [&](Expr load) { return runs_along(load, across, down); })) continue;
    const std::optional<Transposition> tiles = find_transposition(elements, across, down, target);
    if (!tiles || tiles->side < shortest_block(elements.size() / down.extent(), down.extent(), target)) continue;
    const Var block = ir.builder->var(ceil_div(down.extent(), tiles->side));
    const Index top = Index(block) * tiles->side;
    rest.back() = domain.back() = block;
    std::erase(domain, across);
    domain.push_back(across);
    const Axis rows(down, top, min(top + tiles->side, down.extent()), 1, tiles->side);
    KernelIR partial = split_off(ir, reductions, {rows}, domain, rest, buffers);
    partial.tiled_reduction = down;
    simplify_axes(ir);
    return partial;
  }
  return std::nullopt;
}

bool lanes_run_along_reductions(const Stage& stage, const Target& target) {
  const Exprs reductions = outer_reductions(stage.roots());
  if (any_of(stage.stores, std::mem_fn(&Store::reduces_columns))) return true;
  if (reductions.empty()) return false;
  if (stage.domain.empty() || !row_vars(stage).empty()) return true;
  const Var& across = stage.domain.back();
  double by_domain = 0;
  double by_reductions = 0;
  for (Expr reduction : reductions) {
    const auto length = static_cast<double>(length_of(reduction->axes));
    // Small reductions are bound by latency, which more lanes hide whatever the order of memory.
    if (target.gpu_schedules && length >= 64 && stage.size() <= tuning::gpu_few_results &&
        length * static_cast<double>(stage.size()) <= static_cast<double>(tuning::gpu_small_reduction)) {
      return true;
    }
    by_reductions += join_cost + 2 * length / usual_lanes;
    by_domain += 2 * length / std::min(static_cast<double>(across.extent()), usual_lanes);
    for (Expr load : find_all<forms::Load>(reduction->operands)) {
      const bool repeats = any_of(reduction->axes, [&](const Axis& axis) { return load->free.has(axis.var); });
      const double times = repeats ? length : 1;
      by_domain += times * load_cost(load->indices[0], across);
      by_reductions += repeats ? times * load_cost(load->indices[0], reduction->axes.back().var) : 1;
    }
  }
  return by_reductions < by_domain;
}

}  // namespace

std::vector<KernelIR> split_reductions(KernelIR& ir, std::vector<BufferPlan>& buffers, const Target& target) {
  std::vector<KernelIR> partials;
  if (ir.is_pipeline()) return partials;
  Stage& stage = ir.stages[0];
  const bool may_split = row_vars(stage).empty() && stage.domain.size() < max_rank;
  if (ir.is_contraction) {
    const Contraction product(stage);
    const int64_t block = round_up(
        std::max(depth_per_group(stage, target), shortest_block(stage.size(), product.depth.span, target)), 64);
    if (!may_split || block >= product.depth.span) return partials;
    partials.push_back(split_into_blocks(ir, {product.sum}, block, false, buffers));
    partials.back().is_contraction = std::exchange(ir.is_contraction, false);
    ir.is_specialised = is_large(stage, target);
  }
  if (std::optional<KernelIR> tiled = may_split ? split_into_tiles(ir, buffers, target) : std::nullopt)
    partials.push_back(std::move(*tiled));
  for (size_t next = 0; may_split && next < outer_reductions(stage.roots()).size();) {
    Exprs reductions = outer_reductions(stage.roots());
    if (feed_each_other(reductions)) break;
    const bool along_reductions = lanes_run_along_reductions(stage, target);
    const std::vector<Axis> axes = reductions[next]->axes;
    const int64_t length = length_of(axes);
    const double work_each = work(reductions[next]->operands);
    const int64_t wanted = std::min(block_length(stage.size(), length, work_each, along_reductions, target),
                                    longest_block(length, work_each, along_reductions, target));
    const int64_t shortest = shortest_block(stage.size(), length, target);
    const int64_t block = wanted >= shortest ? wanted : round_up(shortest, 64);
    if (block >= length) {
      ++next;
    } else if (target.gpu_schedules && axes.size() > 1) {
      flatten_axes(*ir.builder, stage, vars_of(axes));
    } else {
      std::erase_if(reductions, [&](Expr reduction) { return reduction->axes != axes; });
      partials.push_back(split_into_blocks(ir, reductions, block, along_reductions, buffers));
      ir.is_specialised = is_large(stage, target);
      next = 0;
    }
  }
  ir.along_reductions = lanes_run_along_reductions(stage, target);
  return partials;
}

}  // namespace sinter::jit
