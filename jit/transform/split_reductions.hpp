#pragma once

#include <vector>

#include "base/target.hpp"
#include "ir/kernel_ir.hpp"
#include "ir/plan.hpp"

namespace sinter::jit {

/// Chooses whether lanes run along a kernel IR's reductions or across them, and splits those that have too few
/// results to fill the device. Returns the kernel IRs that compute partial
/// results into new `buffers`, and leaves in `kernel IR` what joins them. A second launch, not atomics, does the
/// joining, so every run gives the same bits.
std::vector<KernelIR> split_reductions(KernelIR& ir, std::vector<BufferPlan>& buffers, const Target& target);

}  // namespace sinter::jit
