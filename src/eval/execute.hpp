#pragma once

#include "eval/pending.hpp"
#include "eval/plan_cache.hpp"

namespace sinter::lazy {

/// Launches a plan's kernels. Each result goes to its node as soon as its kernel is queued, so the graph is whole
/// if a later op fails, and buffers that nothing needs any more go back to the pool for the next kernel.
void execute(BuiltPlan& built, const Pending& pending, runtime::Context& context);

}  // namespace sinter::lazy
