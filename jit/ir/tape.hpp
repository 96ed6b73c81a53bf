#pragma once

// The compiler's input: the pending graph as a list, in the order in which the program recorded it.

#include <string>
#include <vector>

#include "base/op.hpp"
#include "ir/index.hpp"

namespace sinter::jit {

using NodeId = size_t;

struct TapeNode : Op {
  explicit TapeNode(Op op) : Op(std::move(op)) {}

  std::vector<NodeId> inputs{};
  /// The evaluation must leave it in memory.
  bool output = false;
  /// Something can still read it afterwards, so its buffer must not be overwritten.
  bool survives = false;
  /// Its memory is a caller's, and may end with its last element.
  bool borrowed = false;
  /// A scalar whose reciprocal is exact.
  bool power_of_two = false;
  /// For each rule of a view or an update, if any of them starts at a parameter of the plan.
  std::vector<Index> starts{};

  Index start(size_t axis) const { return starts.empty() ? rules()[axis].start : starts[axis]; }
};

using Tape = std::vector<TapeNode>;

using sinter::name_of;
std::string_view name_of(Combiner combiner);
/// A word for what the node does: `exp`, `sum`, `view`.
std::string_view label_of(const Op& op);
/// `%7 exp float32(2, 3)`.
std::string describe(const Tape& tape, NodeId id);
std::string to_string(const Tape& tape);

/// Throws std::logic_error if the tape is malformed.
void verify(const Tape& tape);
/// The verifiers' way to report a fault in the compiler.
void require(bool holds, const char* what);

}  // namespace sinter::jit
