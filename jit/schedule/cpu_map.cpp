// Element-wise work on a CPU, with lanes along the innermost axis of the domain.

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/choose.hpp"
#include "schedule/cpu_sweep.hpp"
#include "schedule/reductions.hpp"
#include "transform/align_draws.hpp"

namespace sinter::jit {

Schedule cpu_map(TreeBuilder& tree, Stage stage) {
  const double work_each = work(stage.roots()) + 1;
  ReductionLowering(tree.builder(), tree.is_specialised() ? 4 : 1).lower(stage.stores);
  if (stage.domain.empty()) {
    tree.write(stage.stores);
    return tree.finish("a single element");
  }
  const Var lanes = stage.domain.back();
  // Items too start where a run of random numbers does. In the middle of one, a path takes 2.6 times as long.
  const int64_t phase = tree.is_specialised() && stage.domain.size() == 1 ? draw_phase(stage.roots(), lanes) : 0;
  const Share share(tree, {stage.domain.begin(), stage.domain.end() - 1}, lanes.extent() + phase,
                    work_each * static_cast<double>(lanes.extent()));
  const SweepOptions options{.past_caches = should_bypass_caches(stage.stores, tree.target()), .draw_phase = phase};
  tree.compute(stage.roots());
  share.for_each_row(
      [&] { sweep(tree, lanes, max(share.begin - phase, 0), share.end - phase, stage.stores, options); });
  return tree.finish("element-wise, in vectors");
}

}  // namespace sinter::jit
