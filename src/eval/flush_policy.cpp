#include "eval/flush_policy.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "base/containers.hpp"
#include "fuse/cut.hpp"

namespace sinter::lazy {
namespace {

constexpr std::uint32_t shallow = 8;
constexpr std::uint32_t long_chain = 2 * Retention::deep;
/// Enough that a cut costs little for each step, and that an inner loop is seldom taken for the outer one.
constexpr size_t long_loop = 128;
constexpr std::uint32_t max_depth = 4096;
constexpr size_t max_nodes = 16384;
/// A value of this size is worth keeping out of memory.
constexpr int64_t heavy_bytes = 4 << 20;
constexpr int64_t max_small_result_size = 4096;

/// The ends of other long chains that are made from this one, as a price is from its variance. Left behind, they would
/// need a value of its every step to be stored.
std::vector<Handle> companions_of(const Node& end, const Pending& chain, std::vector<Handle> others) {
  std::erase_if(others, [&](const Handle& other) { return other->walk == end.walk || 2 * other->depth < end.depth; });
  if (others.empty()) return {};
  std::unordered_set<const Node*> made_from_it;
  for (const Pending::Entry& entry : chain.entries()) {
    if (entry.node->depth > shallow) made_from_it.insert(entry.node);
  }
  std::vector<Handle> ends;
  const Pending pending(addresses_of(others));
  for (const Pending::Entry& entry : pending.entries()) {
    if (!any_of(entry.node->inputs(), [&](const Handle& input) { return made_from_it.contains(input.get()); }))
      continue;
    made_from_it.insert(entry.node);
    if (entry.internal_references == 0 && entry.is_worth_keeping()) ends.push_back(*entry.handle);
  }
  return ends;
}

}  // namespace

bool FlushPolicy::is_checkpoint(const Node& node) {
  const std::uint32_t depth = node.depth.load(std::memory_order_relaxed);
  return depth >= long_chain && std::has_single_bit(depth);
}

bool FlushPolicy::is_small_result(const Op& op, const Node& source) {
  return op.is<ops::Reduce, ops::View>() && op.size() <= max_small_result_size && source.op.size() >= 16 * op.size() &&
         source.depth.load(std::memory_order_relaxed) > 0;
}

void FlushPolicy::drop_stale_small_results() {
  std::erase_if(small_results_, [](const std::weak_ptr<Node>& weak) {
    const Handle node = weak.lock();
    return !node || node->is_stored();
  });
  next_sweep_ = 2 * small_results_.size() + 64;
}

void FlushPolicy::add_small_result(const Handle& node) {
  if (small_results_.size() >= next_sweep_) drop_stale_small_results();
  small_results_.push_back(node);
}

std::vector<Handle> FlushPolicy::work_to_start(const Handle& node, Retention& retention) {
  std::vector<const Handle*> roots{&node};
  const Pending chain(roots);
  const bool overdue = node->depth >= max_depth || chain.entries().size() >= max_nodes;
  // A simulation that has needed no memory so far should stay so for as long as it can.
  const bool stays_free = !chain.entries().back().reads_memory && node->op.bytes() >= heavy_bytes;
  if (!overdue && (node->depth < long_chain || stays_free)) return {};

  drop_stale_small_results();
  std::vector<Handle> small_results;
  for (const std::weak_ptr<Node>& weak : small_results_) {
    Handle result = weak.lock();
    if (result && result->walk != node->walk && result->sequence > chain.entries()[0].node->sequence)
      small_results.push_back(std::move(result));
  }
  for (const Handle& result : small_results) roots.push_back(&result);

  const std::vector<Handle> companions = companions_of(*node, chain, retention.still_pending());
  append(roots, addresses_of(companions));

  const Pending pending(roots);
  const std::span<const Pending::Entry> entries = pending.entries();
  std::vector<bool> stored;
  for (const Pending::Entry& entry : entries) stored.push_back(entry.node->is_stored());
  std::vector<jit::NodeId> ends{node->place};
  for (const Handle& companion : companions) ends.push_back(companion->place);
  const auto [cut, steps] = jit::choose_cut(pending.tape(), stored, ends);
  if (cut.empty() || (!overdue && steps < long_loop)) return {};

  std::vector<Handle> work;
  for (const jit::NodeId id : cut) {
    if (entries[id].node->op.bytes() > node->context.target().max_buffer_bytes) return {};
    work.push_back(*entries[id].handle);
  }
  // What else is still wanted from before the cut would keep the whole chain pending.
  for (const Pending::Entry& entry : entries.first(cut.back())) {
    if (entry.output || (entry.is_held() && entry.node->depth > shallow && entry.is_worth_keeping()))
      work.push_back(*entry.handle);
  }
  return work;
}

}  // namespace sinter::lazy
