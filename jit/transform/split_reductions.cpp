#include "transform/split_reductions.hpp"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "transform/axes.hpp"

namespace sinter::jit {
namespace {

constexpr double lanes = 8;
/// The cost of joining lanes, in loads.
constexpr double join_cost = 6;

/// The cost of a load for each element, if lanes run along `var`.
double load_cost(const Index& index, const Var& var) {
  if (!index.uses(var)) return 0.5 / lanes;
  const Index line = straighten(index).line;
  const int64_t stride = line.linear_in(var) ? std::abs(line.stride(var)) : 1;
  return std::min(static_cast<double>(stride), lanes) / lanes;
}

int64_t length_of(const std::vector<Axis>& axes) {
  int64_t length = 1;
  for (const Axis& axis : axes) length *= axis.span;
  return length;
}

/// How many elements of a reduction one group or item should take.
int64_t block_length(int64_t results, int64_t length, double work_each, bool along_reductions, const Target& target) {
  const int64_t units = target.compute_units;
  if (!target.gpu_schedules) {
    // Lengths that ignore the count of cores keep a sum the same from machine to machine.
    if (along_reductions)
      return results >= 16 || length <= 65536 ? length : std::max<int64_t>(16384, round_up(length / 4096, 64));
    if ((results >= 4096 && work_each > 16) || length <= 512 || results * length <= 1 << 18) return length;
    return 256;
  }
  if (along_reductions) {
    if (results >= 4 * units || length <= 16384) return length;
    return std::max<int64_t>(4096, round_up(ceil_div(length * results, 64 * units), 1024));
  }
  const int64_t wanted = 8192 * units;
  if (2 * results >= wanted || length <= 64) return length;
  return std::max<int64_t>(32, round_up(ceil_div(length * results, wanted), 8));
}

/// The longest block whose group is short enough for a launch, as far as the partial results then fit the device.
int64_t longest_block(int64_t results, int64_t length, double work_each, bool along_reductions, const Target& target) {
  if (!target.gpu_schedules) return length;
  const double group_work = static_cast<double>(target.max_unit_work / Target::groups_per_unit);
  const double short_enough = group_work / (std::max(work_each, 1.0) * (along_reductions ? 1 : 256));
  const double room = static_cast<double>(target.max_buffer_bytes / 64) / static_cast<double>(results);
  return round_up(static_cast<int64_t>(std::max({short_enough, static_cast<double>(length) / room, 1.0})), 1024);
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

bool reductions_feed_each_other(const Exprs& reductions) {
  return any_of(reductions, [&](Expr reduction) {
    return any_of(reachable(reduction->operands), [&](Expr inner) { return contains(reductions, inner); });
  });
}

KernelIR split_off(KernelIR& ir, const Exprs& reductions, int64_t length, bool along_reductions,
                   std::vector<BufferPlan>& buffers) {
  Builder& builder = *ir.builder;
  Stage& stage = ir.stages[0];
  std::vector<Axis> axes = reductions[0]->axes;
  const std::vector<Var> blocks = cut_into_blocks(builder, axes, length);
  const Var block = builder.var(element_count(shape_of(blocks)));

  // The partial results lie so that both kernels run along memory.
  Stage partial{stage.domain, {}};
  partial.domain.insert(along_reductions ? partial.domain.end() : partial.domain.begin(), block);
  const Index place = flatten(Coordinates(partial.domain.begin(), partial.domain.end()), partial.shape());
  const Coordinates block_at = unflatten(block, shape_of(blocks));
  for (Axis& axis : axes) {
    for (size_t i = 0; i < blocks.size(); ++i) {
      axis.begin = axis.begin.substitute(blocks[i], block_at[i]);
      axis.end = axis.end.substitute(blocks[i], block_at[i]);
    }
  }

  std::unordered_map<Expr, Expr> joins;
  for (Expr reduction : reductions) {
    ExprNode first = *reduction;
    first.axes = axes;
    ExprNode second = *reduction;
    second.axes = {block};
    for (size_t part = 0; part < reduction->operands.size(); ++part) {
      const DType type = reduction->operands[part]->type;
      const Memory* memory = builder.memory({Memory::Space::global, type, partial.size(), buffers.size()});
      buffers.push_back({type, partial.size()});
      partial.stores.push_back({memory, place, builder.pick(builder.make(first), part), builder.truth(true)});
      second.operands[part] = builder.load(memory, {place});
    }
    joins[reduction] = builder.make(second);
  }
  rewrite(builder, stage,
          [&](Expr old, ExprNode& copy) { return joins.contains(old) ? joins[old] : builder.make(std::move(copy)); });
  return {ir.builder, {partial}};
}

bool lanes_run_along_reductions(const Stage& stage, const Target& target) {
  const Exprs reductions = outer_reductions(stage.roots());
  if (reductions.empty()) return false;
  if (stage.domain.empty() || !row_vars(stage).empty()) return true;
  const Var& across = stage.domain.back();
  double by_domain = 0;
  double by_reductions = 0;
  for (Expr reduction : reductions) {
    const auto length = static_cast<double>(length_of(reduction->axes));
    // Small reductions are bound by latency, which more lanes hide whatever the order of memory.
    if (target.gpu_schedules && length >= 64 && stage.size() <= 2048 &&
        length * static_cast<double>(stage.size()) <= 1 << 21) {
      return true;
    }
    by_reductions += join_cost + 2 * length / lanes;
    by_domain += 2 * length / std::min(static_cast<double>(across.extent()), lanes);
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
  for (size_t next = 0; may_split && next < outer_reductions(stage.roots()).size();) {
    Exprs reductions = outer_reductions(stage.roots());
    if (reductions_feed_each_other(reductions)) break;
    const bool along_reductions = lanes_run_along_reductions(stage, target);
    const std::vector<Axis> axes = reductions[next]->axes;
    const int64_t length = length_of(axes);
    const double work_each = work(reductions[next]->operands);
    const int64_t block = std::min(block_length(stage.size(), length, work_each, along_reductions, target),
                                   longest_block(stage.size(), length, work_each, along_reductions, target));
    if (block >= length) {
      ++next;
    } else if (target.gpu_schedules && axes.size() > 1) {
      flatten_axes(*ir.builder, stage, vars_of(axes));
    } else {
      std::erase_if(reductions, [&](Expr reduction) { return reduction->axes != axes; });
      partials.push_back(split_off(ir, reductions, block, along_reductions, buffers));
      partials.back().along_reductions = along_reductions;
      next = 0;
    }
  }
  ir.along_reductions = lanes_run_along_reductions(stage, target);
  return partials;
}

}  // namespace sinter::jit
