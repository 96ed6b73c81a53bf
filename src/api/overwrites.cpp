#include "api/overwrites.hpp"

#include <mutex>

#include "fuse/reads.hpp"
#include "graph/arena.hpp"
#include "transform/axes.hpp"

namespace sinter::detail {
namespace {

/// The last first. None, unless they replace all the planes, and nothing else reads what lies between them.
std::vector<std::pair<Handle, Handle>> writes_and_values(const Handle& last) {
  const std::scoped_lock lock(last->context.graph_mutex());
  const Shape& shape = last->op.shape;
  const uint64_t all_planes = (uint64_t{1} << shape[0]) - 1;
  const graph::Node* node = last.get();
  size_t count = 0;
  for (uint64_t written = 0; written != all_planes; node = node->inputs()[0].get(), ++count) {
    // The last two are still held by the caller.
    if (node->is_stored() || !jit::writes_planes(node->op) || (count > 1 && graph::count_references(*node) > 1))
      return {};
    const AxisRule& rule = node->op.rules()[0];
    const int64_t start = rule.start + static_cast<int64_t>(node->operand) / (node->op.size() / shape[0]);
    const uint64_t before = written;
    for (int64_t plane = 0; plane < rule.count; ++plane) written |= uint64_t{1} << (start + plane * rule.step);
    if (written == before) return {};
  }
  if (!node->is_stored() && node->op.is<ops::View>() && node->inputs()[0]->op.is_number()) return {};

  std::vector<std::pair<Handle, Handle>> writes;
  writes.reserve(count);
  for (const Handle* write = &last; writes.size() < count; write = (*write)->inputs().data())
    writes.emplace_back(*write, (*write)->inputs()[1]);
  return writes;
}

}  // namespace

Handle without_hidden_base(Handle write) {
  runtime::Context& context = write->context;
  const Op& op = write->op;
  if (write->symbol != 0 || !jit::has_few_planes(op.shape, context.target())) return write;
  std::vector<std::pair<Handle, Handle>> writes = writes_and_values(write);
  if (writes.empty()) return write;
  Handle array = filled(context, op.type, op.shape, 0);
  for (auto each = writes.rbegin(); each != writes.rend(); ++each) {
    const graph::Node& old = *each->first;
    array = lazy::record(context, old.op.retained(), old.operand, {std::move(array), std::move(each->second)});
  }
  array->checks = write->checks;  // a bad index must still be reported
  return array;
}

}  // namespace sinter::detail
