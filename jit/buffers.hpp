#pragma once

#include <optional>
#include <vector>

#include "base/target.hpp"
#include "ir/plan.hpp"
#include "ir/schedule.hpp"

namespace sinter::jit {

/// A kernel, before it is known which buffers die with it.
struct Draft {
  Kernel kernel;
  Schedule schedule{};
  /// What the kernel was made from, if it may be made again to overwrite an input.
  std::optional<KernelIR> ir{};
  Target target{};
  /// If the kernel writes a part of a buffer in place.
  std::optional<Donation> update{};
};

Draft draft_of(Schedule schedule, Builder& builder, const Target& target);
/// Schedules and emits it.
Draft draft_of(const KernelIR& ir, const Target& target);

/// Finds each buffer's last reader, and lets a dying input become an output where that is safe.
Plan assign_buffers(const Tape& tape, std::vector<Draft> drafts, std::vector<BufferPlan> buffers);

}  // namespace sinter::jit
