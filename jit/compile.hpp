#pragma once

#include <string>
#include <unordered_set>

#include "base/target.hpp"
#include "ir/plan.hpp"
#include "ir/tape.hpp"

namespace sinter::jit {

/// The sources of kernels that a driver has refused to run in groups of their size.
using Refusals = std::unordered_set<std::string>;

struct Options {
  /// Without it, each operation gets its own kernel.
  bool fuse = true;
  Refusals refusals{};
  /// Whether each kernel keeps its text after each pass.
  bool keeps_dumps = false;
};

/// The whole compiler: a pure function that needs no device.
Plan compile(const Tape& tape, const Target& device, const Options& options = {});

}  // namespace sinter::jit
