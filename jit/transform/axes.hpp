#pragma once

// Reshapes a kernel's loops without changing what it computes.

#include <vector>

#include "base/target.hpp"
#include "ir/kernel_ir.hpp"

namespace sinter::jit {

/// Splits axes that a reshape divides, orders each reduction's axes as memory lies, and merges those that every
/// index walks as one.
void simplify_axes(KernelIR& ir);

/// Writes out short reductions and short innermost axes, so that their extents are constants and their values
/// stay in registers.
void unroll_short_axes(KernelIR& ir, const Target& target);

/// Makes one axis of `vars`, in the domain and in every reduction, and returns it.
Var flatten_axes(Builder& builder, Stage& stage, const std::vector<Var>& vars);

/// The points that a stage visits, with its outer reductions.
double points_of(const Stage& stage);
bool is_large(const Stage& stage, const Target& target);

}  // namespace sinter::jit
