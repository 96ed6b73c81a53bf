#include "eval/companions.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/containers.hpp"

namespace sinter::lazy {
namespace {

/// Fewer values are no more than a loop's state.
constexpr int many_reads = 16;

}  // namespace

std::vector<Handle> companions_of(const Pending& chain, Retention& retention) {
  const auto deep_and_held = [](const Pending::Entry& entry) {
    return entry.depth >= Retention::deep / 2 && entry.is_held();
  };
  if (std::count_if(chain.entries().begin(), chain.entries().end(), deep_and_held) < many_reads) return {};

  const Pending::Entry& last = chain.entries().back();
  std::vector<Handle> others = retention.still_pending();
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
      if (chain.has(*input) && input->depth >= Retention::deep / 2) ++own;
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
