#pragma once

#include <string>
#include <unordered_set>

#include "base/target.hpp"
#include "ir/plan.hpp"
#include "ir/tape.hpp"

namespace sinter::jit {

/// The sources of kernels that a driver has refused to run in groups of their size.
using Refusals = std::unordered_set<std::string>;

/// The whole compiler: a pure function that needs no device. Without `fuse`, each operation gets its own kernel.
Plan compile(const Tape& tape, const Target& target, bool fuse = true, const Refusals& refusals = {});

}  // namespace sinter::jit
