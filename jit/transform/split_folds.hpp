#pragma once

#include <vector>

#include "base/target.hpp"
#include "ir/formula.hpp"
#include "ir/plan.hpp"

namespace sinter::jit {

/// Chooses whether lanes run along a formula's reductions or across them, and splits those that have too few
/// results to fill the device. Returns the formulas that compute partial
/// results into new `buffers`, and leaves in `formula` what joins them. A second launch, not atomics, does the
/// joining, so every run gives the same bits.
std::vector<Formula> split_folds(Formula& formula, std::vector<BufferPlan>& buffers, const Target& target);

}  // namespace sinter::jit
