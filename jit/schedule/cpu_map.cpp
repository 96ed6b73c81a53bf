// Element-wise work on a CPU, with lanes along the innermost axis of the domain.

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/choose.hpp"
#include "schedule/cpu_sweep.hpp"
#include "schedule/reductions.hpp"

namespace sinter::jit {

Schedule cpu_map(TreeBuilder& tree, Stage stage) {
  const double work_each = work(stage.roots()) + 1;
  ReductionLowering(tree.builder(), tree.is_specialised() ? 4 : 1).lower(stage.stores);
  if (stage.domain.empty()) {
    tree.write(stage.stores);
    return tree.finish("a single element");
  }
  const Var lanes = stage.domain.back();
  const Share share(tree, {stage.domain.begin(), stage.domain.end() - 1}, lanes.extent(),
                    work_each * static_cast<double>(lanes.extent()));
  const SweepOptions options{should_bypass_caches(stage.stores, tree.target())};
  tree.compute(stage.roots());
  share.for_each_row([&] { sweep(tree, lanes, share.begin, share.end, stage.stores, options); });
  return tree.finish("element-wise, in vectors");
}

}  // namespace sinter::jit
