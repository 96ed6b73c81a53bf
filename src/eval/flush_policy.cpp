#include "eval/flush_policy.hpp"

#include <algorithm>
#include <bit>

#include "base/containers.hpp"
#include "base/hash.hpp"
#include "fuse/cut.hpp"
#include "loops/roll.hpp"

namespace sinter::lazy {
namespace {

/// Enough that a cut costs little for each step, and that an inner loop is seldom taken for the outer one.
constexpr size_t long_loop = 128;
/// Heavy steps are started sooner, so that the device works while the host records.
constexpr size_t heavy_loop = 17;
constexpr std::uint32_t max_depth = 4096;
constexpr size_t max_nodes = 16384;
/// Work that is mostly loop nodes is planned soon at any length, so only the host's memory limits it.
constexpr size_t max_rolled_nodes = 1 << 17;
constexpr size_t max_findings = 1024;

}  // namespace

const FlushPolicy::Finding& FlushPolicy::examine(Pending& pending, const std::vector<jit::NodeId>& ends,
                                                 const Target& target) {
  std::vector<uint64_t> key = pending.key();
  key.insert(key.end(), ends.begin(), ends.end());
  if (findings_.size() >= max_findings) findings_.clear();
  const std::pair name(hash_bytes(key.data(), key.size() * sizeof(uint64_t)), pending.entries().size());
  if (const auto known = findings_.find(name); known != findings_.end()) return known->second;

  const jit::Tape tape = pending.tape();
  std::vector<bool> stored;
  for (const jit::TapeNode& each : tape) stored.push_back(each.is<ops::Input>());
  return findings_[name] = {jit::choose_cut(tape, stored, ends),
                            4 * jit::roll_loops(tape, target).tape.size() <= tape.size()};
}

void FlushPolicy::put_off(const Node& node, size_t nodes, size_t growth) {
  quiet_ = {static_cast<std::uint32_t>(node.depth * growth), node.sequence + nodes * growth};
}

bool FlushPolicy::is_still_rolled(const Handle& node) {
  const uint64_t span = node->sequence - rolled_.first;
  if (rolled_.span == 0 || span < rolled_.span || span >= max_rolled_nodes) return false;
  Pending latest(std::array{&node}, node->sequence - rolled_.span);
  if (!examine(latest, {node->place}, node->context.target()).is_rolled) return false;
  put_off(*node, span, 4 * span <= max_rolled_nodes ? 4 : 2);
  return true;
}

std::vector<Handle> FlushPolicy::work_to_start(const Handle& node) {
  if (node->depth < quiet_.depth && node->sequence < quiet_.sequence) return {};
  if (is_still_rolled(node)) return {};
  rolled_ = {};
  const std::vector<const Handle*> roots{&node};
  Pending pending(roots);
  const size_t length = pending.entries().size();
  const bool overdue = node->depth >= max_depth || length >= max_nodes;
  put_off(*node, length, 2);
  // A simulation that has needed no memory so far should stay so for as long as it can.
  const bool stays_free = !pending.entries().back().reads_memory && is_heavy(*node);
  if (!overdue && (node->depth < (is_heavy(*node) ? heavy_chain : long_chain) || stays_free)) return {};

  const Companions companions = add_companions(pending, roots);
  const std::span<const Pending::Entry> entries = pending.entries();
  std::vector<jit::NodeId> ends{node->place};
  for (const Handle& chain : std::span(companions.nodes).first(companions.chains)) ends.push_back(chain->place);
  const Finding& finding = examine(pending, ends, node->context.target());
  if (finding.is_rolled && entries.size() < max_rolled_nodes) {
    const uint64_t span = std::min<uint64_t>(entries.size(), node->sequence);
    rolled_ = {node->sequence - span, span};
    put_off(*node, span, 4 * span <= max_rolled_nodes ? 4 : 2);
    return {};
  }
  const auto& [cut, steps] = finding.cut;
  if (cut.empty() || (!overdue && steps < (is_heavy(*node) ? heavy_loop : long_loop))) return {};

  std::vector<Handle> work;
  for (const jit::NodeId id : cut) {
    if (entries[id].node->op.bytes() > node->context.target().max_buffer_bytes) return {};
    work.emplace_back(*entries[id].node);
  }
  // What else is still wanted from before the cut would keep the whole chain pending.
  for (const Pending::Entry& entry : entries.first(cut.back())) {
    if (entry.output || (entry.is_held() && entry.depth > shallow_depth && entry.is_worth_keeping()))
      work.emplace_back(*entry.node);
  }
  return work;
}

}  // namespace sinter::lazy
