// One pass from the result down finds the rows that are needed of each node. Another builds the nodes for those rows.

#include "eval/narrow.hpp"

#include <algorithm>
#include <optional>

#include "eval/pending.hpp"

namespace sinter::lazy {
namespace {

/// A step that makes only some rows of its result, and the rows that it then takes of each input.
struct Narrowed {
  Step step;
  std::vector<Rows> inputs;
};

/// The input's rows that hold the same elements, if they are whole rows.
std::optional<Rows> same_elements(const Shape& input, const Shape& result, Rows rows) {
  const int64_t row = element_count(axes_between(result, 1));
  const int64_t input_row = element_count(axes_between(input, 1));
  if (input.empty() || row % input_row != 0) return std::nullopt;
  return Rows{rows.first * (row / input_row), rows.end * (row / input_row)};
}

void narrow_view(Narrowed& view, Rows rows) {
  for (AxisRule& rule : view.step.rules)
    rule.start += ((rule.axis == 0 ? rule.step : 0) + (rule.window_axis == 0 ? 1 : 0)) * rows.first;
  if (view.step.rules.empty() || view.step.rules[0].axis != 0) return;
  AxisRule& rule = view.step.rules[0];
  const int64_t last = rule.start + rule.step * (rows.count() - 1);
  const int64_t reach = rule.window_axis < 0 ? 1 : view.step.shape[static_cast<size_t>(rule.window_axis)];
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
  AxisRule& box = update.step.rules[0];
  const Rows part{std::max<int64_t>(ceil_div(rows.first - box.start, box.step), 0),
                  std::min(ceil_div(rows.end - box.start, box.step), box.count)};
  update.inputs[0] = rows;
  if (part.count() <= 0) {
    update.step = {.kind = Kind::reshape, .type = update.step.type, .shape = update.step.shape};
    update.inputs.pop_back();
    return;
  }
  if (value.size() == update.step.shape.size() && value[0] == box.count) update.inputs[1] = part;
  box.start += part.first * box.step - rows.first;
  box.count = part.count();
}

/// Nothing if the rows cannot be made alone.
std::optional<Narrowed> narrow_step(const Step& step, std::span<const Handle> inputs, Rows rows) {
  Narrowed result{step, {}};
  result.step.shape[0] = rows.count();
  for (const Handle& input : inputs) result.inputs.push_back(all_rows(input->step.shape));
  const auto follow_if_not_broadcast = [&](size_t input) {
    const Shape& shape = inputs[input]->step.shape;
    if (shape.size() == step.shape.size() && shape[0] == step.shape[0]) result.inputs[input] = rows;
  };
  switch (step.kind) {
    case Kind::iota: result.step.rules[0].start += rows.first * step.rules[0].step; break;
    case Kind::draw:
      result.step.rules = {{step.first_number() + rows.first * element_count(axes_between(step.shape, 1))}};
      break;
    case Kind::map:
      for (size_t input = 0; input < inputs.size(); ++input) follow_if_not_broadcast(input);
      break;
    case Kind::gather: follow_if_not_broadcast(1); [[fallthrough]];
    case Kind::view: narrow_view(result, rows); break;
    case Kind::update: narrow_update(result, inputs[1]->step.shape, rows); break;
    case Kind::reduce:
      if (step.reduces(0)) return std::nullopt;
      result.inputs[0] = rows;
      break;
    case Kind::sort:
      if (step.shape.size() == 1) return std::nullopt;
      [[fallthrough]];
    case Kind::scan:
    case Kind::reshape:
      if (const std::optional<Rows> same = same_elements(inputs[0]->step.shape, step.shape, rows)) {
        result.inputs[0] = *same;
        break;
      }
      return std::nullopt;
    default: return std::nullopt;
  }
  return result;
}

/// What is known of a node. Its inputs are copied out, since another thread may store it.
struct Part {
  Handle node;
  std::vector<size_t> inputs;
  std::optional<Rows> needed{};
  std::optional<Narrowed> narrowed{};
  /// The rows that `node` holds.
  Rows held = all_rows(node->step.shape);
};

// These nodes pass the backlog by: they are no deeper than those that it has seen, and all are held while they are
// built.
Handle take(const Part& part, Rows rows) {
  if (rows == part.held) return part.node;
  Step slice{.kind = Kind::view, .type = part.node->step.type, .shape = part.node->step.shape};
  slice.shape[0] = rows.count();
  slice.rules = identity_rules(slice.shape);
  slice.rules[0].start = rows.first - part.held.first;
  return std::make_shared<Node>(part.node->context, std::move(slice), graph::Inputs(part.node));
}

std::vector<Part> find_needed_rows(const Handle& array, Rows rows) {
  const std::scoped_lock lock(array->context.graph_mutex());
  const Pending pending(std::array{&array});
  std::vector<Part> parts;
  for (const Pending::Entry& entry : pending.entries()) {
    Part& part = parts.emplace_back(Part{*entry.handle, {}});
    for (const Handle& input : entry.node->inputs()) part.inputs.push_back(input->place);
  }
  parts.back().needed = rows;
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    const Node& node = *part->node;
    if (!part->needed || *part->needed == part->held || node.is_stored()) continue;
    part->narrowed = narrow_step(node.step, node.inputs(), *part->needed);
    for (size_t i = 0; part->narrowed && i < part->narrowed->inputs.size(); ++i) {
      const Rows more = part->narrowed->inputs[i];
      std::optional<Rows>& needed = parts[part->inputs[i]].needed;
      needed = needed ? Rows{std::min(needed->first, more.first), std::max(needed->end, more.end)} : more;
    }
  }
  return parts;
}

}  // namespace

Handle narrow(const Handle& array, Rows rows) {
  std::vector<Part> parts = find_needed_rows(array, rows);
  for (Part& part : parts) {
    if (!part.narrowed) continue;
    std::vector<Handle> inputs;
    for (const Rows& taken : part.narrowed->inputs) inputs.push_back(take(parts[part.inputs[inputs.size()]], taken));
    const Handle whole = part.node;
    part.node =
        std::make_shared<Node>(whole->context, std::move(part.narrowed->step), graph::Inputs(std::move(inputs)));
    part.node->checks = whole->checks;
    part.held = *part.needed;
  }
  return take(parts.back(), rows);
}

}  // namespace sinter::lazy
