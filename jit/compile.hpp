#pragma once

#include "base/target.hpp"
#include "ir/plan.hpp"
#include "ir/tape.hpp"

namespace sinter::jit {

/// The whole compiler: a pure function that needs no device. Without `fuse`, each operation gets its own kernel.
Plan compile(const Tape& tape, const Target& target, bool fuse = true);

}  // namespace sinter::jit
