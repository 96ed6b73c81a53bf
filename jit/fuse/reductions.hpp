#pragma once

// Where a reduction may be computed by the kernel that reads it.

#include "fuse/placement.hpp"

namespace sinter::jit {

/// Whether the node is a sum of products that repays tiles: see transform/contraction.hpp.
bool is_contraction(const Tape& tape, NodeId id);

/// Whether the node is that, or a reduction that is too long to be written out.
bool is_long_reduction(const Tape& tape, NodeId id);

/// Such a reduction fuses with its reader if that computes each result once: as it stands, or once a row. Otherwise,
/// this returns the reason. `is_reduced` says that another reduction is made from it.
std::optional<std::string> fuse_long_reduction(const Problem& problem, Placement& placement, NodeId id,
                                               bool is_reduced);

/// Whether a long reduction can be a store of an element-wise kernel, which each item makes to a total of its own.
bool may_ride(const Problem& problem, NodeId id);

/// Whether it is a reduction down the columns of a matrix that is made from reductions along its own rows. A GPU then
/// holds each row in registers for both, and reads the matrix once.
bool may_ride_on_rows(const Problem& problem, NodeId id);

/// Whether a loop nest has such a reduction, and would compute this one of its rows once for each.
bool reduces_rows_of(const Problem& problem, const LoopNest& nest, NodeId id, const Use& use);

/// Reductions of the same extents share variables, with each other and with the innermost axes of the domain.
/// The values that they have in common are then the same expressions, and their loops run as one.
std::vector<Var> reduction_vars(const Problem& problem, Placement& placement, NodeId id, const Use& use);

}  // namespace sinter::jit
