#include "transform/axes.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "transform/combine.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// Puts `fresh` in the place of the adjacent axes `old`, whose values are then `values`.
void rebind(Builder& builder, Stage& stage, const std::vector<Var>& old, const std::vector<Var>& fresh,
            const Coordinates& values) {
  // The innermost first. Were an outer axis made 0 while it kept its narrow range, remainders would fold away.
  const auto renew = [&](Index& index) {
    for (size_t i = old.size(); i-- > 0;) index = index.substitute(old[i], values[i]);
  };
  const auto splice = [&](std::vector<Var> vars) {
    const auto place = std::search(vars.begin(), vars.end(), old.begin(), old.end());
    if (place == vars.end()) return vars;
    vars.insert(vars.erase(place, place + static_cast<std::ptrdiff_t>(old.size())), fresh.begin(), fresh.end());
    return vars;
  };
  rewrite(builder, stage, [&](Expr /*old*/, ExprNode& node) {
    for (Index& index : node.indices) renew(index);
    for (Axis& axis : node.axes) {
      renew(axis.begin);
      renew(axis.end);
    }
    if (node.is<forms::Reduction>() && contains(vars_of(node.axes), old[0])) {
      const std::vector<Var> vars = splice(vars_of(node.axes));
      node.axes.assign(vars.begin(), vars.end());
    }
    return builder.make(std::move(node));
  });
  for (Store& store : stage.stores) renew(store.index);
  stage.domain = splice(stage.domain);
}

std::vector<Index> all_indices(const Stage& stage) {
  std::vector<Index> indices;
  for (const Store& store : stage.stores) indices.push_back(store.index);
  for (Expr expr : reachable(stage.roots())) {
    if (!expr->is<forms::Carried>()) append(indices, expr->indices);
  }
  return indices;
}

/// The domain, and the axes of each reduction.
std::vector<std::vector<Var>> all_nests(const Stage& stage) {
  std::vector<std::vector<Var>> nests{stage.domain};
  for (Expr reduction : find_all<forms::Reduction>(stage.roots())) add_once(nests, vars_of(reduction->axes));
  return nests;
}

bool split_one(Builder& builder, Stage& stage) {
  const std::vector<std::vector<Var>> nests = all_nests(stage);
  for (const Index& index : all_indices(stage)) {
    for (const Index::Summand& term : index.terms()) {
      const Atom& atom = *term.atom;
      const Atom* operand =
          atom.kind == Atom::Kind::div || atom.kind == Atom::Kind::mod ? atom.left.sole_atom() : nullptr;
      if (operand == nullptr || operand->kind != Atom::Kind::var) continue;
      const Var var = operand->var;
      const int64_t inner = atom.right.constant();
      const auto has_var = [&](const std::vector<Var>& nest) { return contains(nest, var); };
      const auto is_full = [&](const std::vector<Var>& nest) { return nest.size() == max_rank; };
      if (var.extent() % inner != 0 || !any_of(nests, has_var) || any_of(nests, is_full)) continue;
      const std::vector<Var> parts{builder.var(var.extent() / inner), builder.var(inner)};
      rebind(builder, stage, {var}, parts, {Index(parts[0]) * inner + parts[1]});
      return true;
    }
  }
  return false;
}

bool walks_as_one(const Index& index, const Var& outer, const Var& inner) {
  return index.stride(outer) == index.stride(inner) * inner.extent() &&
         all_of(index.terms(), [&](const Index::Summand& term) {
           return term.atom->kind == Atom::Kind::var ||
                  (walks_as_one(term.atom->left, outer, inner) && walks_as_one(term.atom->right, outer, inner));
         });
}

bool merge_one(Builder& builder, Stage& stage) {
  const std::vector<std::vector<Var>> nests = all_nests(stage);
  const std::vector<Index> indices = all_indices(stage);
  for (const std::vector<Var>& nest : nests) {
    for (size_t axis = 0; axis + 1 < nest.size(); ++axis) {
      const std::vector<Var> pair{nest[axis], nest[axis + 1]};
      const auto keeps_together = [&](const std::vector<Var>& other) {
        return std::search(other.begin(), other.end(), pair.begin(), pair.end()) != other.end() ||
               (!contains(other, pair[0]) && !contains(other, pair[1]));
      };
      if (!all_of(nests, keeps_together)) continue;
      if (!all_of(indices, [&](const Index& index) { return walks_as_one(index, pair[0], pair[1]); })) continue;
      const Var merged = builder.var(pair[0].extent() * pair[1].extent());
      rebind(builder, stage, pair, {merged}, {0, merged});
      return true;
    }
  }
  return false;
}

void order_reduction_axes(Builder& builder, Stage& stage) {
  const Exprs reductions = find_all<forms::Reduction>(stage.roots());
  const Exprs loads = find_all<forms::Load>(stage.roots());
  const auto stride = [&](const Axis& axis) {
    int64_t total = 0;
    for (Expr load : loads) total += std::abs(load->indices[0].stride(axis.var));
    return total;
  };
  rewrite(builder, stage, [&](Expr /*old*/, ExprNode& node) {
    // Positions must come in order, and so must the axes of a row.
    const auto fixes_order = [&](Expr reduction) {
      return finds_position(reduction->combiner()) && reduction->axes == node.axes;
    };
    if (node.is<forms::Reduction>() && !any_of(reductions, fixes_order) && !contains(stage.domain, node.axes[0].var) &&
        all_of(node.axes, [&](const Axis& axis) { return stride(axis) > 0; })) {
      std::stable_sort(node.axes.begin(), node.axes.end(),
                       [&](const Axis& a, const Axis& b) { return stride(a) > stride(b); });
    }
    return builder.make(std::move(node));
  });
}

Tuple expand(Builder& builder, const ExprNode& reduction) {
  Tuple tuple = reduction.operands;
  for (auto axis = reduction.axes.rbegin(); axis != reduction.axes.rend(); ++axis) {
    tuple = combine_all(builder, reduction.combiner(),
                        builder.substitute_each(tuple, axis->var, progression(0, axis->span)));
  }
  return tuple;
}

int64_t text_along(const Exprs& roots, const std::vector<Var>& vars) {
  int64_t total = 0;
  for (Expr expr : reachable(roots)) {
    if (any_of(vars, [&](const Var& var) { return expr->free.has(var); })) total += instructions_of(expr);
  }
  return total * element_count(shape_of(vars));
}

void expand_reductions(Builder& builder, Stage& stage, const std::function<bool(Expr old, const ExprNode&)>& is_short) {
  stage.set_roots(replace_reductions(builder, stage.roots(), [&](Expr old, const ExprNode& reduction) {
    return is_short(old, reduction) ? expand(builder, reduction) : Tuple();
  }));
}

/// Whether a copy of the roots for each plane would take clearly less than a loop over them, for each value of `lanes`.
/// Work that they share is then done once, and their tests of the plane fold away.
bool repays_unrolling(Builder& builder, const Exprs& roots, const Var& plane, const Var& lanes) {
  Exprs copies;
  for (const Exprs& copy : builder.substitute_each(roots, plane, progression(0, plane.extent()))) append(copies, copy);
  return 4 * text_along(copies, {lanes}) <= 3 * plane.extent() * text_along(roots, {lanes}) &&
         text_size(copies) <= tuning::max_kernel_text;
}

/// Whether the elements of a short last axis are mostly the same work, as those of a small matrix's inverse are.
bool shares_nearly_all(Builder& builder, const Stage& stage, const Target& target) {
  const Var last = stage.domain.back();
  if (last.extent() > tuning::max_literal_size || stage.domain.size() < 2 || target.sizes_vary) return false;
  const Var lanes = stage.domain.end()[-2];
  const int64_t shared =
      text_along(stage.roots(), {lanes}) - text_along(stage.roots(), {last}) / last.extent() * lanes.extent();
  if (shared < tuning::light_text * lanes.extent()) return false;
  const Exprs copies = roots_of(substitute_each(builder, stage.stores, last, progression(0, last.extent())));
  return 2 * text_size(copies) <= last.extent() * text_size(stage.roots()) &&
         text_size(copies) <= tuning::max_kernel_text;
}

void unroll_planes(Builder& builder, Stage& stage, const Target& target) {
  if (stage.domain.empty() || !row_vars(stage).empty()) return;
  const Var lanes = stage.domain.back();
  expand_reductions(builder, stage, [&](Expr old, const ExprNode& reduction) {
    const Var& plane = reduction.axes[0].var;
    const auto tests_plane = [&](Expr test) { return test->free.has(plane); };
    return reduction.axes.size() == 1 && has_few_planes({plane.extent(), stage.size()}, target) &&
           old->free.has(lanes) && any_of(find_all<forms::Negative>(reduction.operands), tests_plane) &&
           repays_unrolling(builder, reduction.operands, plane, lanes);
  });
  const Var plane = stage.domain[0];
  if (!has_few_planes(stage.shape(), target) || !repays_unrolling(builder, stage.roots(), plane, lanes)) return;
  stage.stores = substitute_each(builder, stage.stores, plane, progression(0, plane.extent()));
  stage.domain.erase(stage.domain.begin());
}

}  // namespace

bool has_few_planes(const Shape& shape, const Target& target) {
  return shape.size() > 1 && shape[0] > 1 && shape[0] <= tuning::max_planes && !target.sizes_vary &&
         element_count(shape) / shape[0] >= target.large_kernel_elements / 4;
}

void simplify_axes(KernelIR& ir) {
  if (ir.is_pipeline()) return;
  Builder& builder = *ir.builder;
  Stage& stage = ir.stages[0];
  while (split_one(builder, stage)) {
  }
  order_reduction_axes(builder, stage);
  while (merge_one(builder, stage)) {
  }
}

void specialise(KernelIR& ir, const Target& target) {
  if (ir.is_contraction) return;
  ir.is_specialised = ir.is_pipeline() || ir.is_recurrence() || is_large(ir.stages[0], target);
  Builder& builder = *ir.builder;
  if (ir.is_pipeline() || ir.is_recurrence()) {
    for (Stage& stage : ir.stages) expand_reductions(builder, stage, [](Expr, const ExprNode&) { return true; });
    return;
  }
  Stage& stage = ir.stages[0];
  if (!ir.is_specialised) return;
  // Longer rows are read best by several lanes each.
  const int64_t longest_row = tuning::longest_unrolled_row(target);
  const Exprs outer = outer_reductions(stage.roots());
  const std::vector<Var> row = row_vars(stage);
  const bool unrolls_row = !row.empty() && element_count(shape_of(row)) <= longest_row &&
                           text_along(stage.roots(), row) <= tuning::max_unrolled_text;
  expand_reductions(builder, stage, [&](Expr old, const ExprNode& reduction) {
    const std::vector<Var> vars = vars_of(reduction.axes);
    if (contains(row, vars[0])) return unrolls_row;
    const int64_t limit = contains(outer, old) && vars.size() == 1 ? longest_row : tuning::short_reduction;
    return element_count(shape_of(vars)) <= limit && text_along(reduction.operands, vars) <= tuning::max_unrolled_text;
  });

  const auto unroll_last = [&] {
    const Var var = stage.domain.back();
    stage.stores = substitute_each(builder, stage.stores, var, progression(0, var.extent()));
    stage.domain.pop_back();
  };
  if (unrolls_row) {
    for (size_t axis = 0; axis < row.size(); ++axis) unroll_last();
  } else if (row.empty() && !stage.domain.empty()) {
    // A GPU flattens its domain, so there only work that the copies can share makes this worth while.
    const Var last = stage.domain.back();
    const bool shares = !outer.empty() || !target.gpu_schedules;
    if ((shares && last.extent() <= tuning::gpu_lanes &&
         text_along(stage.roots(), {last}) <= tuning::max_unrolled_text) ||
        shares_nearly_all(builder, stage, target))
      unroll_last();
  }
  unroll_planes(builder, stage, target);
}

Var flatten_axes(Builder& builder, Stage& stage, const std::vector<Var>& vars) {
  if (vars.size() == 1) return vars[0];
  const Shape shape = shape_of(vars);
  const Var flat = builder.var(element_count(shape));
  if (vars.empty()) {
    stage.domain.insert(stage.domain.begin(), flat);
  } else {
    rebind(builder, stage, vars, {flat}, unflatten(flat, shape));
  }
  return flat;
}

double points_of(const Stage& stage) {
  double longest = 1;
  for (Expr reduction : outer_reductions(stage.roots())) {
    double length = 1;
    for (const Axis& axis : reduction->axes)
      length *= contains(stage.domain, axis.var) ? 1 : static_cast<double>(axis.span);
    longest = std::max(longest, length);
  }
  return longest * static_cast<double>(stage.size());
}

bool is_large(const Stage& stage, const Target& target) {
  return points_of(stage) >= static_cast<double>(target.large_kernel_elements);
}

}  // namespace sinter::jit
