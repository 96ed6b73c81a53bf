#include "primitives/sort_scatters.hpp"

#include <deque>
#include <set>

#include "base/containers.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// Whether only one axis has more than one element, and that so many.
bool is_line(const Shape& shape, int64_t length) { return element_count(shape) == length && contains(shape, length); }

/// Whether the node is its input with other axes of extent 1.
bool only_adds_axes(const Tape& tape, NodeId id) {
  const TapeNode& node = tape[id];
  if (!node.only_moves_indices() || !is_line(node.shape, node.size())) return false;
  const Shape& input = tape[node.inputs[0]].shape;
  if (!is_line(input, node.size())) return false;
  for (size_t axis = 0; node.is<ops::View>() && axis < input.size(); ++axis) {
    const AxisRule& rule = node.rules()[axis];
    if (input[axis] == 1) continue;
    if (node.start(axis) != 0 || rule.step != 1 || rule.window_axis >= 0 || rule.axis < 0 ||
        node.shape[static_cast<size_t>(rule.axis)] == 1) {
      return false;
    }
  }
  return true;
}

/// The places of a scatter that may be sorted, without their views.
std::optional<NodeId> places_of(const Tape& tape, NodeId id, const Target& target) {
  const TapeNode& node = tape[id];
  const auto* scatter = node.get_if<ops::Scatter>();
  if (scatter == nullptr || (scatter->combiner != Combiner::sum && scatter->combiner != Combiner::max)) return {};
  NodeId places = node.inputs[1];
  const int64_t count = tape[places].size();
  if (tape[places].shape != Shape{1, count, 1}) return {};
  // A few places are counted in local memory, and a few elements wait for their launch.
  if (4 * node.size() <= target.large_kernel_elements || count < 32 * target.large_kernel_elements) return {};
  while (only_adds_axes(tape, places)) places = tape[places].inputs[0];
  return places;
}

class ScatterSorter {
 public:
  explicit ScatterSorter(const Rolled& old) : old_(old), copies_(old.tape.size()) {}

  Rolled run(const std::map<NodeId, std::vector<NodeId>>& scatters) {
    std::map<NodeId, Order*> orders;  // by scatter
    for (const auto& [places, own] : scatters) {
      Order& order = orders_.emplace_back(Order{places, old_.tape[places].size()});
      for (const NodeId scatter : own) orders[scatter] = &order;
      find_needed(order, own);
    }
    for (NodeId id = 0; id < old_.tape.size(); ++id) {
      TapeNode node = old_.tape[id];
      for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
        const NodeId input = node.inputs[slot];
        node.inputs[slot] = slot > 0 && orders.contains(id) ? reordered(*orders[id], input) : copies_[input];
      }
      copies_[id] = new_.add(std::move(node), old_.origins[id]);
      if (old_.tables.contains(id)) new_.tables[copies_[id]] = old_.tables.at(id);
    }
    return std::move(new_);
  }

 private:
  struct Order {
    NodeId places;
    int64_t length;
    std::optional<NodeId> positions{};
    /// The nodes that are still to be made in this order, and those that have been.
    std::set<NodeId> needed{};
    std::map<NodeId, NodeId> made{};
  };

  /// Whether an element of the node is made from just that element of those inputs that have as many.
  bool lets_through(const Order& order, NodeId id) const {
    const TapeNode& node = old_.tape[id];
    if (node.output || id == order.places) return false;
    if (node.is<ops::Gather>()) return gathers_elements(node) && is_line(old_.tape[node.inputs[1]].shape, order.length);
    return node.is<ops::Map>() || only_adds_axes(old_.tape, id);
  }

  static bool gathers_elements(const TapeNode& gather) {
    return all_of(gather.rules(), [&](const AxisRule& rule) {
      return rule.axis < 0 || gather.shape[static_cast<size_t>(rule.axis)] == 1;
    });
  }

  /// Whether a reader of the node needs this input in the new order.
  bool follows(const TapeNode& node, size_t slot) const {
    return old_.tape[node.inputs[slot]].size() > 1 && (slot > 0 || !node.is<ops::Gather, ops::Scatter>());
  }

  void find_needed(Order& order, std::vector<NodeId> readers) const {
    while (!readers.empty()) {
      const TapeNode& node = old_.tape[readers.back()];
      readers.pop_back();
      for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
        const NodeId input = node.inputs[slot];
        if (follows(node, slot) && order.needed.insert(input).second && lets_through(order, input))
          readers.push_back(input);
      }
    }
  }

  /// Makes all that is needed up to the node, in the order of the tape.
  NodeId reordered(Order& order, NodeId last) {
    while (!order.needed.empty() && *order.needed.begin() <= last) {
      const NodeId id = order.needed.extract(order.needed.begin()).value();
      order.made[id] = make(order, id);
    }
    return order.made.at(last);
  }

  NodeId make(Order& order, NodeId id) {
    const TapeNode& old = old_.tape[id];
    if (old.is<ops::View>() && old_.tape[old.inputs[0]].size() == 1) return copies_[id];
    if (!lets_through(order, id)) {
      const NodeId line = new_.add({ops::Reshape{}, old.type, {order.length}}, {copies_[id]});
      const ops::Gather gather{{{.axis = AxisRule::gathered}}};
      const NodeId moved = new_.add({gather, old.type, {order.length}}, {line, positions(order)});
      return new_.add({ops::Reshape{}, old.type, old.shape}, {moved});
    }
    TapeNode node = old;
    node.survives = false;
    for (size_t slot = 0; slot < old.inputs.size(); ++slot)
      node.inputs[slot] = follows(old, slot) ? order.made.at(old.inputs[slot]) : copies_[old.inputs[slot]];
    return new_.add(std::move(node));
  }

  NodeId positions(Order& order) {
    if (order.positions) return *order.positions;
    const Shape line{order.length};
    const NodeId keys = new_.add({ops::Reshape{}, old_.tape[order.places].type, line}, {copies_[order.places]});
    return order.positions.emplace(new_.add({ops::Sort{true}, DType::i32, line}, {keys}));
  }

  const Rolled& old_;
  Rolled new_;
  std::vector<NodeId> copies_;
  std::deque<Order> orders_;
};

}  // namespace

Rolled sort_scatters(Rolled rolled, const Target& target) {
  std::map<NodeId, std::vector<NodeId>> scatters;  // by their places
  for (NodeId id = 0; target.gpu_schedules && id < rolled.tape.size(); ++id) {
    if (const std::optional<NodeId> places = places_of(rolled.tape, id, target)) scatters[*places].push_back(id);
  }
  std::erase_if(scatters, [](const auto& entry) { return std::ssize(entry.second) < tuning::scatters_to_repay_sort; });
  if (scatters.empty()) return rolled;
  return ScatterSorter(rolled).run(scatters);
}

}  // namespace sinter::jit
