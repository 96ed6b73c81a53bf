#include "eval/companions.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/containers.hpp"

namespace sinter::lazy {
namespace {

/// Fewer values are no more than a loop's state.
constexpr int many_reads = 16;

constexpr int64_t max_small_result_size = 4096;

}  // namespace

bool Companions::is_small_result(const Op& op, const Node& source) {
  return op.is<ops::Reduce, ops::View>() && op.size() <= max_small_result_size && source.op.size() >= 16 * op.size() &&
         source.depth.load(std::memory_order_relaxed) > shallow;
}

void Companions::drop_stale_small_results() {
  std::erase_if(small_results_, [](const std::weak_ptr<Node>& weak) {
    const Handle node = weak.lock();
    return !node || node->is_stored();
  });
  next_sweep_ = 2 * small_results_.size() + 64;
}

void Companions::add_small_result(const Handle& node) {
  if (small_results_.size() >= next_sweep_) drop_stale_small_results();
  small_results_.push_back(node);
}

bool Companions::are_needed(const Pending& chain) {
  const auto is_held_step = [](const Pending::Entry& entry) {
    return entry.depth > shallow && entry.is_held() && !entry.output;
  };
  return std::count_if(chain.entries().begin(), chain.entries().end(), is_held_step) >= many_reads;
}

std::vector<Handle> Companions::small_results_of(const Pending& chain) {
  std::vector<Handle> results;
  for (const std::weak_ptr<Node>& weak : small_results_) {
    Handle result = weak.lock();
    if (result && !result->is_stored() && !chain.has(*result) && result->sequence > chain.entries()[0].node->sequence)
      results.push_back(std::move(result));
  }
  return results;
}

std::vector<Handle> Companions::chains_beside(const Pending& chain) {
  if (!are_needed(chain)) return {};
  const Pending::Entry& last = chain.entries().back();
  std::vector<Handle> others = retention_.still_pending();
  std::erase_if(others, [&](const Handle& other) { return chain.has(*other); });
  std::sort(others.begin(), others.end(), [](const Handle& a, const Handle& b) { return a->sequence < b->sequence; });
  struct Link {
    int reads = 0;  // of the chain, along one path
    bool is_end = true;
  };
  std::unordered_map<const Node*, Link> links;
  for (const Handle& other : others) {
    int own = 0, earlier = 0;
    for (const Handle& input : other->inputs()) {
      if (chain.has(*input) && input->depth > shallow) ++own;
      const auto link = links.find(input.get());
      if (link == links.end()) continue;
      earlier = std::max(earlier, link->second.reads);
      link->second.is_end = link->second.is_end && other->op.only_moves_indices();
    }
    links[other.get()].reads = own + earlier;
  }
  std::erase_if(others, [&](const Handle& other) {
    const Pending::Entry entry{.node = other.get(), .source_size = last.source_size};
    return links[other.get()].reads < many_reads || !links[other.get()].is_end || !entry.is_worth_keeping();
  });
  return others;
}

}  // namespace sinter::lazy
