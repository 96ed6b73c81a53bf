#pragma once

// The pass `place`: decides where each value is computed. Coordinates are pushed from the results down the tape, and
// each producer is placed by how it is read: inline, once a row, as a stage of a pipeline, or in a buffer.
//
//   %1 exp float32(100, 500) %0               computes inline: divide, exp, sum
//   %2 sum float32(100, 1) %1           =>    reduces %2 sum float32(100, 1) once a row
//   %3 divide float32(100, 500) %1 %2         stores %3 divide float32(100, 500): it is a result

#include "fuse/placement.hpp"

namespace sinter::jit {

Placement place(const Problem& problem);

}  // namespace sinter::jit
