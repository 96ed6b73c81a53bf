#include "eval/flush_policy.hpp"

#include <algorithm>
#include <bit>

#include "base/containers.hpp"
#include "base/hash.hpp"
#include "fuse/cut.hpp"
#include "loops/roll.hpp"

namespace sinter::lazy {
namespace {

constexpr std::uint32_t long_chain = 512;
/// Enough that a cut costs little for each step, and that an inner loop is seldom taken for the outer one.
constexpr size_t long_loop = 128;
constexpr std::uint32_t max_depth = 4096;
constexpr size_t max_nodes = 16384;
/// Work that is mostly loop nodes is planned soon at any length, so only the host's memory limits it.
constexpr size_t max_rolled_nodes = 1 << 16;
constexpr size_t max_findings = 1024;
/// A value of this size is worth keeping out of memory.
constexpr int64_t heavy_bytes = 4 << 20;

}  // namespace

bool FlushPolicy::is_checkpoint(const Node& node) {
  const std::uint32_t depth = node.depth.load(std::memory_order_relaxed);
  return depth >= long_chain && std::has_single_bit(depth);
}

const FlushPolicy::Finding& FlushPolicy::examine(Pending& pending, const std::vector<jit::NodeId>& ends,
                                                 const Target& target) {
  std::vector<uint64_t> key = pending.take_key();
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

std::vector<Handle> FlushPolicy::work_to_start(const Handle& node, Companions& others) {
  if (node->depth < quiet_.depth && node->sequence < quiet_.sequence) return {};
  std::vector<const Handle*> roots{&node};
  Pending pending(roots);
  const size_t length = pending.entries().size();
  const bool overdue = node->depth >= max_depth || length >= max_nodes;
  put_off(*node, length, 2);
  // A simulation that has needed no memory so far should stay so for as long as it can.
  const bool stays_free = !pending.entries().back().reads_memory && node->op.bytes() >= heavy_bytes;
  if (!overdue && (node->depth < long_chain || stays_free)) return {};

  const std::vector<Handle> small_results = others.small_results_of(pending);
  const std::vector<Handle> companions = others.chains_beside(pending);
  append(roots, addresses_of(small_results));
  append(roots, addresses_of(companions));
  if (roots.size() > 1) pending = Pending(roots);
  const std::span<const Pending::Entry> entries = pending.entries();
  std::vector<jit::NodeId> ends{pending.place_of(*node)};
  for (const Handle& companion : companions) ends.push_back(pending.place_of(*companion));
  const Finding& finding = examine(pending, ends, node->context.target());
  if (finding.is_rolled && entries.size() < max_rolled_nodes) {
    put_off(*node, entries.size(), std::min<size_t>(8, std::bit_ceil(max_rolled_nodes / entries.size() + 1)));
    return {};
  }
  const auto& [cut, steps] = finding.cut;
  if (cut.empty() || (!overdue && steps < long_loop)) return {};

  std::vector<Handle> work;
  for (const jit::NodeId id : cut) {
    if (entries[id].node->op.bytes() > node->context.target().max_buffer_bytes) return {};
    work.push_back(*entries[id].handle);
  }
  // What else is still wanted from before the cut would keep the whole chain pending.
  for (const Pending::Entry& entry : entries.first(cut.back())) {
    if (entry.output || (entry.is_held() && entry.depth > Companions::shallow && entry.is_worth_keeping()))
      work.push_back(*entry.handle);
  }
  return work;
}

}  // namespace sinter::lazy
