#include "eval/pending.hpp"

#include <algorithm>
#include <cmath>

#include "base/operations.hpp"

namespace sinter::lazy {
namespace {

constexpr std::uint32_t short_recipe = 16;

std::atomic<uint64_t> walks;

/// Nodes were mostly recorded one after another, and can then be put in place without comparing them.
void sort_by_sequence(std::vector<Pending::Entry>& entries) {
  const auto earlier = [](const Pending::Entry& a, const Pending::Entry& b) { return a.sequence < b.sequence; };
  if (entries.size() < 32) return std::sort(entries.begin(), entries.end(), earlier);
  std::vector<Pending::Entry> recent(2 * entries.size());
  const uint64_t newest = std::max_element(entries.begin(), entries.end(), earlier)->sequence;
  std::erase_if(entries, [&](const Pending::Entry& entry) {
    if (newest - entry.sequence >= recent.size()) return false;
    recent[newest - entry.sequence] = entry;
    return true;
  });
  std::sort(entries.begin(), entries.end(), earlier);
  std::copy_if(recent.rbegin(), recent.rend(), std::back_inserter(entries),
               [](const Pending::Entry& entry) { return entry.node != nullptr; });
}

bool has_exact_reciprocal(const Step& scalar) {
  int exponent = 0;
  return std::abs(std::frexp(real_of_bits(scalar.type, scalar.value), &exponent)) == 0.5 && std::abs(exponent) < 120;
}

}  // namespace

std::vector<const Handle*> addresses_of(const std::vector<Handle>& nodes) {
  std::vector<const Handle*> addresses;
  addresses.reserve(nodes.size());
  for (const Handle& node : nodes) addresses.push_back(&node);
  return addresses;
}

bool Pending::Entry::is_worth_keeping() const {
  const Step& step = node->step;
  if (node->is_stored() || node->inputs().empty() || step.only_moves_indices()) return false;
  if (step.bytes() > node->context.target().max_buffer_bytes / 2) return false;
  return node->depth > short_recipe ? step.size() <= std::max<int64_t>(64 * source_size, 1 << 26)
                                    : (reads_memory && step.size() <= 2 * source_size) || step.kind == Kind::reduce;
}

Pending::Pending(std::span<const Handle* const> roots) {
  const uint64_t walk = ++walks;
  entries_.reserve(32 + 4 * std::min<size_t>(roots.empty() ? 0 : (*roots[0])->depth.load(), 4096));
  const auto meet = [&](const Handle& handle) -> Entry& {
    if (handle->walk != walk) {
      handle->walk = walk;
      handle->place = entries_.size();
      entries_.push_back({handle.get(), &handle, handle->sequence});
    }
    return entries_[handle->place];
  };
  for (const Handle* root : roots) meet(*root).output = true;
  for (size_t next = 0; next < entries_.size(); ++next) {  // it grows
    for (const Handle& input : entries_[next].node->inputs()) ++meet(input).internal_references;
  }
  sort_by_sequence(entries_);

  for (size_t place = 0; place < entries_.size(); ++place) {
    Entry& entry = entries_[place];
    Node& node = *entry.node;
    node.place = place;
    entry.reads_memory = node.is_stored();
    if (node.is_stored() || node.step.is_primitive() || node.step.kind == Kind::draw || node.step.kind == Kind::iota)
      entry.source_size = node.step.size();
    std::uint32_t depth = 0;
    for (const Handle& input : node.inputs()) {
      depth = std::max(depth, input->depth.load(std::memory_order_relaxed) + 1);
      entry.source_size = std::max(entry.source_size, entries_[input->place].source_size);
      entry.reads_memory |= entries_[input->place].reads_memory;
    }
    node.depth.store(depth, std::memory_order_relaxed);
  }
}

void Pending::prepare() {
  // A held value that repeats earlier work is stored. Otherwise `x = f(x); print(sum(x))` would grow without end.
  std::vector<bool> repeats_work(entries_.size());
  for (size_t place = 0; place < entries_.size(); ++place) {
    Entry& entry = entries_[place];
    const Node& node = *entry.node;
    bool repeats = node.was_computed && !node.inputs().empty() && !node.step.only_moves_indices();
    for (const Handle& input : node.inputs()) repeats = repeats || repeats_work[input->place];
    entry.output |= repeats && entry.is_held() && entry.is_worth_keeping();
    repeats_work[place] = repeats && !entry.output;

    if (node.step.kind == Kind::map && node.step.op == Op::divide && !node.is_stored()) {
      const Node& divisor = *node.inputs()[1];
      entries_[divisor.place].power_of_two = divisor.step.kind == Kind::scalar && has_exact_reciprocal(divisor.step);
    }
  }
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (entry->node->step.is_number()) continue;
    entry->survives |=
        entry->output || entry->is_held() || entry->node->buffer().use_count() > 1 || entry->is_borrowed();
    if (!entry->survives || entry->output || entry->node->step.is_primitive()) continue;  // those will be stored
    for (const Handle& input : entry->node->inputs()) entries_[input->place].survives |= !input->step.is_number();
  }
}

void Pending::write_key(std::vector<uint64_t>& key) const {
  const auto byte = [](auto value, int position) { return static_cast<uint64_t>(value) << (8 * position); };
  for (const Entry& entry : entries_) {
    const Node& node = *entry.node;
    const Step& step = node.step;
    const int flags =
        int{entry.output} | int{entry.survives} << 1 | int{entry.power_of_two} << 2 | int{entry.is_borrowed()} << 3;
    const uint64_t always = byte(step.type, 0) | byte(step.shape.size(), 1) | byte(flags, 2);
    key.push_back(node.is_stored() ? always
                                   : always | byte(static_cast<int>(step.kind) | int{step.fast_math} << 7, 3) |
                                         byte(step.op, 4) | byte(step.combiner, 5) | byte(step.reduced_axes, 6));
    key.insert(key.end(), step.shape.begin(), step.shape.end());
    if (node.is_stored()) continue;
    if (step.kind == Kind::constant) key.push_back(step.value);
    if (step.function != nullptr) key.push_back(reinterpret_cast<std::uintptr_t>(step.function));
    for (const Handle& input : node.inputs()) key.push_back(input->place);
    for (const AxisRule& rule : step.rules) {
      for (const int64_t word :
           {rule.start, rule.step, rule.count,
            (int64_t{rule.axis} * 32 + rule.window_axis + 1) * 8 + static_cast<int>(rule.border)}) {
        key.push_back(static_cast<uint64_t>(word));
      }
    }
  }
}

jit::Tape Pending::tape() const {
  jit::Tape tape;
  tape.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    const Node& node = *entry.node;
    jit::TapeNode& copy = tape.emplace_back();
    static_cast<Step&>(copy) = node.is_stored() ? Step{.type = node.step.type, .shape = node.step.shape} : node.step;
    if (copy.kind == Kind::scalar) copy.value = 0;  // a plan must not depend on it
    for (const Handle& input : node.inputs()) copy.inputs.push_back(input->place);
    copy.borrowed = entry.is_borrowed();
    copy.output = entry.output;
    copy.survives = entry.survives;
    copy.power_of_two = entry.power_of_two;
  }
  return tape;
}

}  // namespace sinter::lazy
