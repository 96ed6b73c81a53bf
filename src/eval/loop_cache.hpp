#pragma once

// The bodies of explicit loops, by their steps. A loop that is called again so gets the same body, and finds its plan.

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "base/target.hpp"
#include "loops/step.hpp"

namespace sinter::lazy {

class LoopCache {
 public:
  /// What `lower_step` gives.
  std::optional<Op> find(const jit::Step& step, const Target& target);
  void clear();

 private:
  std::mutex mutex_;
  std::map<std::vector<std::uint64_t>, std::optional<Op>> loops_;
};

}  // namespace sinter::lazy
