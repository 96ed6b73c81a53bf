#pragma once

#include "fuse/placement.hpp"
#include "ir/formula.hpp"

namespace sinter::jit {

/// A formula for each group of a placement. Expressions are made in the order of the tape, so a C++ loop shows
/// as a repetition among them.
std::vector<Formula> lower(const Problem& problem, const Placement& placement);

/// For each group, the lines of `explain`: what it fuses, and why each value is staged or stored.
std::vector<std::string> describe(const Tape& tape, const Placement& placement);

}  // namespace sinter::jit
