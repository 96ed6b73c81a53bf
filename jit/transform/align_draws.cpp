#include "transform/align_draws.hpp"

#include <algorithm>
#include <map>

#include "base/containers.hpp"
#include "transform/combine.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// How far the draws along `var` start into the longest run that a schedule makes at once.
int64_t place_in_run(const Var& var, const Exprs& varying, const Target& target) {
  const int64_t run = target.gpu_schedules ? int64_t{tuning::gpu_lanes} : 2 * tuning::cpu_lanes;
  for (Expr expr : varying) {
    if (!expr->is<forms::Draw>()) continue;
    if (const Index start = expr->indices[0] - var; start.is_constant()) return start.constant() % run;
  }
  return 0;
}

/// Aligning the draws misaligns the memory, which a GPU then moves singly. On an H100 that doubles the time of one
/// stored draw, and a path of 16 gains a quarter.
bool pays(const Stage& stage, const Exprs& varying, const Target& target) {
  const auto draws = std::ranges::count_if(varying, [](Expr expr) { return expr->is<forms::Draw>(); });
  const auto loads = std::ranges::count_if(varying, [](Expr expr) { return expr->memory() != nullptr; });
  return !target.gpu_schedules || draws > loads + std::ssize(stage.stores);
}

/// The points that it gains store nothing, and read what the first one reads.
void align_domain(Builder& builder, Stage& stage, const Target& target) {
  const Var var = stage.domain[0];
  const Exprs varying = varying_with(var, stage.roots());
  const int64_t gained = place_in_run(var, varying, target);
  if (gained <= 0 || !pays(stage, varying, target)) return;
  const Var wide = builder.var(var.extent() + gained);
  const Index own = Index(wide) - gained;
  rewrite(builder, stage, [&](Expr old, ExprNode& node) {
    for (Index& index : node.indices) index = index.substitute(var, old->is<forms::Draw>() ? own : max(own, 0));
    return builder.make(std::move(node));
  });
  for (Store& store : stage.stores) store.index = store.index.substitute(var, max(own, 0));
  restrict_to(builder, stage.stores, builder.less(gained - 1, wide));
  stage.domain = {wide};
}

/// One that reads memory is left alone: only a domain's loop has stretches in which a clamped index is a plain one.
void align_reductions(Builder& builder, Stage& stage, const Target& target) {
  std::map<std::pair<int, int64_t>, Var> widened;  // reductions that shared a loop still do
  rewrite(builder, stage, [&](Expr /*old*/, ExprNode& node) {
    if (!node.is<forms::Reduction>() || node.axes.size() != 1 || node.axes[0].span < target.large_kernel_elements)
      return builder.make(std::move(node));
    const Var var = node.axes[0].var;
    const Exprs varying = varying_with(var, node.operands);
    const int64_t gained = place_in_run(var, varying, target);
    if (gained > 0 && all_of(varying, [](Expr expr) { return expr->memory() == nullptr; })) {
      const Var wide = widened.try_emplace({var.id, gained}, builder.var(var.extent() + gained)).first->second;
      node.operands = identity_unless(builder, node.combiner(), builder.less(gained - 1, wide),
                                      builder.substitute(node.operands, var, Index(wide) - gained));
      node.axes = {wide};
    }
    return builder.make(std::move(node));
  });
}

}  // namespace

void align_draws(KernelIR& ir, const Target& target) {
  if (ir.is_contraction || ir.is_pipeline() || ir.is_recurrence()) return;
  Stage& stage = ir.stages[0];
  if (stage.domain.empty()) align_reductions(*ir.builder, stage, target);
  if (stage.domain.size() == 1 && ir.is_specialised && outer_reductions(stage.roots()).empty())
    align_domain(*ir.builder, stage, target);
}

}  // namespace sinter::jit
