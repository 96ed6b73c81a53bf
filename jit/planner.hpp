#pragma once

// Places the work, and has each kernel made. A failure is local: a kernel that is too large splits itself, and one that
// would leave the device idle or read against its grain tries cuts and keeps the cheapest. All others stay as they are.

#include <functional>

#include "buffers.hpp"
#include "fuse/placement.hpp"

namespace sinter::jit {

/// What was placed in one kernel.
struct Lowered {
  const Problem& problem;
  const Fusion& fusion;
  /// One of the nodes that it stores.
  NodeId owner;
  KernelIR ir;
  std::string notes;
};

/// Returns nothing if the kernel would be too large. It may add buffers.
using MakeKernels = std::function<std::optional<std::vector<Draft>>(Lowered, std::vector<BufferPlan>&)>;

struct Drafts {
  std::vector<Draft> kernels;
  std::vector<BufferPlan> buffers;
};

Drafts draft_plan(const Tape& tape, const Target& target, bool fuse, const MakeKernels& make);

}  // namespace sinter::jit
