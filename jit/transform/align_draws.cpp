#include "transform/align_draws.hpp"

#include <map>

#include "base/containers.hpp"
#include "transform/combine.hpp"

namespace sinter::jit {
namespace {

/// The most elements that any schedule draws at once.
constexpr int64_t longest_run = 32;

/// How far into a run the fold's draws start. It is 0 if the fold reads memory, which has nothing before its start.
int64_t phase_of(const ExprNode& fold) {
  const Var& var = fold.axes[0].var;
  int64_t phase = 0;
  for (Expr expr : reachable(fold.operands, [&](Expr each) { return each->free.has(var); })) {
    if (expr->memory != nullptr) return 0;
    if (expr->form != Form::draw) continue;
    if (const Index start = expr->indices[0] - var; start.is_constant()) phase = start.constant() % longest_run;
  }
  return std::max<int64_t>(phase, 0);
}

}  // namespace

void align_draws(Formula& formula, const Target& target) {
  Stage& stage = formula.stages[0];
  if (formula.streamed() || !stage.domain.empty()) return;
  Builder& builder = *formula.builder;
  std::map<std::pair<int, int64_t>, Var> widened;  // folds that shared a loop still do
  rewrite(builder, stage, [&](Expr /*old*/, ExprNode& fold) {
    const bool is_long =
        fold.form == Form::fold && fold.axes.size() == 1 && fold.axes[0].span >= target.large_kernel_elements;
    if (const int64_t phase = is_long ? phase_of(fold) : 0; phase > 0) {
      const Var var = fold.axes[0].var;
      const Var wide = widened.try_emplace({var.id, phase}, builder.var(var.extent() + phase)).first->second;
      fold.operands = identity_unless(builder, fold.combiner, builder.less(phase - 1, wide),
                                      builder.substitute(fold.operands, var, Index(wide) - phase));
      fold.axes = {wide};
    }
    return builder.make(std::move(fold));
  });
}

}  // namespace sinter::jit
