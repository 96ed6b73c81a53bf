#pragma once

// Turns the traces of plain loops into loop nodes.
//
//   %2 multiply %0 %1                %1 input float32(101)      the scalars of all steps
//   %4 multiply %2 %3         ->     %2 loop %0 %1
//   ... 98 more                      %3 result %2
//
// A loop whose steps cannot be one kernel's stays as it is, and placement fuses as many steps as it can.

#include <map>
#include <optional>

#include "base/target.hpp"
#include "loops/step.hpp"

namespace sinter::jit {

struct Rolled {
  Tape tape;
  /// For each node, the recorded one that it stands for, if any.
  std::vector<std::optional<NodeId>> origins;
  /// The inputs that hold recorded scalars.
  std::map<NodeId, FoundStep::Table> tables;

  NodeId add(TapeNode node, std::optional<NodeId> origin = std::nullopt);
  NodeId add(Op op, std::vector<NodeId> inputs);
};

/// The tape with no loops.
Rolled as_recorded(const Tape& tape);
Rolled roll_loops(const Tape& tape, const Target& target);

}  // namespace sinter::jit
