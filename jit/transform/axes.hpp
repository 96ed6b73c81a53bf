#pragma once

// Reshapes a kernel's loops without changing what it computes.

#include <vector>

#include "base/target.hpp"
#include "ir/kernel_ir.hpp"

namespace sinter::jit {

/// The pass `simplify_axes`: splits axes that a reshape divides, orders each reduction's axes as memory lies, and
/// merges those that every index walks as one.
///
///   for i0 < 3, i1 < 50:                  for i2 < 150:
///     e0 = load %0 [50*i0 + i1]     =>      e0 = load %0 [i2]
///     %1 [50*i0 + i1] = e0                  %1 [i2] = e0
void simplify_axes(KernelIR& ir);

/// The pass `specialise`: decides whether the kernel is worth a text of its own. If so, it writes out short reductions
/// and short innermost axes, whose values then stay in registers; and a few planes, if they have work in common.
///
///   e0 = load %0 [2*i0 + i1]                  e0 = load %0 [2*i0]
///   e1 = reduce sum e0 over i1 < 2      =>    e1 = load %0 [2*i0 + 1]
///                                             e2 = add e0 e1
void specialise(KernelIR& ir, const Target& target);

/// Whether the first axis is short, and the others are enough to fill a large kernel.
bool has_few_planes(const Shape& shape, const Target& target);

/// Makes one axis of `vars`, in the domain and in every reduction, and returns it.
Var flatten_axes(Builder& builder, Stage& stage, const std::vector<Var>& vars);

/// The points that a stage visits, with its outer reductions.
double points_of(const Stage& stage);
bool is_large(const Stage& stage, const Target& target);

}  // namespace sinter::jit
