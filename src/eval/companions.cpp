#include "eval/companions.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/containers.hpp"

namespace sinter::lazy {
namespace {

/// Fewer values are no more than a loop's state.
constexpr int many_reads = 16;

constexpr int64_t max_small_result_size = 4096;

/// Those that were recorded since the chain began, and are no part of it.
std::vector<Handle> small_results_of(const Pending& chain) {
  const auto is_held = [](const Pending::Entry& entry) { return entry.is_held() && !entry.output && !entry.is_stored; };
  if (!any_of(chain.entries(), is_held)) return {};
  const Node& first = *chain.entries()[0].node;
  return graph::find_marked(first.context, graph::Mark::small_result,
                            [&](const Node& result) { return !chain.has(result) && result.sequence > first.sequence; });
}

std::vector<Handle> chains_beside(const Pending& chain) {
  if (!needs_companions(chain)) return {};
  const Pending::Entry& last = chain.entries().back();
  std::vector<Handle> others = graph::find_marked(last.node->context, graph::Mark::watched,
                                                  [&](const Node& other) { return !chain.has(other); });

  struct Link {
    int reads = 0;  // of the chain, along one path
    bool is_end = true;
  };
  std::unordered_map<const Node*, Link> links;
  for (const Handle& other : others) {
    int own = 0, earlier = 0;
    for (const Handle& input : other->inputs()) {
      if (chain.has(*input) && input->depth > shallow_depth) ++own;
      const auto link = links.find(input.get());
      if (link != links.end()) earlier = std::max(earlier, link->second.reads);
    }
    links[other.get()].reads = own + earlier;
  }
  for (auto other = others.rbegin(); other != others.rend(); ++other) {
    if ((*other)->op.only_moves_indices() && links[other->get()].is_end) continue;
    for (const Handle& input : (*other)->inputs()) links[input.get()].is_end = false;
  }
  std::erase_if(others, [&](const Handle& other) {
    const Pending::Entry entry{.node = other.get(), .op = &other->op, .source_size = last.source_size};
    return links[other.get()].reads < many_reads || !links[other.get()].is_end || !entry.is_worth_keeping();
  });
  return others;
}

}  // namespace

void note_if_small_result(const Node& node, const Node& source) {
  const int64_t size = node.op.size();
  if (node.op.is<ops::Reduce, ops::View>() && size <= max_small_result_size && source.op.size() >= 16 * size &&
      source.depth.load(std::memory_order_relaxed) > shallow_depth) {
    graph::add_mark(node, graph::Mark::small_result);
  }
}

bool needs_companions(const Pending& chain) {
  const auto is_held_step = [](const Pending::Entry& entry) {
    return entry.depth > shallow_depth && entry.is_held() && !entry.output;
  };
  return std::count_if(chain.entries().begin(), chain.entries().end(), is_held_step) >= many_reads;
}

Companions add_companions(Pending& chain, const std::vector<const Handle*>& roots) {
  std::vector<Handle> nodes;
  const auto add = [&](const std::vector<Handle>& more) {
    if (more.empty()) return;
    append(nodes, more);
    std::vector<const Handle*> all = roots;
    append(all, addresses_of(nodes));
    chain = Pending(all);
  };
  add(chains_beside(chain));
  const size_t chains = nodes.size();
  add(small_results_of(chain));
  return {std::move(nodes), chains};
}

}  // namespace sinter::lazy
