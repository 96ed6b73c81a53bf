#pragma once

// Where nodes live. They lie side by side in the order of recording, so that a walk over a long graph streams through
// memory. And a slot always holds a count of references, so nodes can be looked for without being kept alive.

#include <cstdint>
#include <functional>
#include <vector>

#include "graph/node.hpp"

namespace sinter::detail::graph {

/// It takes over a reference to the op.
Handle make_node(runtime::Context& context, const SharedOp& op, std::uint64_t operand, Inputs&& inputs);
Handle make_node(runtime::Context& context, Op&& op, Inputs&& inputs = {});

/// A walk goes back through the order of recording, in steps too uneven for the hardware to foresee.
inline void prefetch_earlier_nodes(const Node& node) {
  const std::uintptr_t earlier = reinterpret_cast<std::uintptr_t>(&node) - 32 * sizeof(Node);
  // NOLINTBEGIN(performance-no-int-to-ptr): it may lie before the slab
  __builtin_prefetch(reinterpret_cast<const void*>(earlier));
  __builtin_prefetch(reinterpret_cast<const void*>(earlier + 64));
  // NOLINTEND(performance-no-int-to-ptr)
}

std::int32_t count_references(const Node& node);
/// On all devices, to within some hundreds for each other thread.
std::int64_t count_nodes();

/// A set of nodes that costs nothing to join.
enum class Mark : std::uint8_t { watched = 1, small_result = 2 };

void add_mark(const Node& node, Mark mark);
/// Those of the context that have the mark, are pending and are `wanted`, in the order of recording. The caller holds
/// the graph mutex.
std::vector<Handle> find_marked(const runtime::Context& context, Mark mark,
                                const std::function<bool(const Node&)>& wanted = {});

/// A reference that does not keep its node alive.
class WeakHandle {
 public:
  WeakHandle() = default;
  WeakHandle(const Handle& node) : node_(node.get()), sequence_(node->sequence) {}

  /// Null if the node has died.
  Handle lock() const;

 private:
  Node* node_ = nullptr;
  std::uint64_t sequence_ = 0;
};

}  // namespace sinter::detail::graph
