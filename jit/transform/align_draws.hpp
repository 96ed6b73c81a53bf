#pragma once

#include "base/target.hpp"
#include "ir/kernel_ir.hpp"

namespace sinter::jit {

/// Neighbouring random numbers are made together, so a reduction over some that start in the middle of such a run
/// would make each run twice. This starts it at the run's beginning, and masks the elements that it gains.
void align_draws(KernelIR& ir, const Target& target);

}  // namespace sinter::jit
