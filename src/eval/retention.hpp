#pragma once

// Bounds the memory that pending work keeps alive. A dead input is a stored array that only pending nodes still hold,
// as a running total holds the frames of a film. Whenever the device's memory has grown, all the pending work on large
// arrays is looked at together, and the values that are much smaller than their dead inputs are evaluated.

#include <atomic>
#include <vector>

#include "eval/pending.hpp"

namespace sinter::lazy {

class Retention {
 public:
  /// For a new pending node that `is_over_large_array`.
  static void watch(const Handle& node);
  /// From this depth, all such nodes are watched.
  static constexpr std::uint32_t deep = 32;

  /// Whether memory has grown enough since the last look to pay for another.
  bool is_due(const runtime::Context& context);
  /// The nodes to evaluate now. The caller holds the graph mutex.
  std::vector<Handle> work_to_start(const runtime::Context& context);

 private:
  /// The least use of memory since the last look. Threads may race to lower these, which only delays a look.
  std::atomic<int64_t> least_bytes_ = 0, least_buffers_ = 0;
};

}  // namespace sinter::lazy
