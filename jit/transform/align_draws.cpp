#include "transform/align_draws.hpp"

#include <map>

#include "base/containers.hpp"
#include "transform/combine.hpp"

namespace sinter::jit {
namespace {

/// The most elements that any schedule draws at once.
constexpr int64_t longest_run = 32;

/// It is 0 if the reduction reads memory, which has nothing before its start.
int64_t phase_of(const ExprNode& reduction) {
  const Var& var = reduction.axes[0].var;
  const Exprs varying = reachable(reduction.operands, [&](Expr each) { return each->free.has(var); });
  return any_of(varying, [](Expr expr) { return expr->memory() != nullptr; }) ? 0 : draw_phase(reduction.operands, var);
}

}  // namespace

int64_t draw_phase(const Exprs& roots, const Var& var) {
  int64_t phase = 0;
  for (Expr expr : reachable(roots, [&](Expr each) { return each->free.has(var); })) {
    if (!expr->is<forms::Draw>()) continue;
    if (const Index start = expr->indices[0] - var; start.is_constant()) phase = start.constant() % longest_run;
  }
  return std::max<int64_t>(phase, 0);
}

void align_draws(KernelIR& ir, const Target& target) {
  if (ir.is_contraction) return;
  Stage& stage = ir.stages[0];
  if (ir.is_pipeline() || !stage.domain.empty()) return;
  Builder& builder = *ir.builder;
  std::map<std::pair<int, int64_t>, Var> widened;  // reductions that shared a loop still do
  rewrite(builder, stage, [&](Expr /*old*/, ExprNode& reduction) {
    const bool is_long = reduction.is<forms::Reduction>() && reduction.axes.size() == 1 &&
                         reduction.axes[0].span >= target.large_kernel_elements;
    if (const int64_t phase = is_long ? phase_of(reduction) : 0; phase > 0) {
      const Var var = reduction.axes[0].var;
      const Var wide = widened.try_emplace({var.id, phase}, builder.var(var.extent() + phase)).first->second;
      reduction.operands = identity_unless(builder, reduction.combiner(), builder.less(phase - 1, wide),
                                           builder.substitute(reduction.operands, var, Index(wide) - phase));
      reduction.axes = {wide};
    }
    return builder.make(std::move(reduction));
  });
}

}  // namespace sinter::jit
