// Element-wise work on a CPU, with lanes along the innermost axis of the domain.

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/cpu_sweep.hpp"
#include "schedule/reductions.hpp"
#include "schedule/schedule.hpp"
#include "transform/axes.hpp"

namespace sinter::jit {

Launch cpu_map(Evaluator& evaluator, Stage stage) {
  const double work_each = work(stage.roots()) + 1;
  ReductionLowering(evaluator.builder(), is_large(stage, evaluator.target()) ? 4 : 1).lower(stage.stores);
  if (stage.domain.empty()) {
    evaluator.store(stage.stores);
    return {"a single element", 1, 1};
  }
  const Var lanes = stage.domain.back();
  const Share share(evaluator, {stage.domain.begin(), stage.domain.end() - 1}, lanes.extent(),
                    work_each * static_cast<double>(lanes.extent()));
  const SweepOptions options{should_bypass_caches(stage.stores, evaluator.target())};
  evaluator.hoist(stage.roots());
  share.for_each_row([&] { sweep(evaluator, lanes, share.begin, share.end, stage.stores, options); });
  if (options.past_caches) finish_stores(evaluator);
  return {"element-wise, in vectors", share.items, 1};
}

}  // namespace sinter::jit
