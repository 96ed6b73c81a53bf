#include "eval/pending.hpp"

#include <algorithm>
#include <cmath>

#include "base/operations.hpp"

namespace sinter::lazy {
namespace {

constexpr std::uint32_t short_recipe = 16;
/// Places between an operand and its reader.
constexpr Pending::Place far = 64;

/// The roots and all that they are made from, in the order of recording.
std::vector<Node*> nodes_under(std::span<const Handle* const> roots, uint64_t since) {
  std::vector<Node*> met;
  met.reserve(32 + 4 * size_t{roots.empty() || since > 0 ? 0 : (*roots[0])->depth.load()});
  const auto meet = [&](Node& node) {
    if (node.place < met.size() && met[node.place] == &node) return;
    node.place = static_cast<Pending::Place>(met.size());
    met.push_back(&node);
  };
  std::vector<uint64_t> sequences;
  sequences.reserve(met.capacity());
  for (const Handle* root : roots) meet(**root);
  for (size_t turn = 0; turn < met.size(); ++turn) {  // it grows
    graph::prefetch_earlier_nodes(*met[turn]);
    sequences.push_back(met[turn]->sequence);
    if (sequences.back() < since) continue;
    for (const Handle& input : met[turn]->inputs()) meet(*input);
  }

  // Most were recorded one after another, and can be put in place without comparing them.
  std::vector<Node*> recent(met.size() < 32 ? 0 : 2 * met.size());
  const uint64_t newest = recent.empty() ? 0 : *std::max_element(sequences.begin(), sequences.end());
  auto older = met.begin();
  for (size_t turn = 0; turn < met.size(); ++turn) {
    const uint64_t age = newest - sequences[turn];
    (age < recent.size() ? recent[age] : *older++) = met[turn];
  }
  std::sort(met.begin(), older, [](const Node* a, const Node* b) { return a->sequence < b->sequence; });
  std::remove_copy(recent.rbegin(), recent.rend(), older, nullptr);
  return met;
}

bool has_exact_reciprocal(DType type, Bits value) {
  int exponent = 0;
  return std::abs(std::frexp(real_of_bits(type, value), &exponent)) == 0.5 && std::abs(exponent) < 120;
}

}  // namespace

std::vector<const Handle*> addresses_of(const std::vector<Handle>& nodes) {
  std::vector<const Handle*> addresses;
  addresses.reserve(nodes.size());
  for (const Handle& node : nodes) addresses.push_back(&node);
  return addresses;
}

bool Pending::Entry::is_worth_keeping() const {
  if (node->is_stored() || node->inputs().empty() || op->only_moves_indices()) return false;
  // A kernel of its own would cost more than a few operations on single numbers.
  if (source_size == 1 && op->size() == 1 && node->depth <= 2) return false;
  if (op->bytes() > node->context.target().max_buffer_bytes / 2) return false;
  return node->depth > short_recipe ? op->size() <= std::max<int64_t>(64 * source_size, 1 << 26)
                                    : (reads_memory && op->size() <= 2 * source_size) || op->is<ops::Reduce>();
}

Pending::Pending(std::span<const Handle* const> roots, uint64_t since) {
  const std::vector<Node*> nodes = nodes_under(roots, since);
  entries_.reserve(nodes.size());
  inputs_.reserve(2 * nodes.size());
  for (Node* node : nodes) add(*node, since);
  for (const Handle* root : roots) entries_[(*root)->place].output = true;
  defer_far_operands();
}

void Pending::add(Node& node, uint64_t since) {
  const graph::SharedOp& op = node.op;
  const bool is_stored = node.is_stored() || node.sequence < since;
  const auto place = static_cast<Place>(entries_.size());
  Entry& entry = entries_.emplace_back();
  entry.node = &node;
  entry.op = &op;
  entry.operand = node.operand;
  entry.other_references = graph::count_references(node);
  entry.first_input = static_cast<std::uint32_t>(inputs_.size());
  entry.was_computed = node.was_computed;
  entry.is_number = op.is_number();
  node.place = place;
  if (is_stored || op.is_source()) entry.source_size = op.size();
  if (is_stored) {
    entry.is_stored = entry.reads_memory = true;
    entry.is_borrowed = node.is_stored() && runtime::is_borrowed(*node.buffer());
    entry.survives = !entry.is_number && (entry.is_borrowed || node.buffer().use_count() > 1);
    return;
  }
  for (const Handle& input : node.inputs()) {
    Entry& operand = entries_[inputs_.emplace_back(input->place)];
    if (place - input->place > far && operand.internal_references == 0 && operand.input_count > 0) ++far_operands_;
    ++operand.internal_references;
    --operand.other_references;
    ++entry.input_count;
    entry.depth = std::max(entry.depth, operand.depth + 1);
    entry.source_size = std::max(entry.source_size, operand.source_size);
    entry.reads_memory |= operand.reads_memory;
  }
  if (op.maps(Opcode::divide)) {
    Entry& divisor = entries_[inputs_.back()];
    divisor.power_of_two = divisor.op->is<ops::Scalar>() && has_exact_reciprocal(divisor.op->type, divisor.operand);
  }
  if (since == 0) node.depth.store(entry.depth, std::memory_order_relaxed);
}

void Pending::reorder(const std::vector<Place>& order) {
  std::vector<Entry> sorted;
  sorted.reserve(order.size());
  for (const Place place : order) {
    entries_[place].node->place = static_cast<Place>(sorted.size());
    sorted.push_back(entries_[place]);
  }
  std::vector<Place> inputs;
  inputs.reserve(inputs_.size());
  for (Entry& entry : sorted) {
    for (const Place input : inputs_of(entry)) inputs.push_back(entries_[input].node->place);
    entry.first_input = static_cast<std::uint32_t>(inputs.size() - entry.input_count);
  }
  inputs_ = std::move(inputs);
  entries_ = std::move(sorted);
}

/// Terms that are kept in a list and joined afterwards would all be alive at any cut. So a short recipe moves down to
/// its one reader, if that keeps nothing else alive but what many others read too.
void Pending::defer_far_operands() {
  constexpr int many = 16;
  if (far_operands_ < many) return;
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
  for (Entry& entry : entries_) {
    bool repeats = entry.was_computed && entry.input_count > 0 && !entry.op->only_moves_indices();
    entry.follows_state = entry.is_stored && entry.node->is_state;
    for (const Place input : inputs_of(entry)) {
      repeats |= entries_[input].repeats_work;
      entry.follows_state |= entries_[input].follows_state && entries_[input].op->size() == entry.op->size();
    }
    // Only as an output can a long run of writes take over its array, and then no later read repeats it.
    const bool ends_writes = entry.op->is<ops::Update>() && entry.depth > short_recipe;
    // The next state would be stored a step later, and one that is read at several places is then costly to repeat.
    const bool is_next_state = entry.follows_state && entry.internal_references > 1;
    if ((repeats || ends_writes || is_next_state) && entry.is_held() && entry.is_worth_keeping()) {
      entry.output = true;
      entry.node->is_state = repeats || is_next_state;
    }
    entry.repeats_work = repeats && !entry.output;
    // One statistic of a costly array is seldom the last.
    if (!entry.op->is<ops::Reduce>() || entry.is_stored) continue;
    Entry& operand = entries_[inputs_of(entry)[0]];
    operand.output |= operand.is_held() && operand.depth > 4 * short_recipe && operand.reads_memory &&
                      operand.op->size() <= operand.source_size && operand.is_worth_keeping();
  }
  for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
    if (entry->is_number) continue;
    entry->survives |= entry->output || entry->is_held();
    if (!entry->survives || entry->output || entry->op->is_primitive()) continue;  // those will be stored
    for (const Place input : inputs_of(*entry)) entries_[input].survives |= !entries_[input].is_number;
  }
  find_moving_slices();
}

void Pending::find_moving_slices() {
  const auto whole_of = [&](const Entry& entry) -> const Entry& { return entries_[inputs_of(entry)[0]]; };
  for (Entry& entry : entries_) {
    if (!entry.op->is<ops::Update>() || entry.is_stored) continue;
    entry.is_in_place = whole_of(entry).is_in_place || (whole_of(entry).is_stored && !whole_of(entry).survives);
  }
  starts_ = SliceStarts([&](const SliceStarts::Take& take) {
    for (size_t place = 0; place < entries_.size(); ++place) {
      const Entry& entry = entries_[place];
      if (entry.operand == 0 || entry.input_count == 0) continue;
      const Entry& whole = whole_of(entry);
      if (!whole.reads_memory && !entry.op->is<ops::Update>()) continue;
      // A moving range of what is computed would hide where the parts of a pad or a concat end.
      const bool is_in_memory = entry.op->is<ops::Update>() ? entry.is_in_place : whole.is_stored || whole.is_in_place;
      graph::for_each_start(entry.operand, whole.op->shape, [&](size_t axis, int64_t by) {
        const SliceStarts::Slice slice(place, *entry.op, axis, by, whole.op->shape[axis]);
        if (slice.may_move()) {
          if (is_in_memory || slice.covered.extent() == 1) take(slice);
        } else if (const std::optional<SliceStarts::Slice> end = slice.inner_end()) {
          take(*end);
        }
      });
    }
  });
}

std::vector<uint64_t> Pending::key() const {
  std::vector<uint64_t> key;
  key.reserve(2 * entries_.size() + inputs_.size() / 2 + 2 * starts_.slices().size() + 4);
  key.push_back(entries_.size());
  auto slice = starts_.slices().begin();
  for (const Entry& entry : entries_) {
    const uint64_t flags = uint64_t{entry.output} | uint64_t{entry.survives} << 1 | uint64_t{entry.power_of_two} << 2 |
                           uint64_t{entry.is_borrowed} << 3;
    key.push_back((entry.is_stored ? entry.op->stored_number() : entry.op->number()) << 16 | flags << 8);
    if (entry.is_stored || !entry.op->is<ops::View, ops::Update>()) continue;
    const size_t own = key.size() - 1;
    uint64_t start = entry.operand;
    for (; slice != starts_.slices().end() && &entries_[slice->node] == &entry; ++slice, ++key[own]) {
      const Shape& whole = entries_[inputs_of(entry)[0]].op->shape;
      start -= static_cast<uint64_t>(slice->start * element_count(axes_between(whole, slice->axis + 1)));
      key.insert(key.end(), {slice->parameter << 8 | slice->axis, static_cast<uint64_t>(starts_.distance(*slice))});
    }
    key.push_back(start);
  }
  // An op decides how many inputs it has.
  for (size_t i = 0; i < inputs_.size(); i += 2)
    key.push_back(inputs_[i] | uint64_t{inputs_[std::min(i + 1, inputs_.size() - 1)]} << 32);
  return key;
}

jit::Tape Pending::tape() const {
  jit::Tape tape;
  tape.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    const Op& op = *entry.op;
    // A plan must not depend on a scalar's value.
    jit::TapeNode& copy = tape.emplace_back(entry.is_stored   ? Op{ops::Input{}, op.type, op.shape}
                                            : entry.is_number ? op
                                                              : entry.node->own_op());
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
