#pragma once

// Finds the loops of a tape that should each be one node.

#include <map>

#include "base/target.hpp"
#include "loops/step.hpp"

namespace sinter::jit {

struct FoundLoop {
  Repetition operations;
  FoundStep found;
  Op op;
};

/// By their first operations. Of nested loops it takes the outermost that can be lowered.
std::map<size_t, FoundLoop> recognise_loops(const Operations& operations, const Target& target);

}  // namespace sinter::jit
