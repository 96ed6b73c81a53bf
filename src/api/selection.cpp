#include "api/selection.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "api/loop_recorder.hpp"
#include "api/overwrites.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

/// Python's `slice.indices`.
AxisRule resolve(const slice& range, int64_t extent) {
  const int64_t step = range.step.given ? std::clamp(range.step.value, -max_elements, max_elements) : 1;
  if (step == 0) throw IndexError("a slice's step cannot be 0");
  const int64_t low = step > 0 ? 0 : -1;
  const int64_t high = step > 0 ? extent : extent - 1;
  const auto place = [&](const slice::Bound& bound, int64_t open) {
    return bound.given ? std::clamp(bound.value < 0 ? bound.value + extent : bound.value, low, high) : open;
  };
  const int64_t start = place(range.start, step > 0 ? low : high);
  const int64_t distance = place(range.stop, step > 0 ? high : low) - start;
  const int64_t count = std::max<int64_t>(step == 1 ? distance : ceil_div(distance, step), 0);
  return {start, count > 1 ? step : 1, count};
}

size_t axes_named_by(const Subscript& subscript) {
  if (subscript.array) return subscript.array->op.type == DType::boolean ? subscript.array->op.shape.size() : 1;
  return subscript.kind == Subscript::Kind::position || subscript.kind == Subscript::Kind::range ? 1 : 0;
}

bool picks_lie_apart(std::span<const Subscript> subscripts) {
  const auto picks = [](const Subscript& each) { return each.array || each.kind == Subscript::Kind::position; };
  const auto after =
      std::find_if_not(std::find_if(subscripts.begin(), subscripts.end(), picks), subscripts.end(), picks);
  return std::any_of(after, subscripts.end(), picks);
}

/// An index that follows a loop's counter is a position like any other, if it is in range at every step.
std::optional<jit::Index> moving_position(const Subscript& subscript, const Shape& whole, size_t axis) {
  if (!subscript.array || subscript.array->symbol == 0) return std::nullopt;
  std::optional<jit::Index> index = LoopRecorder::as_index(subscript.array);
  if (index && index->range().high < 0) index = *index + whole[axis];
  return index && index->range().within(0, whole[axis] - 1) ? index : std::nullopt;
}

/// The standard lets any extent of a mask be 0, and it then selects nothing.
Handle fitted_mask(Handle mask, const Shape& whole, size_t first_axis) {
  const Shape& own = mask->op.shape;
  const Shape wanted = axes_between(whole, first_axis, first_axis + own.size());
  if (!std::equal(own.begin(), own.end(), wanted.begin(), [](int64_t a, int64_t b) { return a == b || a == 0; })) {
    throw IndexError(fmt::format("a mask of shape {} does not match the shape {} from axis {}", to_string(own),
                                 to_string(whole), first_axis));
  }
  return own == wanted ? mask : filled(mask->context, DType::boolean, wanted, 0);
}

/// The value, with an axis for each of the whole array's, in the order in which the part lies there.
Handle aligned(Handle value, const Selection& part) {
  const Shape& own = value->op.shape;
  Shape shape;
  std::vector<AxisRule> rules(own.size());
  for (const AxisRule& rule : part.rules) {
    // Shapes broadcast from their ends.
    const int64_t axis =
        rule.axis < 0 ? -1 : rule.axis + static_cast<int64_t>(own.size()) - static_cast<int64_t>(part.shape.size());
    const bool varies = axis >= 0 && own[static_cast<size_t>(axis)] == rule.count;
    if (varies)
      rules[static_cast<size_t>(axis)] = {rule.step > 0 ? 0 : rule.count - 1, rule.step > 0 ? 1 : -1, 0,
                                          static_cast<int>(shape.size())};
    shape.push_back(varies ? rule.count : 1);
  }
  return view(std::move(value), shape, std::move(rules));
}

}  // namespace

Selection::Selection(const Shape& whole, std::span<const Subscript> subscripts)
    : picks_are_apart(picks_lie_apart(subscripts)) {
  size_t named = 0;
  size_t ellipses = 0;
  for (const Subscript& subscript : subscripts) {
    named += axes_named_by(subscript);
    ellipses += subscript.kind == Subscript::Kind::rest ? 1 : 0;
  }
  if (named > whole.size())
    throw IndexError(fmt::format("{} subscripts are too many for the shape {}", named, to_string(whole)));
  if (ellipses > 1) throw IndexError("subscripts can have only one ellipsis");

  rules.reserve(whole.size());
  const auto take = [&](const slice& range) {
    AxisRule& rule = rules.emplace_back(resolve(range, whole[rules.size()]));
    rule.axis = static_cast<int>(shape.size());
    shape.push_back(rule.count);
  };
  for (const Subscript& subscript : subscripts) {
    if (const std::optional<jit::Index> start = moving_position(subscript, whole, rules.size())) {
      LoopRecorder::move_start(rules.emplace_back(AxisRule{0, 1, 1}), *start);
    } else if (subscript.array) {
      Pick& pick = picks.emplace_back(Pick{subscript.array, shape.size(), axes_named_by(subscript), rules.size()});
      if (pick.is_mask()) pick.array = fitted_mask(std::move(pick.array), whole, rules.size());
      for (size_t i = 0; i < pick.span; ++i) take(slice());
    } else if (subscript.kind == Subscript::Kind::range) {
      take(subscript.range);
    } else if (subscript.kind == Subscript::Kind::new_axis) {
      shape.push_back(1);
    } else if (subscript.kind == Subscript::Kind::rest) {
      for (size_t i = named; i < whole.size(); ++i) take(slice());
    } else {
      const int64_t index = subscript.range.start.value;
      const int64_t extent = whole[rules.size()];
      if (index < -extent || index >= extent) {
        throw IndexError(
            fmt::format("index {} is out of range for axis {} of the shape {}", index, rules.size(), to_string(whole)));
      }
      rules.push_back({index < 0 ? index + extent : index, 1, 1});
    }
  }
  while (rules.size() < whole.size()) take(slice());
}

Handle Selection::write(Handle array, Handle value) const {
  check_broadcasts_into(value->op.shape, shape);
  if (element_count(shape) == 0) return array;
  if (!value->op.shape.empty()) value = aligned(std::move(value), *this);
  std::vector<AxisRule> box = rules;
  for (AxisRule& rule : box) {
    if (rule.step < 0) rule = {rule.start + (rule.count - 1) * rule.step, -rule.step, rule.count};
  }
  return without_hidden_base(update(std::move(array), std::move(value), std::move(box)));
}

void check_broadcasts_into(const Shape& value, const Shape& part) {
  for (size_t back = 1; back <= value.size(); ++back) {
    const int64_t extent = value[value.size() - back];
    if (extent != 1 && (back > part.size() || extent != part[part.size() - back])) {
      throw ShapeError(
          fmt::format("at: the shape {} does not broadcast to the part's shape {}", to_string(value), to_string(part)));
    }
  }
}

}  // namespace sinter::detail
