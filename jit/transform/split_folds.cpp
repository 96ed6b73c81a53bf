#include "transform/split_folds.hpp"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "base/containers.hpp"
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
int64_t block_length(int64_t results, int64_t length, double work_each, bool along_folds, const Target& target) {
  const int64_t units = target.compute_units;
  if (!target.gpu_schedule()) {
    // Lengths that ignore the count of cores keep a sum the same from machine to machine.
    if (along_folds)
      return results >= 16 || length <= 65536 ? length : std::max<int64_t>(16384, round_up(length / 4096, 64));
    if ((results >= 4096 && work_each > 16) || length <= 512 || results * length <= 1 << 18) return length;
    return 256;
  }
  if (along_folds) {
    if (results >= 4 * units || length <= 16384) return length;
    return std::max<int64_t>(4096, round_up(ceil_div(length * results, 64 * units), 1024));
  }
  const int64_t wanted = 8192 * units;
  if (2 * results >= wanted || length <= 64) return length;
  return std::max<int64_t>(32, round_up(ceil_div(length * results, wanted), 8));
}

/// The longest block whose group is short enough for a launch, as far as the partial results then fit the device.
int64_t longest_block(int64_t results, int64_t length, double work_each, bool along_folds, const Target& target) {
  if (!target.gpu_schedule()) return length;
  const double group_work = static_cast<double>(target.max_unit_work / Target::groups_per_unit);
  const double short_enough = group_work / (std::max(work_each, 1.0) * (along_folds ? 1 : 256));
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

bool folds_feed_each_other(const Exprs& folds) {
  return any_of(folds, [&](Expr fold) {
    return any_of(reachable(fold->operands), [&](Expr inner) { return contains(folds, inner); });
  });
}

Formula split_off(Formula& formula, const Exprs& folds, int64_t length, bool along_folds,
                  std::vector<BufferPlan>& buffers) {
  Builder& builder = *formula.builder;
  Stage& stage = formula.stages[0];
  std::vector<Axis> axes = folds[0]->axes;
  const std::vector<Var> blocks = cut_into_blocks(builder, axes, length);
  const Var block = builder.var(element_count(shape_of(blocks)));

  // The partial results lie so that both kernels run along memory.
  Stage partial{stage.domain, {}};
  partial.domain.insert(along_folds ? partial.domain.end() : partial.domain.begin(), block);
  const Index place = flatten(Coordinates(partial.domain.begin(), partial.domain.end()), partial.shape());
  const Coordinates block_at = unflatten(block, shape_of(blocks));
  for (Axis& axis : axes) {
    for (size_t i = 0; i < blocks.size(); ++i) {
      axis.begin = axis.begin.substitute(blocks[i], block_at[i]);
      axis.end = axis.end.substitute(blocks[i], block_at[i]);
    }
  }

  std::unordered_map<Expr, Expr> joins;
  for (Expr fold : folds) {
    ExprNode first = *fold;
    first.axes = axes;
    ExprNode second = *fold;
    second.axes = {block};
    for (size_t part = 0; part < fold->operands.size(); ++part) {
      const DType type = fold->operands[part]->type;
      const Memory* memory = builder.memory({Memory::Space::global, type, partial.size(), buffers.size()});
      buffers.push_back({type, partial.size()});
      partial.stores.push_back({memory, place, builder.pick(builder.make(first), part), builder.truth(true)});
      second.operands[part] = builder.load(memory, {place});
    }
    joins[fold] = builder.make(second);
  }
  rewrite(builder, stage,
          [&](Expr old, ExprNode& copy) { return joins.contains(old) ? joins[old] : builder.make(std::move(copy)); });
  return {formula.builder, {partial}};
}

bool lanes_run_along_folds(const Stage& stage, const Target& target) {
  const Exprs folds = outer_folds(stage.roots());
  if (folds.empty()) return false;
  if (stage.domain.empty() || !row_vars(stage).empty()) return true;
  const Var& across = stage.domain.back();
  double by_domain = 0;
  double by_folds = 0;
  for (Expr fold : folds) {
    const auto length = static_cast<double>(length_of(fold->axes));
    // Small reductions are bound by latency, which more lanes hide whatever the order of memory.
    if (target.gpu_schedule() && length >= 64 && stage.size() <= 2048 &&
        length * static_cast<double>(stage.size()) <= 1 << 21) {
      return true;
    }
    by_folds += join_cost + 2 * length / lanes;
    by_domain += 2 * length / std::min(static_cast<double>(across.extent()), lanes);
    for (Expr load : find_all(fold->operands, Form::load)) {
      const bool repeats = any_of(fold->axes, [&](const Axis& axis) { return load->free.has(axis.var); });
      const double times = repeats ? length : 1;
      by_domain += times * load_cost(load->indices[0], across);
      by_folds += repeats ? times * load_cost(load->indices[0], fold->axes.back().var) : 1;
    }
  }
  return by_folds < by_domain;
}

}  // namespace

std::vector<Formula> split_folds(Formula& formula, std::vector<BufferPlan>& buffers, const Target& target) {
  std::vector<Formula> partials;
  if (formula.streamed()) return partials;
  Stage& stage = formula.stages[0];
  const bool may_split = row_vars(stage).empty() && stage.domain.size() < max_rank;
  for (size_t next = 0; may_split && next < outer_folds(stage.roots()).size();) {
    Exprs folds = outer_folds(stage.roots());
    if (folds_feed_each_other(folds)) break;
    const bool along_folds = lanes_run_along_folds(stage, target);
    const std::vector<Axis> axes = folds[next]->axes;
    const int64_t length = length_of(axes);
    const double work_each = work(folds[next]->operands);
    const int64_t block = std::min(block_length(stage.size(), length, work_each, along_folds, target),
                                   longest_block(stage.size(), length, work_each, along_folds, target));
    if (block >= length) {
      ++next;
    } else if (target.gpu_schedule() && axes.size() > 1) {
      flatten_axes(*formula.builder, stage, vars_of(axes));
    } else {
      std::erase_if(folds, [&](Expr fold) { return fold->axes != axes; });
      partials.push_back(split_off(formula, folds, block, along_folds, buffers));
      partials.back().along_folds = along_folds;
      next = 0;
    }
  }
  formula.along_folds = lanes_run_along_folds(stage, target);
  return partials;
}

}  // namespace sinter::jit
