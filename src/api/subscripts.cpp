// Reading and writing parts of an array.

#include <fmt/core.h>

#include <algorithm>

#include "api/record.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

/// A part's shape, and for each axis of the whole array the coordinates that the part takes.
struct Selection {
  Shape shape;
  std::vector<AxisRule> rules;
};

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
  const int64_t count = std::max<int64_t>(ceil_div(place(range.stop, step > 0 ? high : low) - start, step), 0);
  return {start, count > 1 ? step : 1, count};
}

Selection select(const Shape& whole, std::span<const Subscript> subscripts) {
  const auto count_of = [&](Subscript::Kind kind) {
    return static_cast<size_t>(
        std::count_if(subscripts.begin(), subscripts.end(), [&](const Subscript& s) { return s.kind == kind; }));
  };
  const size_t named = count_of(Subscript::Kind::position) + count_of(Subscript::Kind::range);
  if (named > whole.size())
    throw IndexError(fmt::format("{} subscripts are too many for the shape {}", named, to_string(whole)));
  if (count_of(Subscript::Kind::rest) > 1) throw IndexError("subscripts can have only one ellipsis");

  Selection part;
  part.rules.reserve(whole.size());
  const auto take = [&](const slice& range) {
    AxisRule& rule = part.rules.emplace_back(resolve(range, whole[part.rules.size()]));
    rule.axis = static_cast<int>(part.shape.size());
    part.shape.push_back(rule.count);
  };
  for (const Subscript& subscript : subscripts) {
    if (subscript.kind == Subscript::Kind::range) {
      take(subscript.range);
    } else if (subscript.kind == Subscript::Kind::new_axis) {
      part.shape.push_back(1);
    } else if (subscript.kind == Subscript::Kind::rest) {
      for (size_t i = named; i < whole.size(); ++i) take(slice());
    } else {
      const int64_t index = subscript.range.start.value;
      const int64_t extent = whole[part.rules.size()];
      if (index < -extent || index >= extent) {
        throw IndexError(fmt::format("index {} is out of range for axis {} of the shape {}", index, part.rules.size(),
                                     to_string(whole)));
      }
      part.rules.push_back({index < 0 ? index + extent : index, 1, 1});
    }
  }
  while (part.rules.size() < whole.size()) take(slice());
  return part;
}

/// The value, with an axis for each of the whole array's, in the order in which the part lies there.
Handle aligned(Handle value, const Selection& part) {
  const Shape& own = value->step.shape;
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

bool broadcasts_into(const Shape& value, const Shape& part) {
  for (size_t back = 1; back <= value.size(); ++back) {
    const int64_t extent = value[value.size() - back];
    if (extent != 1 && (back > part.size() || extent != part[part.size() - back])) return false;
  }
  return true;
}

}  // namespace

Handle subscript(Handle array, std::span<const Subscript> subscripts) {
  if (subscripts.empty()) return array;
  Selection part = select(array->step.shape, subscripts);
  return view(std::move(array), part.shape, std::move(part.rules));
}

Handle assign(Handle array, std::span<const Subscript> subscripts, Operand value) {
  const DType type = array->step.type;
  if (subscripts.empty() && value.array && value.array->step.shape == array->step.shape)
    return cast(std::move(value.array), type);
  Selection part = select(array->step.shape, subscripts);
  Handle source;
  if (value.array) {
    if (!broadcasts_into(value.array->step.shape, part.shape)) {
      throw ShapeError(fmt::format("at: the shape {} does not broadcast to the part's shape {}",
                                   to_string(value.array->step.shape), to_string(part.shape)));
    }
    if (element_count(part.shape) == 0) return array;
    source = aligned(cast(std::move(value.array), type), part);
  } else {
    source = scalar_node(array->context, type, to_bits(value.scalar, type, "at"));
  }
  for (AxisRule& rule : part.rules) {
    if (rule.step < 0) rule = {rule.start + (rule.count - 1) * rule.step, -rule.step, rule.count};
  }
  return update(std::move(array), std::move(source), std::move(part.rules));
}

}  // namespace sinter::detail
