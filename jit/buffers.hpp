#pragma once

// The pass `assign_buffers`: finds each buffer's last reader, and donates a dying input's memory to an output.
//
//   kernel 1: reads %0, writes %1     =>     kernel 1: reads %0, writes %1
//   kernel 2: reads %1, writes %2            kernel 2: works in place: %2 takes the memory of %1

#include <optional>
#include <vector>

#include "base/target.hpp"
#include "cost/model.hpp"
#include "ir/plan.hpp"
#include "ir/schedule.hpp"

namespace sinter::jit {

/// A kernel, before it is known which buffers die with it.
struct Draft {
  Kernel kernel;
  Schedule schedule{};
  Cost cost{};
  /// What the kernel was made from, if it may be made again to overwrite an input.
  std::optional<KernelIR> ir{};
  Target target{};
  /// If the kernel writes parts of buffers in place.
  std::vector<Donation> updates{};
};

Draft draft_of(Schedule schedule, Builder& builder, const Target& target);
/// Schedules and emits it.
Draft draft_of(const KernelIR& ir, const Target& target);

Plan assign_buffers(const Tape& tape, std::vector<Draft> drafts, std::vector<BufferPlan> buffers);

}  // namespace sinter::jit
