#pragma once

// Keeps pending chains short, so that no program needs `eval`. The caller holds the graph mutex.

#include <memory>
#include <vector>

#include "eval/retention.hpp"

namespace sinter::lazy {

class FlushPolicy {
 public:
  /// Whether a new node should be shown to `work_to_start`. Looking at depths that double costs constant time a node.
  static bool is_checkpoint(const Node& node);

  /// Whether a new node is a small result of a large pending array, such as its sum or one of its elements.
  static bool is_small_result(const Op& op, const Node& source);
  /// Small results are taken when a chain is cut, since each would otherwise keep its step of the chain in memory.
  void add_small_result(const Handle& node);

  /// The nodes to evaluate now, if the work under `node` is too long.
  std::vector<Handle> work_to_start(const Handle& node, Retention& retention);

 private:
  void drop_stale_small_results();

  std::vector<std::weak_ptr<Node>> small_results_;
  size_t next_sweep_ = 64;
};

}  // namespace sinter::lazy
