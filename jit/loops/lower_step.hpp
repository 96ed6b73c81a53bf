#pragma once

// Makes a loop's body from its step, if each line of the state can take the steps by itself.
//
//   %0 input float32(n, 2)           line i:  a, b = %0[i, 0], %0[i, 1]
//   %1 view %0[:, ::-1]         ->            each step:  a, b = a + b, b + a
//   %2 add %0 %1 -> next of %0

#include <optional>

#include "base/target.hpp"
#include "loops/step.hpp"

namespace sinter::jit {

/// An `ops::Loop`. Nothing, if a step reads another line's state, has a primitive, or is too long for one kernel; or if
/// it has a long reduction and depends on earlier steps.
std::optional<Op> lower_step(const Step& step, const Target& target);

}  // namespace sinter::jit
