// One pass from the result down finds the rows that are needed of each node. Another builds the nodes for those rows.

#include "eval/narrow.hpp"

#include <algorithm>
#include <optional>

#include "eval/pending.hpp"

namespace sinter::lazy {
namespace {

/// An op that makes only some rows of its result, and the rows that it then takes of each input.
struct Narrowed {
  Op op;
  std::vector<Rows> inputs;
};

/// The input's rows that hold the same elements, if they are whole rows.
std::optional<Rows> same_elements(const Shape& input, const Shape& result, Rows rows) {
  const int64_t row = element_count(axes_between(result, 1));
  const int64_t input_row = element_count(axes_between(input, 1));
  if (input.empty() || row % input_row != 0) return std::nullopt;
  return Rows{rows.first * (row / input_row), rows.end * (row / input_row)};
}

void narrow_view(Narrowed& view, std::vector<AxisRule>& rules, Rows rows) {
  for (AxisRule& rule : rules)
    rule.start += ((rule.axis == 0 ? rule.step : 0) + (rule.window_axis == 0 ? 1 : 0)) * rows.first;
  if (rules.empty() || rules[0].axis != 0) return;
  AxisRule& rule = rules[0];
  const int64_t last = rule.start + rule.step * (rows.count() - 1);
  const int64_t reach = rule.window_axis < 0 ? 1 : view.op.shape[static_cast<size_t>(rule.window_axis)];
  Rows read{std::min(rule.start, last), std::max(rule.start, last) + reach};
  // Past an end, the border needs that end, and the rows that it mirrors. One that wraps needs both ends.
  const int64_t extent = view.inputs[0].end;
  if (read.first < 0 || read.end > extent) {
    if (rule.border == Border::wrap) return;
    read = {std::min(read.first, 2 * extent - read.end - 1), std::max(read.end, 1 - read.first)};
  }
  view.inputs[0] = {std::clamp<int64_t>(read.first, 0, extent - 1), std::clamp<int64_t>(read.end, 1, extent)};
  rule.start -= view.inputs[0].first;
}

void narrow_update(Narrowed& update, const Shape& value, Rows rows) {
  AxisRule& box = update.op.as<ops::Update>().box[0];
  const Rows part{std::max<int64_t>(ceil_div(rows.first - box.start, box.step), 0),
                  std::min(ceil_div(rows.end - box.start, box.step), box.count)};
  update.inputs[0] = rows;
  if (part.count() <= 0) {
    update.op = {ops::Reshape{}, update.op.type, update.op.shape};
    update.inputs.pop_back();
    return;
  }
  if (value.size() == update.op.shape.size() && value[0] == box.count) update.inputs[1] = part;
  box.start += part.first * box.step - rows.first;
  box.count = part.count();
}

/// Nothing if the rows cannot be made alone.
std::optional<Narrowed> narrow_op(const Op& op, std::span<const Handle> inputs, Rows rows) {
  Narrowed result{op, {}};
  result.op.shape[0] = rows.count();
  for (const Handle& input : inputs) result.inputs.push_back(all_rows(input->op.shape));
  const auto follow_if_not_broadcast = [&](size_t input) {
    const Shape& shape = inputs[input]->op.shape;
    if (shape.size() == op.shape.size() && shape[0] == op.shape[0]) result.inputs[input] = rows;
  };
  if (op.is<ops::Iota>()) {
    result.op.as<ops::Iota>().first += rows.first * op.as<ops::Iota>().strides[0];
  } else if (op.is<ops::Draw>()) {
    result.op.as<ops::Draw>().first += rows.first * element_count(axes_between(op.shape, 1));
  } else if (op.is<ops::Map>()) {
    for (size_t input = 0; input < inputs.size(); ++input) follow_if_not_broadcast(input);
  } else if (op.is<ops::Gather>()) {
    follow_if_not_broadcast(1);
    narrow_view(result, result.op.as<ops::Gather>().rules, rows);
  } else if (op.is<ops::View>()) {
    narrow_view(result, result.op.as<ops::View>().rules, rows);
  } else if (op.is<ops::Update>()) {
    narrow_update(result, inputs[1]->op.shape, rows);
  } else if (op.is<ops::Reduce>() && !op.as<ops::Reduce>().reduces(0)) {
    result.inputs[0] = rows;
  } else if (op.is<ops::Scan, ops::Reshape>() || (op.is<ops::Sort>() && op.shape.size() > 1)) {
    const std::optional<Rows> same = same_elements(inputs[0]->op.shape, op.shape, rows);
    if (!same) return std::nullopt;
    result.inputs[0] = *same;
  } else {
    return std::nullopt;
  }
  return result;
}

/// What is known of a node. Its inputs are copied out, since another thread may store it.
struct Block {
  Handle node;
  std::vector<size_t> inputs;
  std::optional<Rows> needed{};
  std::optional<Narrowed> narrowed{};
  /// The rows that `node` holds.
  Rows held = all_rows(node->op.shape);
};

// These nodes pass the flush policy by: they are no deeper than those that it has seen, and all are held while they are
// built.
Handle take(const Block& block, Rows rows) {
  if (rows == block.held) return block.node;
  std::vector<AxisRule> rules = identity_rules(block.node->op.shape);
  rules[0].start = rows.first - block.held.first;
  Op slice{ops::View{std::move(rules)}, block.node->op.type, block.node->op.shape};
  slice.shape[0] = rows.count();
  return graph::make_node(block.node->context, std::move(slice), graph::Inputs(block.node));
}

std::vector<Block> find_needed_rows(const Handle& array, Rows rows) {
  const std::scoped_lock lock(array->context.graph_mutex());
  const Pending pending(std::array{&array});
  std::vector<Block> blocks;
  for (const Pending::Entry& entry : pending.entries()) {
    Block& block = blocks.emplace_back(Block{Handle(*entry.node), {}});
    block.inputs.assign(pending.inputs_of(entry).begin(), pending.inputs_of(entry).end());
  }
  blocks.back().needed = rows;
  for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
    const Node& node = *block->node;
    if (!block->needed || *block->needed == block->held || node.is_stored()) continue;
    block->narrowed = narrow_op(node.own_op(), node.inputs(), *block->needed);
    for (size_t i = 0; block->narrowed && i < block->narrowed->inputs.size(); ++i) {
      const Rows more = block->narrowed->inputs[i];
      std::optional<Rows>& needed = blocks[block->inputs[i]].needed;
      needed = needed ? Rows{std::min(needed->first, more.first), std::max(needed->end, more.end)} : more;
    }
  }
  return blocks;
}

}  // namespace

Handle narrow(const Handle& array, Rows rows) {
  std::vector<Block> blocks = find_needed_rows(array, rows);
  for (Block& block : blocks) {
    if (!block.narrowed) continue;
    std::vector<Handle> inputs;
    for (const Rows& taken : block.narrowed->inputs) inputs.push_back(take(blocks[block.inputs[inputs.size()]], taken));
    const Handle whole = block.node;
    block.node = graph::make_node(whole->context, std::move(block.narrowed->op), graph::Inputs(std::move(inputs)));
    block.node->checks = whole->checks;
    block.held = *block.needed;
  }
  return take(blocks.back(), rows);
}

}  // namespace sinter::lazy
