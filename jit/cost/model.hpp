#pragma once

// The cost model. A cost is a time, in units in which the whole device runs one instruction for one element.

#include "base/target.hpp"
#include "ir/plan.hpp"
#include "ir/schedule.hpp"

namespace sinter::jit {

double cost_of_bytes(int64_t bytes, const Target& target);
double cost_of_launch(const Target& target);

/// A sliding window's lanes for each one that has work, in rows of this width.
double idle_lanes(int64_t width, const Target& target);

struct Cost {
  /// With the part of the device that the kernel leaves idle, and its loads that run across the lanes.
  double actual = 0;
  /// Without those.
  double least = 0;
};

Cost cost_of(const KernelIR& ir, const Schedule& schedule, const Traffic& traffic, const Target& target);

}  // namespace sinter::jit
