#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/target.hpp"
#include "ir/formula.hpp"
#include "ir/plan.hpp"

namespace sinter::jit {

/// A kernel, before it is known which buffers die with it.
struct Draft {
  Formula formula;
  std::string notes;
  /// The node, if the kernel writes a part of that node's base in place.
  std::optional<NodeId> update{};
  Kernel kernel{};
};

/// Finds each buffer's last reader, and lets a dying input become an output where that is safe.
Plan assign_buffers(const Tape& tape, const Target& target, std::vector<Draft> drafts, std::vector<BufferPlan> buffers);

}  // namespace sinter::jit
