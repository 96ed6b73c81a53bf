#pragma once

// A value in the lazy graph: an op and its inputs until it is evaluated, and a buffer afterwards.

#include <atomic>
#include <memory>
#include <span>

#include "graph/checks.hpp"
#include "graph/inputs.hpp"
#include "graph/shared_op.hpp"
#include "runtime/context.hpp"

namespace sinter::detail::graph {

/// The constant members, `symbol` and `is_over_large_array` may be read by any thread. The rest belong to whoever holds
/// the context's graph mutex.
class Node {
 public:
  /// Only `make_node` has the place for one. It takes over a reference to the op.
  Node(runtime::Context& device, const SharedOp& what, uint64_t own_operand, Inputs&& inputs, uint64_t number);
  ~Node() { op.release(); }
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  std::span<const Handle> inputs() const { return inputs_.all(); }
  bool is_stored() const { return buffer_ != nullptr; }
  const std::shared_ptr<runtime::Buffer>& buffer() const { return buffer_; }
  /// Lets go of the inputs.
  void store(std::shared_ptr<runtime::Buffer> buffer);
  /// For others that have the same values.
  void exchange_inputs(Inputs& others) { std::swap(inputs_, others); }

  /// Of one that `is_number`.
  Bits value() const { return op.is<ops::Scalar>() ? operand : op.value(); }
  /// Of one that is pending: its op with the operand put back.
  Op own_op() const;

  // What a walk reads comes first, so that it lies in one line of the cache.
 private:
  Inputs inputs_;

 public:
  /// Its place in the walk that met it last.
  std::uint32_t place = 0;
  /// At least the longest chain of pending nodes that ends here.
  std::atomic<std::uint32_t> depth = 0;
  /// Rises with the time of recording on one thread, and from a node to its readers.
  const uint64_t sequence;
  /// The latest that it depends on. Unless that is 0, it is a part of a loop's body, and can never be evaluated.
  Symbol symbol = 0;
  /// Whether pending work led to it from a large array when it was recorded, so that it may keep much memory alive.
  bool is_over_large_array = false;
  /// An evaluation has computed it inline, and did not keep it.
  bool was_computed = false;
  /// It has been let keep its dead inputs once.
  bool was_spared = false;
  /// It was stored as the state of a loop that reads a value at each step.
  bool is_state = false;

  /// What often differs from step to step of a loop, and so is kept out of the op: a scalar's value, or the row-major
  /// position in the first input at which a view or an update starts. The op's starts count from there.
  const uint64_t operand;
  const SharedOp& op;

  runtime::Context& context;
  /// Those of its inputs, and any of its own. Only the call that records the node may change them.
  Checks checks;

 private:
  std::shared_ptr<runtime::Buffer> buffer_;
};

/// Takes a new node's operand out of its op.
uint64_t take_operand(Op& op, const Inputs& inputs);

/// Puts it back into a view or an update, whose first input has the shape `whole`.
Op with_operand(Op op, uint64_t operand, const Shape& whole);

/// Calls `take` with each axis along which an operand moves the start of a view or an update, and with how far.
template <class Take>
void for_each_start(uint64_t operand, const Shape& whole, Take take) {
  for (size_t axis = whole.size(); operand != 0;) {
    const auto extent = static_cast<uint64_t>(whole[--axis]);
    const uint64_t rest = operand < extent ? 0 : operand / extent;
    if (operand != rest * extent) take(axis, static_cast<int64_t>(operand - rest * extent));
    operand = rest;
  }
}

/// Whether a node that reads this one `is_over_large_array`.
inline bool leads_to_large_array(const Handle& input) {
  constexpr int64_t large_bytes = 16 << 10;  // smaller ones are bounded by the limit on a chain's depth
  return (input->is_over_large_array && input->depth.load(std::memory_order_relaxed) > 0) ||
         input->op.bytes() >= large_bytes;
}

}  // namespace sinter::detail::graph
