#pragma once

// Whether a write may be made in place.

#include <set>

#include "fuse/placement.hpp"

namespace sinter::jit {

/// Writes that cannot simply take over their buffer, as earlier attempts at a placement have found.
struct Hazards {
  std::set<NodeId> buffered_values;  // the right side reads what the write changes
  std::set<NodeId> copied_bases;     // something else still needs the old values
  std::set<NodeId> lone_writes;      // made together with others, it would change what they read
  /// Small views that a later kernel would read from the old values, and the write that each must be stored before.
  std::map<NodeId, NodeId> early_reads;

  friend bool operator==(const Hazards&, const Hazards&) = default;
};

/// Whether two updates of one array have no element in common.
bool parts_lie_apart(const TapeNode& one, const TapeNode& other);

/// Adds the writes in place that would change what something else reads.
void find_hazards(const Problem& problem, const Placement& placement, Hazards& hazards);

}  // namespace sinter::jit
