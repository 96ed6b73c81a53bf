#pragma once

// What each kind of node is in the kernel IR.

#include "fuse/placement.hpp"

namespace sinter::jit {

/// The node's element for one use, from those of its inputs.
Expr compute(Builder& builder, const Tape& tape, NodeId id, const Use& use, const Exprs& operands,
             const Target& target);

/// A reduction that is written out.
Expr reduce_elements(Builder& builder, const Op& reduction, const Exprs& elements);

/// Whether the coordinates lie in the part that an update writes.
Expr inside(Builder& builder, const TapeNode& update, const Coordinates& at);

/// Coordinates leave the array where a mask will discard the value. A GPU guards such a load; a CPU clamps each
/// axis instead, since those clamps are hoisted or fold away in the interior.
Index address(Coordinates at, const Shape& shape, const Target& target);

}  // namespace sinter::jit
