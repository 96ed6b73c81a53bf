#pragma once

// A value in the lazy graph: an op and its inputs until it is evaluated, and a buffer afterwards.

#include <atomic>
#include <memory>
#include <span>

#include "base/op.hpp"
#include "graph/checks.hpp"
#include "graph/inputs.hpp"
#include "graph/watch_list.hpp"
#include "runtime/context.hpp"

namespace sinter::detail::graph {

/// The constant members may be read by any thread. The rest belong to whoever holds the context's graph mutex.
class Node {
 public:
  Node(runtime::Context& device, Op&& what, Inputs&& inputs);
  /// Frees the graph under it with a worklist, since it may be millions deep.
  ~Node();
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  std::span<const Handle> inputs() const { return inputs_.all(); }
  bool is_stored() const { return buffer_ != nullptr; }
  const std::shared_ptr<runtime::Buffer>& buffer() const { return buffer_; }
  /// Lets go of the inputs.
  void store(std::shared_ptr<runtime::Buffer> buffer);

  // What a walk reads comes first, so that it lies in few lines of the cache.

  /// Which walk met it last, and in what turn.
  uint64_t walk = 0;
  std::uint32_t turn = 0;
  /// At least the longest chain of pending nodes that ends here.
  std::atomic<std::uint32_t> depth = 0;
  /// Rises with the time of recording.
  const uint64_t sequence;
  /// The latest that it depends on. Unless that is 0, it is a part of a loop's body, and can never be evaluated.
  const Symbol symbol;
  /// Whether pending work led to it from a large array when it was recorded, so that it may keep much memory alive.
  const bool is_over_large_array;
  /// An evaluation has computed it inline, and did not keep it.
  bool was_computed = false;
  /// It has been let keep its dead inputs once.
  bool was_spared = false;
  runtime::Context& context;
  /// Those of its inputs, and any of its own. Only the call that records the node may change them.
  Checks checks;
  WatchList::Link watch;

 private:
  void release_inputs();

  std::shared_ptr<runtime::Buffer> buffer_;
  Inputs inputs_;

 public:
  const Op op;
};

/// Whether a node that reads this one `is_over_large_array`.
bool leads_to_large_array(const Handle& input);

}  // namespace sinter::detail::graph
