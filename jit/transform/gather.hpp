#pragma once

#include "ir/expr.hpp"

namespace sinter::jit {

/// `source` with a computed integer, clamped to the variable's range, in the place of `coordinate`. Its loads become
/// gathers, and keep as an index whatever part of their place does not depend on the data.
Expr read_at(Builder& builder, Expr source, const Var& coordinate, Expr place);

}  // namespace sinter::jit
