// Reductions down columns on a CPU. Memory is read in order, row after row, into a row of partial results.

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/choose.hpp"
#include "schedule/cpu_sweep.hpp"
#include "schedule/reductions.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// The next batch's rows in each buffer. Hardware does not foresee them, since a batch reads its rows in turns.
Exprs next_batch_loads(TreeBuilder& tree, const Exprs& reductions, const Var& across, const Var& batch) {
  const Var& down = reductions[0]->axes.back().var;
  VarSet all;
  for (Expr reduction : reductions) {
    for (Expr part : reduction->operands) all.add(part->free);
  }
  Exprs loads;
  for (Expr load : find_all<forms::Load>(reductions)) {
    const Memory* memory = load->memory();
    const Index& index = load->indices[0];
    const bool in_order = index.linear_in(across) && index.stride(across) == 1;
    // Asking for what is in cache only costs time.
    const bool read_once = all.within(load->free) && load->free.within(all);
    const bool is_cold = read_once && tree.target().outgrows_cache(memory->size * size_of(memory->type));
    if (memory->space != Memory::Space::global) continue;
    if (!in_order || !is_cold || any_of(loads, [&](Expr other) { return other->memory() == memory; })) continue;
    for (const Index& row : progression(Index(batch) + tuning::cpu_rows_at_once, tuning::cpu_rows_at_once))
      loads.push_back(tree.builder().load(memory, {index.substitute(down, row)}));
  }
  return loads;
}

}  // namespace

bool suits_cpu_columns(const Stage& stage) {
  const Exprs reductions = outer_reductions(stage.roots());
  if (reductions.empty() || stage.domain.empty() || stage.domain.back().extent() < 2 * tuning::cpu_lanes) return false;
  const std::vector<Axis>& axes = reductions[0]->axes;
  int64_t rows = 1;
  for (const Axis& axis : axes) rows *= axis.span;
  const auto alike = [&](Expr reduction) {
    return reduction->axes == axes && find_all<forms::Reduction>(reduction->operands).empty();
  };
  const auto walks_down = [&](Expr load) {
    return load->free.has(stage.domain.back()) && load->free.has(axes.back().var);
  };
  // A longer sum would round more than a pairwise one does.
  return rows <= 2 * tuning::shortest_column_block.cpu && all_of(reductions, alike) &&
         tuning::cpu_rows_at_once * text_size(reductions) <= tuning::max_kernel_text / 2 &&
         any_of(find_all<forms::Load>(reductions), walks_down);
}

void reduce_columns(TreeBuilder& tree, Stage stage, const Index& begin, const Index& end) {
  Builder& builder = tree.builder();
  const Exprs reductions = outer_reductions(stage.roots());
  const Var across = stage.domain.back();
  std::vector<Axis> axes = reductions[0]->axes;
  const Axis down = axes.back();
  axes.back() = {builder.var(down.var.range), down.begin, down.end, tuning::cpu_rows_at_once, down.span};
  const Index place = Index(across) - begin;
  Stores clear, add, add_one;
  std::unordered_map<Expr, Tuple> totals;
  for (Expr reduction : reductions) {
    Memories row;
    for (Expr part : reduction->operands)
      row.push_back(builder.memory({Memory::Space::item, part->type, tuning::cpu_column_strip}));
    const Tuple& total = totals[reduction] = load_parts(builder, row, place);
    const Tuple batch = combine_all(
        builder, reduction->combiner(),
        builder.substitute_each(reduction->operands, down.var, progression(axes.back().var, tuning::cpu_rows_at_once)));
    append(clear, store_parts(builder, row, place, identity(builder, reduction->combiner(), total)));
    append(add, store_parts(builder, row, place, combine(builder, reduction->combiner(), total, batch)));
    append(add_one,
           store_parts(builder, row, place, combine(builder, reduction->combiner(), total, reduction->operands)));
  }
  stage.set_roots(replace_reductions(
      builder, stage.roots(), [&](Expr old, const ExprNode&) { return totals.contains(old) ? totals[old] : Tuple(); }));
  ReductionLowering(builder).lower(stage.stores);

  const auto along_row = [&](const Stores& stores, const SweepOptions& options = {}) {
    sweep(tree, across, begin, end, stores, options);
  };
  const SweepOptions ahead{.prefetches = next_batch_loads(tree, reductions, across, axes.back().var)};
  const Index batches_end = down.end_of_batches(tuning::cpu_rows_at_once);
  along_row(clear);
  tree.loops(std::span(axes).first(axes.size() - 1), [&] {
    const int64_t batch = tuning::cpu_rows_at_once;
    tree.loop({axes.back().var, down.begin, batches_end, batch, down.span}, [&] { along_row(add, ahead); });
    tree.loop({down.var, batches_end, down.end, 1, batch}, [&] { along_row(add_one); });
  });
  along_row(stage.stores);
}

Schedule cpu_columns(TreeBuilder& tree, Stage stage) {
  const int64_t width = stage.domain.back().extent();
  const Share share(tree, {stage.domain.begin(), stage.domain.end() - 1}, width,
                    work(stage.roots()) * static_cast<double>(width), tuning::cpu_column_strip);
  share.for_each_row([&] { reduce_columns(tree, std::move(stage), share.begin, share.end); });
  return tree.finish("columns, into a row of partial results");
}

}  // namespace sinter::jit
