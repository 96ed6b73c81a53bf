#include "eval/backlog.hpp"

#include <algorithm>
#include <bit>

#include "fuse/cut.hpp"

namespace sinter::lazy {
namespace {

constexpr std::uint32_t shallow = 8;
constexpr std::uint32_t long_chain = 512;
/// Enough that a cut costs little for each step, and that an inner loop is seldom taken for the outer one.
constexpr size_t long_loop = 128;
constexpr std::uint32_t max_depth = 4096;
constexpr size_t max_nodes = 16384;
/// A value of this size is worth keeping out of memory.
constexpr int64_t heavy_bytes = 4 << 20;
constexpr int64_t max_reading_size = 4096;

}  // namespace

bool Backlog::is_checkpoint(const Node& node) {
  const std::uint32_t depth = node.depth.load(std::memory_order_relaxed);
  return depth >= long_chain && std::has_single_bit(depth);
}

bool Backlog::is_reading(const Step& step, const Node& source) {
  return (step.kind == Kind::reduce || step.kind == Kind::view) && step.size() <= max_reading_size &&
         source.step.size() >= 16 * step.size() && source.depth.load(std::memory_order_relaxed) > 0;
}

void Backlog::drop_stale_readings() {
  std::erase_if(readings_, [](const std::weak_ptr<Node>& weak) {
    const Handle node = weak.lock();
    return !node || node->is_stored();
  });
  next_sweep_ = 2 * readings_.size() + 64;
}

void Backlog::add_reading(const Handle& node) {
  if (readings_.size() >= next_sweep_) drop_stale_readings();
  readings_.push_back(node);
}

std::vector<Handle> Backlog::work_to_start(const Handle& node) {
  std::vector<const Handle*> roots{&node};
  const Pending chain(roots);
  const bool overdue = node->depth >= max_depth || chain.entries().size() >= max_nodes;
  // A simulation that has needed no memory so far should stay so for as long as it can.
  const bool stays_free = !chain.entries().back().reads_memory && node->step.bytes() >= heavy_bytes;
  if (!overdue && (node->depth < long_chain || stays_free)) return {};

  drop_stale_readings();
  std::vector<Handle> readings;
  for (const std::weak_ptr<Node>& weak : readings_) {
    Handle reading = weak.lock();
    if (reading && reading->walk != node->walk && reading->sequence > chain.entries()[0].node->sequence)
      readings.push_back(std::move(reading));
  }
  for (const Handle& reading : readings) roots.push_back(&reading);

  const Pending pending(roots);
  const std::span<const Pending::Entry> entries = pending.entries();
  std::vector<bool> stored;
  for (const Pending::Entry& entry : entries) stored.push_back(entry.node->is_stored());
  const auto [cut, steps] = jit::choose_cut(pending.tape(), stored, {node->place});
  if (cut.empty() || (!overdue && steps < long_loop)) return {};

  std::vector<Handle> work;
  for (const jit::NodeId id : cut) {
    if (entries[id].node->step.bytes() > node->context.target().max_buffer_bytes) return {};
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
