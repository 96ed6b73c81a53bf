#pragma once

#include "fuse/placement.hpp"
#include "ir/kernel_ir.hpp"

namespace sinter::jit {

/// A kernel IR for each fusion of a placement. Expressions are made in the order of the tape, so a C++ loop shows
/// as a repetition among them.
std::vector<KernelIR> lower(const Problem& problem, const Placement& placement);

/// For each fusion, the lines of `explain`: what it fuses, and why each value is staged or stored.
std::vector<std::string> describe(const Tape& tape, const Placement& placement);

}  // namespace sinter::jit
