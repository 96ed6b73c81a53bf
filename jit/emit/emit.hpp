#pragma once

// The pass `emit`: prints a schedule as OpenCL C 1.2. Sizes become arguments, so that one text serves them all.
//
//   if i3 < 1000:             const int t1 = t0 < n0;
//     e1 = load %0 [i3]       if (t1) {
//     e2 = exp e1        =>     const float t2 = b0[t0];
//     %1 [i3] = e2              const float t3 = exp_float(t2);
//                               b1[t0] = t3;
//                             }

#include "ir/plan.hpp"
#include "ir/schedule.hpp"

namespace sinter::jit {

/// Verifies the schedule first. Indices have 32 bits if that is enough.
Kernel emit(const Schedule& schedule, Builder& builder, const Target& target);

}  // namespace sinter::jit
