// Reductions down columns on a CPU. Memory is read in order, row after row, into a row of partial results.

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/cpu_sweep.hpp"
#include "schedule/reductions.hpp"
#include "schedule/schedule.hpp"

namespace sinter::jit {
namespace {

constexpr int64_t max_columns = 1024;
/// Rows that are joined pairwise before they meet the partial results.
constexpr int64_t rows_at_once = 8;
/// Longer sums would round more than pairwise ones do. Splitting keeps most below this.
constexpr int64_t max_rows = 512;

bool walks_down_columns(const Exprs& reductions, const Var& across) {
  if (reductions.empty() || across.extent() < 32) return false;
  int64_t rows = 1;
  for (const Axis& axis : reductions[0]->axes) rows *= axis.span;
  const auto alike = [&](Expr reduction) {
    return reduction->axes == reductions[0]->axes && find_all<forms::Reduction>(reduction->operands).empty();
  };
  return rows <= max_rows && all_of(reductions, alike) && text_size(reductions) <= 100 &&
         any_of(find_all<forms::Load>(reductions),
                [&](Expr load) { return load->free.has(across) && load->free.has(reductions[0]->axes.back().var); });
}

/// The next batch's rows in each buffer. Hardware does not foresee them, since a batch reads its rows in turns.
Exprs next_batch_loads(Evaluator& evaluator, const Exprs& reductions, const Var& across, const Var& batch) {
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
    const bool is_cold = read_once && evaluator.target().outgrows_cache(memory->size * size_of(memory->type));
    if (!in_order || !is_cold || any_of(loads, [&](Expr other) { return other->memory() == memory; })) continue;
    for (const Index& row : progression(Index(batch) + rows_at_once, rows_at_once))
      loads.push_back(evaluator.builder().load(memory, {index.substitute(down, row)}));
  }
  return loads;
}

}  // namespace

std::optional<Launch> cpu_columns(Evaluator& evaluator, Stage stage) {
  Builder& builder = evaluator.builder();
  const Exprs reductions = outer_reductions(stage.roots());
  if (stage.domain.empty() || !walks_down_columns(reductions, stage.domain.back())) return std::nullopt;
  const Var across = stage.domain.back();
  const Share share(evaluator, {stage.domain.begin(), stage.domain.end() - 1}, across.extent(),
                    work(stage.roots()) * static_cast<double>(across.extent()), max_columns);

  std::vector<Axis> axes = reductions[0]->axes;
  const Axis down = axes.back();
  axes.back() = {builder.var(down.var.range), down.begin, down.end, rows_at_once, down.span};
  const Index place = Index(across) - share.begin;
  Stores clear, add, add_one;
  std::unordered_map<Expr, Tuple> totals;
  for (Expr reduction : reductions) {
    Memories row;
    for (Expr part : reduction->operands) row.push_back(builder.memory({Memory::Space::item, part->type, max_columns}));
    const Tuple& total = totals[reduction] = load_parts(builder, row, place);
    const Tuple batch =
        combine_all(builder, reduction->combiner(),
                    builder.substitute_each(reduction->operands, down.var, progression(axes.back().var, rows_at_once)));
    append(clear, store_parts(builder, row, place, identity(builder, reduction->combiner(), total)));
    append(add, store_parts(builder, row, place, combine(builder, reduction->combiner(), total, batch)));
    append(add_one,
           store_parts(builder, row, place, combine(builder, reduction->combiner(), total, reduction->operands)));
  }
  stage.set_roots(replace_reductions(
      builder, stage.roots(), [&](Expr old, const ExprNode&) { return totals.contains(old) ? totals[old] : Tuple(); }));
  ReductionLowering(builder).lower(stage.stores);

  const auto along_row = [&](const Stores& stores, const SweepOptions& options = {}) {
    sweep(evaluator, across, share.begin, share.end, stores, options);
  };
  const SweepOptions ahead{.prefetches = next_batch_loads(evaluator, reductions, across, axes.back().var)};
  const Index batches_end = down.end_of_batches(rows_at_once);
  const std::function<void(size_t)> walk = [&](size_t depth) {
    if (depth + 1 < axes.size()) return evaluator.loop(axes[depth], [&] { walk(depth + 1); });
    evaluator.loop({axes.back().var, down.begin, batches_end, rows_at_once, down.span}, [&] { along_row(add, ahead); });
    evaluator.loop({down.var, batches_end, down.end, 1, rows_at_once}, [&] { along_row(add_one); });
  };
  share.for_each_row([&] {
    along_row(clear);
    walk(0);
    along_row(stage.stores);
  });
  return Launch{"columns, into a row of partial results", share.items, 1};
}

}  // namespace sinter::jit
