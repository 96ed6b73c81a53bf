#include "graph/node.hpp"

#include <algorithm>

namespace sinter::detail::graph {

uint64_t take_operand(Op& op, const Inputs& inputs) {
  if (op.is<ops::Scalar>()) return std::exchange(op.as<ops::Scalar>().value, 0);
  if (!op.is<ops::View, ops::Update>()) return 0;
  const Shape& whole = inputs.all()[0]->op.shape;
  int64_t position = 0;
  size_t axis = 0;
  for (AxisRule& rule : op.rules()) {
    const int64_t within = std::max<int64_t>(std::min(rule.start, whole[axis] - 1), 0);
    rule.start -= within;
    position = position * whole[axis++] + within;
  }
  return static_cast<uint64_t>(position);
}

Node::Node(runtime::Context& device, const SharedOp& what, uint64_t own_operand, Inputs&& inputs, uint64_t number)
    : inputs_(std::move(inputs)),
      sequence(number),
      symbol(what.symbol()),
      operand(own_operand),
      op(what),
      context(device) {
  std::uint32_t longest = 0;
  for (const Handle& input : inputs_.all()) {
    symbol = std::max(symbol, input->symbol);
    is_over_large_array |= leads_to_large_array(input);
    if (const Checks& more = input->checks; more && more != checks) checks = merge(checks, more);
    longest = std::max(longest, input->depth.load(std::memory_order_relaxed) + 1);
  }
  depth.store(longest, std::memory_order_relaxed);
}

void Node::store(std::shared_ptr<runtime::Buffer> buffer) {
  buffer_ = std::move(buffer);
  depth.store(0, std::memory_order_relaxed);
  inputs_ = {};
}

Op with_operand(Op op, uint64_t operand, const Shape& whole) {
  for_each_start(operand, whole, [&](size_t axis, int64_t by) { op.rules()[axis].start += by; });
  return op;
}

Op Node::own_op() const {
  if (op.is<ops::View, ops::Update>()) return with_operand(op, operand, inputs()[0]->op.shape);
  Op own = op;
  if (op.is<ops::Scalar>()) own.as<ops::Scalar>().value = operand;
  return own;
}

}  // namespace sinter::detail::graph
