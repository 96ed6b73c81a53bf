#pragma once

// The pass `schedule`: lays a kernel onto a device, as a tree of loops. Each way to do so is a file of this folder.
//
//   for i0 < 1000:              group i1 < 4, item i2 < 256:
//     e0 = load %0 [i0]           i3 = 256*i1 + i2
//     e1 = exp e0          =>     if i3 < 1000:
//     %1 [i0] = e1                  e1 = load %0 [i3]
//                                   e2 = exp e1
//                                   %1 [i3] = e2

#include <optional>

#include "schedule/tree_builder.hpp"
#include "transform/transposition.hpp"

namespace sinter::jit {

Schedule schedule(const KernelIR& ir, const Target& target);

/// Whether a pipeline's stages fit a device's registers and local memory, at a modest cost in halo.
bool pipeline_fits(const KernelIR& ir, const Target& target);

/// Whether each item reads only elements of an input that it also writes, given that they have the same index.
bool may_work_in_place(const KernelIR& ir, const Target& target);

Schedule recurrence(TreeBuilder& tree, Stage stage);

Schedule gpu_map(TreeBuilder& tree, Stage stage);
Schedule gpu_rows(TreeBuilder& tree, Stage stage);
Schedule gpu_tiles(TreeBuilder& tree, Stage stage, const Transposition& transposition);
Schedule gpu_contraction(TreeBuilder& tree, const Stage& stage);
Schedule gpu_window(TreeBuilder& tree, const KernelIR& ir);
bool gpu_window_fits(const KernelIR& ir, const Target& target);

Schedule cpu_map(TreeBuilder& tree, Stage stage);
Schedule cpu_rows(TreeBuilder& tree, Stage stage);
/// Whether the reductions walk down the columns of an array.
bool suits_cpu_columns(const Stage& stage);
Schedule cpu_columns(TreeBuilder& tree, Stage stage);
/// The part of that which makes the stores for the columns from `begin` to `end` of one row of the domain.
void reduce_columns(TreeBuilder& tree, Stage stage, const Index& begin, const Index& end);
Schedule cpu_tiles(TreeBuilder& tree, Stage stage, const Transposition& transposition);
Schedule cpu_contraction(TreeBuilder& tree, const Stage& stage);
Schedule cpu_window(TreeBuilder& tree, const KernelIR& ir);
bool cpu_window_fits(const KernelIR& ir);

}  // namespace sinter::jit
