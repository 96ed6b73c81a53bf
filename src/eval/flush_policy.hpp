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
  static bool is_checkpoint(const Node& node);

  /// The nodes to evaluate now, if the work under `node` is too long.
  std::vector<Handle> work_to_start(const Handle& node, Companions& others);
  /// What it has put off may be gone then, and a program that is run again should be cut at the same places.
  void note_evaluation() { quiet_ = {}; }

 private:
  struct Finding {
    jit::Cut cut;
    /// Whether most of the work becomes loop nodes.
    bool is_rolled;
  };

  const Finding& examine(Pending& pending, const std::vector<jit::NodeId>& ends, const Target& target);
  /// No chain is looked at until this one may have grown by that factor.
  void put_off(const Node& node, size_t nodes, size_t growth);

  struct {
    std::uint32_t depth = 0;
    uint64_t sequence = 0;
  } quiet_;
  /// By a hash of the work, and its count of nodes. That is enough, since a cut at any of those would be correct.
  std::map<std::pair<uint64_t, size_t>, Finding> findings_;
};

}  // namespace sinter::lazy
