#pragma once

// The pass `lower`: writes what each kernel computes as expressions over its loop variables. Views leave only indices.
//
//   %1 view float32(3, 2) %0            for i0 < 3, i1 < 2:
//   %2 exp float32(3, 2) %1       =>      e0 = load %0 [i0 + 3*i1]
//                                         e1 = exp e0
//                                         %2 [2*i0 + i1] = e1

#include "fuse/placement.hpp"
#include "ir/kernel_ir.hpp"

namespace sinter::jit {

/// A kernel IR for each fusion of a placement.
std::vector<KernelIR> lower(const Problem& problem, const Placement& placement);

/// For each fusion, the lines of `explain`: what it fuses, and why each value is staged or stored.
std::vector<std::string> describe(const Tape& tape, const Placement& placement);

}  // namespace sinter::jit
