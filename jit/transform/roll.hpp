#pragma once

// The pass `roll_loops`.
//
//   e1 = sin e0; e2 = add e1 %1                 e1 = carried from e0
//   e3 = sin e2; e4 = add e3 %4           =>    e2 = sin e1; e3 = load %99 [i1]; e4 = add e2 e3
//   ... and 30 more such steps                  e5 = loop e1 e4 over i1 < 32

#include <string>
#include <vector>

#include "ir/kernel_ir.hpp"
#include "ir/plan.hpp"

namespace sinter::jit {

/// Turns the repeated steps of an unrolled C++ loop back into a loop, so that the kernel's text does not grow with
/// their count. Scalars that differ from step to step go into tables, which are added to `buffers`.
/// Returns a line for `explain` about each loop.
std::string roll_loops(KernelIR& ir, std::vector<BufferPlan>& buffers);

}  // namespace sinter::jit
