#pragma once

// The one table of what operations cost, in instructions. Those of the element-wise ones are in operations.def.

#include "ir/expr.hpp"

namespace sinter::jit {

/// For one element, apart from its operands.
int64_t instructions_of(const Op& op);
int64_t instructions_of(Expr expr);

/// The size of the text under `roots`, in instructions: a loop's body counts once, as a driver's compiler meets it.
int64_t text_size(const Exprs& roots);
/// The instructions that are run for `roots`: a loop's body counts once for each trip.
double work(const Exprs& roots);

}  // namespace sinter::jit
