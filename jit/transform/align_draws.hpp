#pragma once

// The pass `align_draws`.
//
//   e0 = draw [i0 + 3]                          e0 = draw [i1]; e1 = negative [-i1 + 2]; e2 = where e1 e0 0
//   e1 = reduce sum e0 over i0 < 50000    =>    e3 = reduce sum e2 over i1 < 50003

#include "base/target.hpp"
#include "ir/kernel_ir.hpp"

namespace sinter::jit {

/// Neighbouring random numbers are made together, so a loop over some that start in the middle of such a run would
/// make each run twice. This starts a domain or a reduction where the run does, and masks what it gains.
void align_draws(KernelIR& ir, const Target& target);

}  // namespace sinter::jit
