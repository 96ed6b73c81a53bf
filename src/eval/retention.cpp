#include "eval/retention.hpp"

#include <algorithm>
#include <utility>

namespace sinter::lazy {
namespace {

/// Dead inputs may stay up to this size, or this count. An expression's own few temporaries may be of any size, so that
/// it still fuses.
constexpr double max_dead_bytes = 64 << 20;
constexpr double max_dead_arrays = 32;
constexpr double few_dead_arrays = 3.5;
/// A result that is this many times smaller than its dead inputs, as a mean is, may keep only a few of any size.
constexpr double tiny_share = 256;
/// Looking at a node takes about as long as an H100 takes to write this much.
constexpr int64_t bytes_per_look = 16 << 10;

/// Of dead inputs. Each reader of a value answers for an equal part of them.
struct Share {
  double bytes = 0, arrays = 0;

  void add(const Share& more) {
    bytes += more.bytes;
    arrays += more.arrays;
  }
};

}  // namespace

void Retention::watch(const Handle& node) {
  // One that is larger than half of all in use can gain nothing. The deep ones may be companions.
  const bool may_gain = node->op.is<ops::Update>() || 2 * node->op.bytes() < node->context.usage().bytes;
  if (may_gain || node->depth.load(std::memory_order_relaxed) >= deep) graph::add_mark(*node, graph::Mark::watched);
}

bool Retention::is_due(const runtime::Context& context) {
  const auto growth = [](std::atomic<int64_t>& least, int64_t now) {
    const int64_t more = now - least.load(std::memory_order_relaxed);
    if (more < 0) least.store(now, std::memory_order_relaxed);
    return static_cast<double>(more);
  };
  const runtime::Usage now = context.usage();
  const double bytes = growth(least_bytes_, now.bytes);
  const double buffers = growth(least_buffers_, now.buffers);
  return (2 * bytes >= max_dead_bytes || buffers > few_dead_arrays) &&
         4 * bytes >= static_cast<double>(graph::count_nodes() * bytes_per_look);
}

std::vector<Handle> Retention::work_to_start(const runtime::Context& context) {
  const std::vector<Handle> nodes = graph::find_marked(context, graph::Mark::watched);
  const Pending pending(addresses_of(nodes));
  std::vector<Share> shares;
  std::vector<Handle> work;
  Share freed, freed_by_tiny;
  for (const Pending::Entry& entry : pending.entries()) {
    const Node& node = *entry.node;
    const auto bytes = static_cast<double>(node.op.bytes());
    const bool is_held = entry.other_references > (entry.output ? 1 : 0);
    Share all;
    if (node.is_stored() && !is_held) all = {bytes / static_cast<double>(node.buffer().use_count()), 1};
    for (const Pending::Place input : pending.inputs_of(entry)) all.add(shares[input]);
    const auto readers = static_cast<double>(entry.internal_references + (is_held ? 1 : 0));
    const Share& own = shares.emplace_back(readers > 0 ? Share{all.bytes / readers, all.arrays / readers} : Share());

    // A write takes over its array's memory, and so is worth making for any gain.
    const bool gains = own.bytes > (node.op.is<ops::Update>() ? bytes : 2 * bytes);
    // What an evaluation has just passed through is often read once more, and then dropped.
    if (is_held && gains && node.was_computed && !std::exchange(entry.node->was_spared, true)) continue;
    if (is_held && gains && node.op.bytes() <= context.target().max_buffer_bytes) {
      work.emplace_back(*entry.node);
      freed.add({own.bytes - bytes, own.arrays});
      if (own.bytes >= tiny_share * bytes * own.arrays) freed_by_tiny.add(own);
    }
  }
  least_bytes_ = context.usage().bytes;
  least_buffers_ = context.usage().buffers;
  const bool is_much = freed.arrays >= max_dead_arrays || freed_by_tiny.arrays > few_dead_arrays ||
                       (freed.bytes >= max_dead_bytes && freed.arrays > few_dead_arrays);
  return is_much ? work : std::vector<Handle>();
}

}  // namespace sinter::lazy
