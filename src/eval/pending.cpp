#include "eval/pending.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/operations.hpp"

namespace sinter::lazy {
namespace {

constexpr std::uint32_t short_recipe = 16;

std::atomic<uint64_t> walks;

/// The numbers from 0, in the order of their sequences. Nodes were mostly recorded one after another, and can then be
/// put in place without comparing them.
std::vector<Pending::Place> order_of(const std::vector<uint64_t>& sequences) {
  constexpr Pending::Place nothing = UINT32_MAX;
  std::vector<Pending::Place> order, recent(sequences.size() < 32 ? 0 : 2 * sequences.size(), nothing);
  order.reserve(sequences.size());
  const uint64_t newest = recent.empty() ? 0 : *std::max_element(sequences.begin(), sequences.end());
  for (Pending::Place turn = 0; turn < sequences.size(); ++turn) {
    const uint64_t age = newest - sequences[turn];
    age < recent.size() ? void(recent[age] = turn) : order.push_back(turn);
  }
  std::sort(order.begin(), order.end(), [&](size_t a, size_t b) { return sequences[a] < sequences[b]; });
  std::remove_copy(recent.rbegin(), recent.rend(), std::back_inserter(order), nothing);
  return order;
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

Pending::Pending(std::span<const Handle* const> roots) : walk_(++walks) {
  const size_t expected = 32 + 4 * size_t{roots.empty() ? 0 : (*roots[0])->depth.load()};
  entries_.reserve(expected);
  sequences_.reserve(expected);
  inputs_.reserve(2 * expected);
  key_.reserve(10 * expected);
  for (const Handle* root : roots) entries_[meet(*root)].output = true;
  for (Place turn = 0; turn < entries_.size(); ++turn) visit(turn);  // it grows
  reorder(order_of(sequences_));

  for (Entry& entry : entries_) {
    entry.other_references -= entry.internal_references;
    std::uint32_t depth = 0;
    for (const Place input : inputs_of(entry)) {
      depth = std::max(depth, entries_[input].depth + 1);
      entry.source_size = std::max(entry.source_size, entries_[input].source_size);
      entry.reads_memory |= entries_[input].reads_memory;
    }
    if (std::exchange(entry.depth, depth) != depth) entry.node->depth.store(depth, std::memory_order_relaxed);
  }
  defer_far_operands();
}

Pending::Place Pending::meet(const Handle& handle) {
  if (handle->walk != walk_) {
    handle->walk = walk_;
    handle->turn = static_cast<Place>(entries_.size());
    entries_.push_back(
        {.node = handle.get(), .handle = &handle, .other_references = static_cast<std::int32_t>(handle.use_count())});
    sequences_.push_back(handle->sequence);
  }
  return handle->turn;
}

void Pending::visit(Place turn) {
  const Node& node = *entries_[turn].node;
  const Op& op = node.op;
  const size_t first_input = inputs_.size();
  for (const Handle& input : node.inputs()) {
    inputs_.push_back(meet(input));
    Entry& operand = entries_[inputs_.back()];
    ++operand.internal_references;
    if (op.maps(Opcode::divide) && inputs_.size() == first_input + 2 && input->op.is<ops::Scalar>())
      operand.power_of_two = has_exact_reciprocal(input->op);
  }

  Entry& entry = entries_[turn];
  entry.first_input = static_cast<std::uint32_t>(first_input);
  entry.input_count = static_cast<std::uint32_t>(inputs_.size() - first_input);
  entry.depth = node.depth.load(std::memory_order_relaxed);
  entry.reads_memory = entry.is_stored = node.is_stored();
  entry.is_number = op.is_number();
  entry.is_primitive = op.is_primitive();
  entry.is_update = op.is<ops::Update>();
  entry.only_moves_indices = op.only_moves_indices();
  entry.was_computed = node.was_computed;
  entry.is_borrowed = entry.is_stored && runtime::is_borrowed(*node.buffer());
  entry.survives = !entry.is_number && (entry.is_borrowed || node.buffer().use_count() > 1);
  if (entry.is_stored || op.is_source()) entry.source_size = op.size();

  key_.push_back(packed(entry.is_stored ? 0 : op.index(), op.type, op.shape.size(), entry.is_borrowed) |
                 uint64_t{entry.input_count} << 32);
  for (const int64_t extent : op.shape) key_.push_back(static_cast<uint64_t>(extent));
  if (entry.is_stored) return;
  entry.first_attribute = static_cast<std::uint32_t>(op.is<ops::Scalar>() ? scalars_.size() : key_.size());
  if (op.is<ops::Scalar>()) scalars_.push_back(op.value());
  write_attributes(op, key_);
  if (op.is<ops::View, ops::Update>()) starts_.add(turn, op, node.inputs()[0]->op.shape);
}

void Pending::reorder(const std::vector<Place>& order) {
  std::vector<Entry> sorted;
  sorted.reserve(order.size());
  std::vector<Place> moved(order.size());
  for (const Place place : order) {
    moved[place] = static_cast<Place>(sorted.size());
    sorted.push_back(entries_[place]);
  }
  entries_ = std::move(sorted);
  for (Place& input : inputs_) input = moved[input];
  for (Place& place : places_) place = moved[place];
  if (places_.empty()) places_ = std::move(moved);
}

/// Terms that are kept in a list and joined afterwards would all be alive at any cut. So a short recipe moves down to
/// its one reader, if that keeps nothing else alive but what many others read too.
void Pending::defer_far_operands() {
  constexpr Place far = 64;
  constexpr int many = 16;
  if (entries_.size() <= far) return;
  std::vector<std::uint8_t> may_move(entries_.size()), moves(entries_.size());
  for (Place place = 0; place < entries_.size(); ++place) {
    const Entry& entry = entries_[place];
    may_move[place] = entry.internal_references == 1 && !entry.output && entry.depth <= short_recipe;
    for (const Place input : inputs_of(entry)) {
      const Entry& operand = entries_[input];
      if (!may_move[input] && !operand.is_stored && operand.internal_references < many) may_move[place] = false;
      if (may_move[input] && operand.input_count > 0 && place - input > far) moves[input] = 1;
    }
  }
  // A few are more likely a loop's first values, which would then stand within its first step.
  if (std::count(moves.begin(), moves.end(), 1) < many) return;

  for (size_t place = entries_.size(); place-- > 0;) {
    for (const Place input : inputs_of(entries_[place]))
      moves[input] = moves[input] || (moves[place] && may_move[input]);
  }
  std::vector<Place> order;
  const auto add = [&](Place place, const auto& self) -> void {
    for (const Place input : inputs_of(entries_[place])) {
      if (moves[input]) self(input, self);
    }
    order.push_back(place);
  };
  for (Place place = 0; place < entries_.size(); ++place) {
    if (!moves[place]) add(place, add);
  }
  reorder(order);
}

void Pending::prepare() {
  // A held value that repeats earlier work is stored. Otherwise `x = f(x); print(sum(x))` would grow without end.
  std::vector<bool> repeats_work(entries_.size());
  for (size_t place = 0; place < entries_.size(); ++place) {
    Entry& entry = entries_[place];
    bool repeats = entry.was_computed && entry.input_count > 0 && !entry.only_moves_indices;
    for (const Place input : inputs_of(entry)) repeats = repeats || repeats_work[input];
    // Only as an output can a long run of writes take over its array, and then no later read repeats it.
    const bool ends_writes = entry.is_update && entry.depth > short_recipe;
    entry.output |= (repeats || ends_writes) && entry.is_held() && entry.is_worth_keeping();
    repeats_work[place] = repeats && !entry.output;
  }
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (entry->is_number) continue;
    entry->survives |= entry->output || entry->is_held();
    if (!entry->survives || entry->output || entry->is_primitive) continue;  // those will be stored
    for (const Place input : inputs_of(*entry)) entries_[input].survives |= !entries_[input].is_number;
  }
  find_moving_slices();
}

void Pending::find_moving_slices() {
  const auto whole_of = [&](const Entry& entry) -> const Entry& { return entries_[inputs_of(entry)[0]]; };
  for (Entry& entry : entries_) {
    if (!entry.is_update || entry.is_stored) continue;
    entry.is_in_place = whole_of(entry).is_in_place || (whole_of(entry).is_stored && !whole_of(entry).survives);
  }
  starts_.choose_parameters([&](SliceStarts::Slice& slice) {
    const Entry& entry = entries_[slice.node = places_[slice.node]];
    const Entry& whole = whole_of(entry);
    // A moving range of what is computed would hide where the parts of a pad or a concat end.
    const bool is_in_memory = entry.is_update ? entry.is_in_place : whole.is_stored || whole.is_in_place;
    return (whole.reads_memory || entry.is_update) && (is_in_memory || slice.covered.extent() == 1);
  });
}

std::vector<uint64_t> Pending::take_key() {
  for (const SliceStarts::Slice& slice : starts_.slices()) {
    uint64_t* rule = &key_[entries_[slice.node].first_attribute + words_per_rule * slice.axis];
    rule[0] = static_cast<uint64_t>(starts_.distance(slice));
    rule[words_per_rule - 1] |= (slice.parameter + 1) << 32;
  }
  for (size_t i = 0; i < inputs_.size(); i += 2)
    key_.push_back(inputs_[i] | uint64_t{inputs_[std::min(i + 1, inputs_.size() - 1)]} << 32);
  for (const Place place : places_) {
    const Entry& entry = entries_[place];
    key_.push_back(packed(entry.output, entry.survives, entry.power_of_two) << 32 | place);
  }
  key_.push_back(places_.size());
  return std::move(key_);
}

jit::Tape Pending::tape() const {
  jit::Tape tape;
  tape.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    const Op& op = entry.node->op;
    jit::TapeNode& copy = tape.emplace_back(entry.is_stored ? Op{ops::Input{}, op.type, op.shape} : op);
    if (copy.is<ops::Scalar>()) copy.as<ops::Scalar>().value = 0;  // a plan must not depend on it
    copy.inputs.assign(inputs_of(entry).begin(), inputs_of(entry).end());
    copy.borrowed = entry.is_borrowed;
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
