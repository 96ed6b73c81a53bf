// The transposes of views. Where they can be, they are views and writes again, so a stencil's transpose is a stencil.

#include <algorithm>
#include <cstdlib>

#include "api/derivatives/rules.hpp"
#include "api/primitives.hpp"
#include "base/containers.hpp"

namespace sinter::detail::derivatives {
namespace {

/// A stretch of a view's coordinates along which the source's move evenly.
struct Stretch {
  int64_t first, count;
  /// The source's. With a step of 0, all the stretch lands on one element.
  int64_t start, step;
};

/// One, and one for each end that is crossed. Nothing, if a border is crossed again and again, or in long steps.
std::optional<std::vector<Stretch>> stretches_of(const AxisRule& rule, int64_t count, int64_t extent) {
  const int64_t last = rule.start + rule.step * (count - 1);
  if (rule.moved_by != 0 || (std::min(rule.start, last) >= 0 && std::max(rule.start, last) < extent))
    return {{{0, count, rule.start, rule.step}}};
  const int64_t before = std::max<int64_t>(-rule.start, 0), after = std::max<int64_t>(last + 1 - extent, 0);
  if (rule.step != 1 || std::max(before, after) >= extent || before + after >= count) return std::nullopt;
  std::vector<Stretch> stretches{{before, count - before - after, rule.start + before, 1}};
  if (rule.border == Border::constant) return stretches;
  const int64_t skipped = rule.border == Border::reflect ? 1 : 0;
  const auto add = [&](int64_t first, int64_t length, int64_t end, int64_t wrapped, int64_t mirrored) {
    if (length == 0) return;
    stretches.push_back(rule.border == Border::edge   ? Stretch{first, length, end, 0}
                        : rule.border == Border::wrap ? Stretch{first, length, wrapped, 1}
                                                      : Stretch{first, length, mirrored, -1});
  };
  add(0, before, 0, extent - before, before - 1 + skipped);
  add(count - after, after, extent - 1, 0, extent - 1 - skipped);
  return stretches;
}

/// Adds a part to its box. A small one is written in place, so a loop over rows does not pass over all of them each
/// time.
Handle add_into(Handle total, const Term& like, const Term& part, const std::vector<AxisRule>& box) {
  if (!total || 2 * part.size() > like.size()) return sum_of(std::move(total), update(zeros_like(like), part, box));
  std::vector<AxisRule> rules = box;
  for (size_t axis = 0; axis < rules.size(); ++axis) rules[axis].axis = static_cast<int>(axis);
  const Term whole = broadcast_to(std::move(total), like.shape());
  return update(whole, Term(view(whole, part.shape(), std::move(rules))) + part, box);
}

/// The stretch of the cotangent in the order of the source's elements, and its box along that axis.
std::pair<Term, AxisRule> landed(const Term& cotangent, size_t axis, const Stretch& stretch, Symbol moved_by) {
  Term part = cotangent.along(axis, slice(stretch.first, stretch.first + stretch.count));
  if (stretch.step == 0 && stretch.count > 1) part = part.reduced(Reduction::sum, axis, keepdims);
  if (stretch.step < 0) part = flip(part, axis);
  const int64_t start = std::min(stretch.start, stretch.start + stretch.step * (stretch.count - 1));
  return {part,
          {.start = start,
           .step = std::max<int64_t>(std::abs(stretch.step), 1),
           .count = part.shape()[axis],
           .moved_by = moved_by}};
}

std::vector<AxisRule> whole_box(const Shape& shape) {
  std::vector<AxisRule> box;
  for (const int64_t extent : shape) box.push_back({.count = extent});
  return box;
}

}  // namespace

Term zeros_like(const Term& array) {
  return broadcast_to(constant_node(array.context(), array.type(), 0), array.shape());
}

Term unbroadcast(const Term& cotangent, const Shape& whole, const Shape& shape) {
  Shape summed;
  const size_t added = whole.size() - shape.size();
  for (size_t axis = 0; axis < whole.size(); ++axis) {
    if (axis < added || shape[axis - added] != whole[axis]) summed.push_back(static_cast<int64_t>(axis));
  }
  if (summed.empty()) return cotangent;
  const Term terms = cotangent.broadcast(whole);
  return (element_count(shape) == terms.size() ? terms : terms.reduced(Reduction::sum, summed)).reshaped(shape);
}

Handle add_by_scattering(Handle total, const Term& source, const Term& cotangent,
                         const std::function<Handle(Handle)>& take) {
  const Term places = take(positions(source.context(), source.shape()));
  return sum_of(std::move(total), totals_at(places.flat(), cotangent, source.size()).reshaped(source.shape()));
}

Handle add_view_transposed(Handle total, const Op& op, const Term& source, const Term& cotangent) {
  const auto scattered = [&] {
    return add_by_scattering(std::move(total), source, cotangent,
                             [&](Handle other) { return view(std::move(other), op.shape, op.rules()); });
  };
  // First the cotangent gets the source's axes: those that were broadcast are summed, and the rest are put in order.
  const std::vector<AxisRule>& rules = op.rules();
  Shape kept = std::vector(op.shape.size(), 1), counts;
  std::vector<AxisRule> back(op.shape.size());
  for (size_t axis = 0; axis < rules.size(); ++axis) {
    const AxisRule& rule = rules[axis];
    const bool moves = rule.axis >= 0 && source.shape()[axis] > 1 && rule.step != 0;
    const auto own = static_cast<size_t>(std::max(rule.axis, 0));
    if (rule.window_axis >= 0 || (moves && back[own].axis >= 0)) return scattered();
    if (moves) back[own].axis = static_cast<int>(axis);
    counts.push_back(moves ? kept[own] = op.shape[own] : 1);
  }
  Term part = view(unbroadcast(cotangent, op.shape, kept), counts, std::move(back));

  std::vector<AxisRule> box = whole_box(counts);
  for (size_t axis = 0; axis < rules.size(); ++axis) {
    const AxisRule& rule = rules[axis];
    const int64_t extent = source.shape()[axis];
    if (extent == 1) continue;
    if (rule.border == Border::wrap && rule.step == 1 && counts[axis] == extent && rule.moved_by == 0) {
      part = roll(part, {rule.start}, axis);
      continue;
    }
    const std::optional<std::vector<Stretch>> stretches = stretches_of(rule, counts[axis], extent);
    if (!stretches) return scattered();
    if (stretches->size() == 1) {
      std::tie(part, box[axis]) = landed(part, axis, stretches->front(), rule.moved_by);
      continue;
    }
    Shape shape = part.shape();
    shape[axis] = box[axis].count = extent;
    const Term ground = Term(constant_node(part.context(), part.type(), 0)).broadcast(shape);
    Handle folded;
    for (const Stretch& stretch : *stretches) {
      std::vector<AxisRule> own = whole_box(shape);
      const auto [piece, place] = landed(part, axis, stretch, 0);
      own[axis] = place;
      folded = sum_of(std::move(folded), update(ground, piece, std::move(own)));
    }
    part = folded;
  }
  return add_into(std::move(total), source, part, box);
}

}  // namespace sinter::detail::derivatives
