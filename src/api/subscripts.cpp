// Reading and writing parts of an array.

#include <fmt/core.h>

#include "api/primitives.hpp"
#include "api/selection.hpp"
#include "base/containers.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

/// The new values of a part, from its old ones and the right side of the write.
using Modifier = std::function<Term(const Term& old, const Term& value)>;

/// A box whose picked axes have been brought together. Several picks then act as one, on those axes as one.
class Picker {
 public:
  Picker(const Selection& selection, const Handle& array)
      : picks_(selection.picks), box_shape_(selection.shape), whole_(array->op.shape), box_(selection.read(array)) {
    std::vector<size_t> picked;
    for (const Selection::Pick& pick : picks_) {
      for (size_t i = 0; i < pick.span; ++i) picked.push_back(pick.axis + i);
    }
    for (size_t axis = 0; axis < box_shape_.size(); ++axis) {
      if (!contains(picked, axis)) order_.push_back(axis);
    }
    const size_t lead = selection.picks_are_apart ? 0 : picks_[0].axis;
    order_.insert(order_.begin() + static_cast<std::ptrdiff_t>(lead), picked.begin(), picked.end());
    box_ = permute_dims(box_, order_);
    before_ = axes_between(box_.shape(), 0, lead);
    picked_ = axes_between(box_.shape(), lead, lead + picked.size());
    after_ = axes_between(box_.shape(), lead + picked.size());
  }

  Term read() const {
    if (has_one_mask() && element_count(before_ + after_) == 1) {
      const Term kept = Compactor(picks_[0].array)(box_);
      return kept.reshaped(before_ + kept.shape() + after_);
    }
    return read(places());
  }

  /// The box with the picked elements changed. Without `modify`, the values replace them, or are added by `sum`.
  Handle write(const Term& value, const Modifier& modify, Combiner combiner) const {
    const size_t tail = after_.size();
    if (has_one_mask() && (value.rank() <= tail || value.shape()[value.rank() - tail - 1] == 1)) {
      // The same values go to each true element, so no count is needed.
      const Term spread = fitted(value, before_ + Shape{1} + after_).reshaped(before_ + ones_like(picked_) + after_);
      const Term changed = modify ? modify(box_, spread) : combiner == Combiner::sum ? box_ + spread : spread;
      return restored(choose(Term(picks_[0].array).extended(tail), changed, box_));
    }
    const Term at = places();
    const Shape part = before_ + at.shape() + after_;
    Term values = fitted(value, part);
    // Now, so that a bad index leaves the variable as it was. In a loop's body it is not known yet.
    if (Handle(at)->symbol == 0) lazy::raise_failed_check(at);
    if (modify) values = modify(read(at), values);
    if (combiner == Combiner::last && (has_one_mask() || value.size() == 1)) combiner = Combiner::any;
    const Shape lines{element_count(before_), at.size(), element_count(after_)};
    return restored(scatter(combiner, box_, at.flat(), values.reshaped(lines)));
  }

 private:
  static Shape ones_like(Shape shape) {
    for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = 1;
    return shape;
  }

  static Term fitted(const Term& value, const Shape& part) {
    check_broadcasts_into(value.shape(), part);
    return value.reshaped(axes_between(value.shape(), value.rank() - std::min(value.rank(), part.size())))
        .broadcast(part);
  }

  bool has_one_mask() const { return picks_.size() == 1 && picks_[0].is_mask(); }

  /// Row-major positions among the picked axes.
  Term places() const {
    std::optional<Term> total;
    for (const Selection::Pick& pick : picks_) {
      Term own =
          pick.is_mask() ? Compactor(pick.array).places() : checked_places(pick.array, whole_, pick.axis_in_whole);
      if (element_count(picked_) > INT32_MAX) own = own.as(DType::i64);
      if (total && !broadcast_shapes(total->shape(), own.shape())) {
        throw IndexError(fmt::format("indices of the shapes {} and {} do not broadcast", to_string(total->shape()),
                                     to_string(own.shape())));
      }
      total = total ? *total * element_count(axes_between(box_shape_, pick.axis, pick.axis + pick.span)) + own : own;
    }
    return *total;
  }

  Term read(const Term& at) const {
    return gather(box_.reshaped(before_ + Shape{element_count(picked_)} + after_), before_.size(), at);
  }

  Handle restored(const Term& box) const {
    std::vector<size_t> back(order_.size());
    for (size_t axis = 0; axis < order_.size(); ++axis) back[order_[axis]] = axis;
    return permute_dims(box, back);
  }

  const std::vector<Selection::Pick>& picks_;
  Shape box_shape_, whole_;
  Term box_;
  std::vector<size_t> order_;
  Shape before_, picked_, after_;
};

}  // namespace

Handle subscript(Handle array, std::span<const Subscript> subscripts) {
  if (subscripts.empty()) return array;
  Selection part(array->op.shape, subscripts);
  return part.picks.empty() ? std::move(part).read(std::move(array)) : Handle(Picker(part, array).read());
}

Handle assign(Handle array, std::span<const Subscript> subscripts, Operand value) {
  Handle values = as_type(value, array->op.type, array->context, "at");
  check_same_device(array->context, values->context);
  if (subscripts.empty() && values->op.shape == array->op.shape) return values;
  const Selection part(array->op.shape, subscripts);
  if (!part.picks.empty()) values = Picker(part, array).write(values, {}, Combiner::last);
  return part.write(std::move(array), std::move(values));
}

Handle modify(Handle array, std::span<const Subscript> subscripts, Opcode opcode, DType working, Operand value) {
  const DType type = array->op.type;
  const auto changed = [&](Handle old, Operand change) {
    std::array<Operand, 2> operands{std::move(old), std::move(change)};
    return cast(apply(opcode, working, operands), type);
  };
  if (subscripts.empty()) return assign(array, subscripts, changed(array, std::move(value)));
  const Selection part(array->op.shape, subscripts);
  if (part.picks.empty()) return part.write(array, changed(part.read(array), std::move(value)));
  const Modifier modifier = [&](const Term& old, const Term& change) { return changed(old, Handle(change)); };
  Handle box = Picker(part, array).write(as_type(value, working, array->context, "at"), modifier, Combiner::last);
  return part.write(std::move(array), std::move(box));
}

Handle accumulate(Handle array, std::span<const Subscript> subscripts, Operand value) {
  const DType type = array->op.type;
  const Selection part(array->op.shape, subscripts);
  if (part.picks.empty()) return modify(std::move(array), subscripts, Opcode::add, type, std::move(value));
  Handle box = Picker(part, array).write(as_type(value, type, array->context, "add_at"), {}, Combiner::sum);
  return part.write(std::move(array), std::move(box));
}

}  // namespace sinter::detail
