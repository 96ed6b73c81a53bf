#include "graph/node.hpp"

#include <algorithm>
#include <vector>

#include "base/containers.hpp"

namespace sinter::detail::graph {
namespace {

std::atomic<uint64_t> recorded;

/// Set while this thread frees a graph. Nodes that die meanwhile add their inputs to it, and do not recurse.
thread_local std::vector<Handle>* dying = nullptr;

/// Smaller ones are bounded by the limit on a chain's depth.
constexpr int64_t large_bytes = 16 << 10;

Symbol symbol_of(const Op& op, const Inputs& inputs) {
  Symbol latest = op.is<ops::Argument>()    ? op.as<ops::Argument>().loop
                  : op.is<ops::InnerLoop>() ? op.as<ops::InnerLoop>().outer
                                            : 0;
  for (const Handle& input : inputs.all()) latest = std::max(latest, input->symbol);
  if (!op.has_rules()) return latest;
  for (const AxisRule& rule : op.rules()) latest = std::max(latest, rule.moved_by);
  return latest;
}

}  // namespace

bool leads_to_large_array(const Handle& input) {
  return (input->is_over_large_array && input->depth.load(std::memory_order_relaxed) > 0) ||
         input->op.bytes() >= large_bytes;
}

Node::Node(runtime::Context& device, Op&& what, Inputs&& inputs)
    : sequence(recorded.fetch_add(1, std::memory_order_relaxed)),
      symbol(symbol_of(what, inputs)),
      is_over_large_array(any_of(inputs.all(), leads_to_large_array)),
      context(device),
      inputs_(std::move(inputs)),
      op(std::move(what)) {
  std::uint32_t longest = 0;
  for (const Handle& input : inputs_.all()) {
    if (const Checks& more = input->checks; more && more != checks) checks = merge(checks, more);
    longest = std::max(longest, input->depth.load(std::memory_order_relaxed) + 1);
  }
  depth.store(longest, std::memory_order_relaxed);
}

Node::~Node() { release_inputs(); }

void Node::store(std::shared_ptr<runtime::Buffer> buffer) {
  buffer_ = std::move(buffer);
  depth.store(0, std::memory_order_relaxed);
  release_inputs();
}

void Node::release_inputs() {
  if (inputs().empty()) return;
  std::vector<Handle> worklist;
  std::vector<Handle>& pile = dying != nullptr ? *dying : worklist;
  inputs_.give_up(pile);
  if (dying != nullptr) return;
  dying = &worklist;
  while (!worklist.empty()) {
    const Handle last = std::move(worklist.back());
    worklist.pop_back();
  }
  dying = nullptr;
}

}  // namespace sinter::detail::graph
