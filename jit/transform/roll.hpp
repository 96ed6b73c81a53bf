#pragma once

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
