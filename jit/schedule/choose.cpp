#include "schedule/choose.hpp"

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/totals.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

bool has_slices(const KernelIR& ir) {
  const auto is_part = [](const Memory* memory, const Index& index) {
    return index.range().extent() < memory->size || !index.invariant_part().is_constant();
  };
  return any_of(ir.stages[0].stores,
                [&](const Store& store) {
                  return store.mode != Store::Mode::reduce && is_part(store.memory, store.index);
                }) ||
         any_of(find_all<forms::Load>(ir.roots()),
                [&](Expr load) { return is_part(load->memory(), load->indices[0]); });
}

Schedule lay_out(TreeBuilder& tree, const KernelIR& ir) {
  const Target& target = tree.target();
  const bool gpu = target.gpu_schedules;
  if (ir.is_pipeline()) return gpu ? gpu_window(tree, ir) : cpu_window(tree, ir);
  const Stage& stage = ir.stages[0];
  if (ir.is_recurrence()) return recurrence(tree, stage);
  if (ir.is_contraction) return gpu ? gpu_contraction(tree, stage) : cpu_contraction(tree, stage);
  if (ir.along_reductions) return gpu ? gpu_rows(tree, stage) : cpu_rows(tree, stage);
  if (const std::optional<Transposition> transposition = find_tiles(ir, target))
    return gpu ? gpu_tiles(tree, stage, *transposition) : cpu_tiles(tree, stage, *transposition);
  if (gpu) return gpu_map(tree, stage);
  return ir.is_specialised && suits_cpu_columns(stage) ? cpu_columns(tree, stage) : cpu_map(tree, stage);
}

}  // namespace

Schedule schedule(const KernelIR& ir, const Target& target) {
  TreeBuilder tree(*ir.builder, target, ir.is_specialised);
  KernelIR own = ir;
  const Totals totals(tree, own);
  Schedule laid = lay_out(tree, own);
  totals.hand_in(laid);
  laid.is_specialised &= !target.sizes_vary;
  laid.has_slices = has_slices(own);
  return laid;
}

bool pipeline_fits(const KernelIR& ir, const Target& target) {
  if (text_size(ir.roots()) > tuning::max_pipeline_text(target)) return false;
  return target.gpu_schedules ? gpu_window_fits(ir, target) : cpu_window_fits(ir);
}

bool may_work_in_place(const KernelIR& ir, const Target& target) {
  return !ir.is_pipeline() && !ir.along_reductions && find_all<forms::Reduction>(ir.roots()).empty() &&
         !find_tiles(ir, target);
}

}  // namespace sinter::jit
