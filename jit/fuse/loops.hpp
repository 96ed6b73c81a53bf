#pragma once

// How a loop's body becomes part of a kernel.

#include <functional>

#include "fuse/placement.hpp"
#include "ir/loop_body.hpp"

namespace sinter::jit {

inline const LoopBody& body_of(const Op& loop) { return *loop.as<ops::Loop>().body; }

/// Whether the node is a result that its loop has written in memory.
bool is_written_by_loop(const Tape& tape, NodeId id);

struct Register {
  size_t variable;
  Coordinates line;
};
/// Where an element of a result is, if that is the same register in every line.
std::optional<Register> find_element(const Tape& tape, NodeId result, const Coordinates& at);

/// The one use of the loop that would serve all those of its results, if there is one that runs each line once.
std::optional<Use> inline_use_of_loop(const Problem& problem, const Placement& placement, NodeId loop,
                                      const std::vector<NodeId>& results);

/// One of the body's `reads`, for that use of the loop.
Use read_by_loop(const LoopBody& body, const Use& loop, Expr read);

/// A body in the terms of one kernel.
struct Steps {
  Var step;
  Exprs carried, next;
  Stores stores;
  bool are_independent;
};
/// `reads` are the values of the body's, and `memory_of` gives the memory of an input.
Steps instantiate(Builder& builder, const LoopBody& body, const Use& loop, const Exprs& reads,
                  const std::function<const Memory*(size_t)>& memory_of);

/// The stores that the stage has already are those of the registers, and are left to the last step.
void make_recurrence(Builder& builder, Stage& stage, const Steps& steps);

}  // namespace sinter::jit
