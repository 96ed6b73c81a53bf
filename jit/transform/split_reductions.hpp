#pragma once

// The pass `split_reductions`: chooses whether lanes run along a kernel's reductions or across them, and cuts into
// blocks those that have too few results to fill the device, or that need tiles. A second launch, not atomics, joins
// the blocks, so every run gives the same bits.
//
//   once:                                    for i1 < 245:
//     e0 = load %0 [i0]                        e0 = load %0 [i0]
//     e1 = reduce sum e0 over i0 < 10^6  =>    e1 = reduce sum e0 over i0 in 4096*i1 .. min(4096*i1 + 4096, 10^6)
//     %1 [0] = e1.0                            %2 [i1] = e1.0
//                                            once:
//                                              e0 = load %2 [i1]
//                                              e1 = reduce sum e0 over i1 < 245
//                                              %1 [0] = e1.0

#include <vector>

#include "base/target.hpp"
#include "ir/kernel_ir.hpp"
#include "ir/plan.hpp"

namespace sinter::jit {

/// Returns the kernels that compute partial results into new `buffers`, and leaves in `ir` what joins them.
std::vector<KernelIR> split_reductions(KernelIR& ir, std::vector<BufferPlan>& buffers, const Target& target);

}  // namespace sinter::jit
