#include "schedule/reductions.hpp"

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

enum Purpose { plain = -1, blocks = -2, batches = -3 };

VarSet free_in(const Exprs& exprs, const Axis& axis) {
  VarSet vars = axis.begin.vars();
  vars.add(axis.end.vars());
  for (Expr expr : exprs) vars.add(expr->free);
  return vars;
}

}  // namespace

Var ReductionLowering::counter(const Var& original, int purpose, Range range, const Exprs& body) {
  VarSet bound;
  for (Expr loop : find_all<forms::Loop>(body)) bound.add(loop->axes[0].var);
  std::vector<Var>& known = counters_[{original.id, purpose, range.low, range.high}];
  for (const Var& var : known) {
    if (!bound.has(var)) return var;
  }
  return known.emplace_back(builder_.var(range));
}

Tuple ReductionLowering::plain_loop(Combiner combiner, const Axis& axis, const Tuple& element) {
  if (axis.begin == axis.end) return identity(builder_, combiner, element);
  return builder_.loop(axis, identity(builder_, combiner, element), free_in(element, axis),
                       [&](const Tuple& so_far) { return combine(builder_, combiner, so_far, element); });
}

Tuple ReductionLowering::accumulate(Combiner combiner, const Axis& axis, const Tuple& element) {
  const bool rounds = is_float(element[0]->type) && (combiner == Combiner::sum || combiner == Combiner::moments);
  if (!rounds || axis.trips() <= tuning::sum_run_length) return plain_loop(combiner, axis, element);

  const int64_t block = tuning::sum_run_length * axis.step;
  const Var start = counter(axis.var, blocks, axis.var.range, element);
  const Axis outer(start, axis.begin, axis.end, block, axis.span);
  const Tuple part =
      plain_loop(combiner, {axis.var, start, min(Index(start) + block, axis.end), axis.step, block}, element);
  if (combiner == Combiner::moments) return plain_loop(combiner, outer, part);

  // Kahan's summation. Infinities would turn its correction into NaN, so it is dropped for them.
  Expr zero = builder_.constant(part[0]->type, 0);
  return {builder_.loop(outer, {zero, zero}, free_in(part, outer), [&](const Exprs& so_far) {
    Expr term = builder_.apply(Opcode::subtract, {part[0], so_far[1]});
    Expr total = builder_.apply(Opcode::add, {so_far[0], term});
    Expr lost = builder_.apply(Opcode::subtract, {builder_.apply(Opcode::subtract, {total, so_far[0]}), term});
    return Exprs{total, builder_.select(builder_.apply(Opcode::isfinite, {lost}), lost, zero)};
  })[0]};
}

Tuple ReductionLowering::across(Combiner combiner, const Var& lane, Tuple partial, int64_t apart) {
  for (int64_t distance = lane.extent() / 2; distance >= apart; distance /= 2) {
    Tuple other;
    for (Expr part : partial) {
      const bool uniform = part->is<forms::Constant>();
      other.push_back(uniform ? part : builder_.make({forms::Shuffle{distance}, part->type, {part}, {lane}}));
    }
    partial = combine(builder_, combiner, partial, other, false);
  }
  if (apart > 1) return partial;
  // Where combining commutes exactly, every lane now has the same result.
  const bool agree = combiner != Combiner::moments || lane.extent() == 1;
  for (Expr& part : partial) part = builder_.make({forms::FirstLane{agree}, part->type, {part}, {}, {lane}});
  return partial;
}

Exprs ReductionLowering::lower(const Exprs& roots, const Exprs& outer,
                               const std::function<Tuple(const ExprNode&)>& share) {
  return replace_reductions(builder_, roots, [&](Expr old, const ExprNode& reduction) {
    if (const auto known = lowered_.find(old); known != lowered_.end()) return known->second;
    if (contains(outer, old)) return lowered_[old] = share(reduction);
    return lowered_[old] = serial(reduction.combiner(), reduction.axes, reduction.operands);
  });
}

Tuple ReductionLowering::in_batches(Combiner combiner, const Axis& axis, const Tuple& element) {
  const Index end = axis.end_of_batches(batch_);
  const Var first = counter(axis.var, batches, {0, axis.var.extent() - batch_}, element);
  const Tuple batch =
      combine_all(builder_, combiner, builder_.substitute_each(element, axis.var, progression(first, batch_)));
  const Tuple most = accumulate(combiner, {first, axis.begin, end, batch_, axis.span}, batch);
  const Var last = counter(axis.var, plain, axis.var.range, element);
  return combine(builder_, combiner, most,
                 accumulate(combiner, {last, end, axis.end, 1, batch_}, builder_.substitute(element, axis.var, last)));
}

Tuple ReductionLowering::serial(Combiner combiner, std::span<const Axis> axes, Tuple element) {
  for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
    if (batch_ > 1 && axis->span >= 4 * batch_ && 2 * text_size(element) <= tuning::light_text &&
        find_all<forms::Loop>(element).empty()) {
      element = in_batches(combiner, *axis, element);
      continue;
    }
    Axis renamed = *axis;
    renamed.var = counter(axis->var, plain, axis->var.range, element);
    element = accumulate(combiner, renamed, builder_.substitute(element, axis->var, renamed.var));
  }
  return element;
}

}  // namespace sinter::jit
