#pragma once

// The pass `join_sequences`: where a loop's steps are small kernels, one group runs them all, with a barrier after
// each. Their arguments come from a table, so slices may move, grow or shrink. What only they read lies in one scratch
// buffer.
//
//   kernel 1: reduces row 1 into %3
//   kernel 2: writes element 1 of %4 from %3      =>      kernel 1: 2,000 small kernels in one group
//   ... 1,998 more

#include "compile.hpp"
#include "cost/model.hpp"

namespace sinter::jit {

/// Whether one group would run the whole kernel in about the time of a launch.
bool suits_sequence(const Kernel& kernel, const Cost& cost, const Target& target);

/// Only kernels that have kept their `text` are joined.
void join_sequences(Plan& plan, const Tape& tape, const Target& target, const Refusals& refusals);

}  // namespace sinter::jit
