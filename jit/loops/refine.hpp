#pragma once

// What can be gained from knowing how a loop's steps depend on each other.

#include "ir/loop_body.hpp"
#include "loops/step.hpp"

namespace sinter::jit {

/// Whether no step reads or writes what another writes.
bool are_independent(const LoopBody& body);

/// Keeps in a register what the next step would load again, so that it need not wait for memory.
///
///   y[i] = y[i - 1] * a      ->      r = y[0], and then each step:  y[i] = r = r * a
void forward_stores(LoopBody& body);

/// Array code cannot leave a loop for one element, so it masks the updates of those that are done, as Newton's method
/// does. If every step is the same function, the first that changes nothing is as good as the last.
void allow_early_exit(LoopBody& body, const Step& step);

}  // namespace sinter::jit
