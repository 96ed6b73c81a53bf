#pragma once

// Keeps pending chains short, so that no program needs `eval`. The caller holds the graph mutex.

#include <map>
#include <vector>

#include "eval/companions.hpp"
#include "fuse/cut.hpp"

namespace sinter::lazy {

class FlushPolicy {
 public:
  /// Whether a new node should be shown to `work_to_start`. Looking at depths that double costs constant time a node.
  static bool is_checkpoint(const Node& node) {
    const std::uint32_t depth = node.depth.load(std::memory_order_relaxed);
    return (depth & (depth - 1)) == 0 && depth >= (is_heavy(node) ? heavy_chain : long_chain);
  }

  /// The nodes to evaluate now, if the work under `node` is too long.
  std::vector<Handle> work_to_start(const Handle& node);
  /// What it has put off may be gone then, and a program that is run again should be cut at the same places.
  void note_evaluation() {
    quiet_ = {};
    rolled_ = {};
  }

 private:
  static constexpr std::uint32_t long_chain = 512, heavy_chain = 256;

  /// A value of this size is worth keeping out of memory, and takes a device longer than its steps take the host.
  static bool is_heavy(const Node& node) { return node.op.bytes() >= 4 << 20; }

  struct Finding {
    jit::Cut cut;
    /// Whether most of the work becomes loop nodes.
    bool is_rolled;
  };

  const Finding& examine(Pending& pending, const std::vector<jit::NodeId>& ends, const Target& target);
  /// Whether the latest work under the node still becomes loop nodes, and the whole may grow further.
  bool is_still_rolled(const Handle& node);
  /// No chain is looked at until this one may have grown by that factor.
  void put_off(const Node& node, size_t nodes, size_t growth);

  struct {
    std::uint32_t depth = 0;
    uint64_t sequence = 0;
  } quiet_;
  /// The sequences that the last long look spanned, if it found loop nodes.
  struct {
    uint64_t first = 0, span = 0;
  } rolled_;
  /// By a hash of the work, and its count of nodes. That is enough, since a cut at any of those would be correct.
  std::map<std::pair<uint64_t, size_t>, Finding> findings_;
};

}  // namespace sinter::lazy
