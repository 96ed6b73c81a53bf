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

bool has_exact_reciprocal(const Op& scalar) {
  int exponent = 0;
  return std::abs(std::frexp(real_of_bits(scalar.type, scalar.value()), &exponent)) == 0.5 && std::abs(exponent) < 120;
}

}  // namespace

std::vector<const Handle*> addresses_of(const std::vector<Handle>& nodes) {
  std::vector<const Handle*> addresses;
  addresses.reserve(nodes.size());
  for (const Handle& node : nodes) addresses.push_back(&node);
  return addresses;
}

bool Pending::Entry::is_worth_keeping() const {
  const Op& op = node->op;
  if (node->is_stored() || node->inputs().empty() || op.only_moves_indices()) return false;
  if (op.bytes() > node->context.target().max_buffer_bytes / 2) return false;
  return node->depth > short_recipe ? op.size() <= std::max<int64_t>(64 * source_size, 1 << 26)
                                    : (reads_memory && op.size() <= 2 * source_size) || op.is<ops::Reduce>();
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
    if (node.is_stored() || node.op.is_source()) entry.source_size = node.op.size();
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
    bool repeats = node.was_computed && !node.inputs().empty() && !node.op.only_moves_indices();
    for (const Handle& input : node.inputs()) repeats = repeats || repeats_work[input->place];
    entry.output |= repeats && entry.is_held() && entry.is_worth_keeping();
    repeats_work[place] = repeats && !entry.output;

    if (node.op.maps(Opcode::divide) && !node.is_stored()) {
      const Node& divisor = *node.inputs()[1];
      entries_[divisor.place].power_of_two = divisor.op.is<ops::Scalar>() && has_exact_reciprocal(divisor.op);
    }
  }
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (entry->node->op.is_number()) continue;
    entry->survives |=
        entry->output || entry->is_held() || entry->node->buffer().use_count() > 1 || entry->is_borrowed();
    if (!entry->survives || entry->output || entry->node->op.is_primitive()) continue;  // those will be stored
    for (const Handle& input : entry->node->inputs()) entries_[input->place].survives |= !input->op.is_number();
  }
  find_moving_slices();
}

void Pending::find_moving_slices() {
  for (size_t place = 0; place < entries_.size(); ++place) {
    Entry& entry = entries_[place];
    const Op& op = entry.node->op;
    if (!op.is<ops::View, ops::Update>() || entry.node->is_stored()) continue;
    const Entry& whole = entries_[entry.node->inputs()[0]->place];
    const bool is_stored = whole.node->is_stored();
    entry.is_in_place = op.is<ops::Update>() && (whole.is_in_place || (is_stored && !whole.survives));
    const bool is_in_memory = op.is<ops::Update>() ? entry.is_in_place : is_stored || whole.is_in_place;
    if (whole.reads_memory || op.is<ops::Update>()) starts_.add(place, op, whole.node->op.shape, is_in_memory);
  }
  starts_.choose_parameters();
}

void Pending::write_key(std::vector<uint64_t>& key) const {
  auto slice = starts_.slices().begin();
  for (const Entry& entry : entries_) {
    const Node& node = *entry.node;
    const Op& op = node.op;
    const uint64_t kind = node.is_stored() ? 0 : op.index();
    key.push_back(
        packed(kind, op.type, op.shape.size(), entry.output, entry.survives, entry.power_of_two, entry.is_borrowed()));
    key.insert(key.end(), op.shape.begin(), op.shape.end());
    if (node.is_stored()) continue;
    const size_t first = key.size();
    write_attributes(op, key);
    for (; slice != starts_.slices().end() && slice->node == node.place; ++slice) {
      key[first + words_per_rule * slice->axis] = static_cast<uint64_t>(starts_.distance(*slice));
      key[first + words_per_rule * (slice->axis + 1) - 1] |= (slice->parameter + 1) << 32;
    }
    for (const Handle& input : node.inputs()) key.push_back(input->place);
  }
}

jit::Tape Pending::tape() const {
  jit::Tape tape;
  tape.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    const Node& node = *entry.node;
    jit::TapeNode& copy = tape.emplace_back(node.is_stored() ? Op{ops::Input{}, node.op.type, node.op.shape} : node.op);
    if (copy.is<ops::Scalar>()) copy.as<ops::Scalar>().value = 0;  // a plan must not depend on it
    for (const Handle& input : node.inputs()) copy.inputs.push_back(input->place);
    copy.borrowed = entry.is_borrowed();
    copy.output = entry.output;
    copy.survives = entry.survives;
    copy.power_of_two = entry.power_of_two;
  }
  for (const SliceStarts::Slice& slice : starts_.slices()) {
    jit::TapeNode& node = tape[slice.node];
    for (size_t axis = node.starts.size(); axis < node.rules().size(); ++axis)
      node.starts.emplace_back(node.rules()[axis].start);
    node.starts[slice.axis] = starts_.start(slice);
  }
  return tape;
}

}  // namespace sinter::lazy
