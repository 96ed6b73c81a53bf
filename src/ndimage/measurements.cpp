#include "ndimage/measurements.hpp"

#include "api/searching.hpp"

namespace sinter::detail::ndimage {
namespace {

constexpr int64_t max_labels = 1 << 28;

DType precise_type(const Term& array) { return working_type_on(array.context(), DType::f64); }

/// Integers of up to so many bytes cannot overflow 64 bits, and are added exactly.
Term widened(const Term& values, int bytes) {
  return values.as(is_inexact(values.type()) || size_of(values.type()) > bytes ? precise_type(values) : DType::i64);
}

/// Each label's place among the sorted ones, or -1.
Term place_among(const Term& sorted_index, const Term& labels) {
  const Term place = rank_among(sorted_index, labels, Side::left);
  return choose(gather(sorted_index, 0, place) == labels, place, -1);
}

Term measured(Measure what, const Groups& groups, const Term& values) {
  switch (what) {
    case Measure::sum: return groups.sums(values).as(precise_type(values)).as(DType::f64);
    case Measure::mean: return quotient_of(groups.sums(values), groups.sizes());
    case Measure::center_of_mass: return quotient_of(groups.moments(values), groups.sums(values).extended(1));
    default:
      return choose(groups.sizes() > 0,
                    groups.extremes(what == Measure::minimum ? Reduction::min : Reduction::max, values), 0);
  }
}

}  // namespace

void check_are_labels(const Term& labels, std::string_view caller) {
  if (is_inexact(labels.type()))
    throw Error(fmt::format("{}: labels are integers or a mask, and not {}", caller, name_of(labels.type())));
}

int64_t largest_label(const Term& labels, std::string_view caller) {
  check_are_labels(labels, caller);
  if (labels.size() == 0) return 0;
  const Term largest = labels.reduced(Reduction::max);
  const int64_t count = is_signed(labels.type()) ? largest.read<int64_t>()[0] : to_int64(largest.read<uint64_t>()[0]);
  if (count > max_labels) throw Error(fmt::format("{}: the label {} is past the limit of 2^28", caller, count));
  return std::max<int64_t>(count, 0);
}

Term quotient_of(const Term& dividend, const Term& divisor) {
  return (dividend.as(precise_type(dividend)) / divisor.as(precise_type(dividend))).as(DType::f64);
}

Groups Groups::of_labels(const Term& labels, int64_t count) {
  const Term wide = labels.as(size_of(labels.type()) == 8 ? DType::i64 : DType::i32);
  return {choose(wide > 0 && wide <= count, wide - 1, -1).as(DType::i32), count};
}

Term Groups::totals(const Term& values) const {
  return totals_at(places_.flat(), values.broadcast(places_.shape()).flat(), count_);
}

Term Groups::sums(const Term& values) const { return totals(widened(values, 4)); }

Term Groups::sizes() const { return sums(constant_node(places_.context(), DType::i32, 1)); }

Term Groups::extremes(Reduction which, const Term& values) const {
  const DType type = values.type();
  const Term start =
      constant_node(values.context(), type, which == Reduction::max ? lowest_value(type) : highest_value(type));
  // One more place takes what is in no group.
  return scatter_extremes(which, start.broadcast({count_ + 1}), choose(places_ < 0, count_, places_).flat(),
                          values.broadcast(places_.shape()).reshaped({1, places_.size(), 1}))
      .along(0, slice(count_));
}

Term Groups::moments(const Term& weights) const {
  const Term wide = widened(weights, 2);
  std::vector<Handle> columns{wide.filled({count_, 0}, 0)};
  for (size_t axis = 0; axis < places_.rank(); ++axis)
    columns.push_back(totals(wide * coordinate(wide, places_.shape(), axis).as(wide.type())).extended(1));
  return columns.size() == 1 ? Term(columns[0]) : joined({columns.begin() + 1, columns.end()}, 1);
}

Term Groups::boxes() const {
  const Shape& shape = places_.shape();
  std::vector<Handle> starts, ends;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const Term at = coordinate(places_, shape, axis);
    starts.push_back(extremes(Reduction::min, at).extended(1));
    ends.push_back(maximum(extremes(Reduction::max, at) + 1, 0).extended(1));
  }
  starts.insert(starts.end(), ends.begin(), ends.end());
  return joined(std::move(starts), 1).as(DType::i64);
}

Handle measure(Measure what, const Handle& array, const Handle& labels, const Handle& index) {
  constexpr std::array callers{"ndimage::sum_labels", "ndimage::mean", "ndimage::minimum", "ndimage::maximum",
                               "ndimage::center_of_mass"};
  const char* caller = callers[static_cast<size_t>(what)];
  const Term values = array;
  const Term given = labels ? labels : constant_node(values.context(), DType::boolean, 1);
  check_are_labels(given, caller);
  const Term owners = given.broadcast(common_shape(values.shape(), given.shape(), caller));
  if (!index || !labels) {
    const Term first_group = constant_node(values.context(), DType::i32, 0);
    return measured(what, {choose(owners.as(DType::i64) > 0, first_group, -1), 1}, values).along(0, 0);
  }
  const Term wanted = index;
  check_are_labels(wanted, caller);
  const Term in_order = sorted(wanted.as(DType::i64).flat());
  const Term places = wanted.size() == 0 ? owners.as(DType::i32).filled(owners.shape(), -1)
                                         : place_among(in_order, owners.as(DType::i64));
  const Term results = measured(what, {places, wanted.size()}, values);
  return gather(results, 0,
                wanted.size() == 0 ? wanted.as(DType::i64) : rank_among(in_order, wanted.as(DType::i64), Side::left));
}

Handle object_boxes(const Handle& labels, int64_t max_label) {
  constexpr const char* caller = "ndimage::find_objects";
  check_are_labels(labels, caller);
  check_within(static_cast<double>(std::max<int64_t>(max_label, 0)), 0, max_labels, caller, "the largest label");
  if (shape_of(labels).empty()) throw ShapeError("ndimage::find_objects: the labels have no axes");
  return Groups::of_labels(labels, max_label > 0 ? max_label : largest_label(labels, caller)).boxes();
}

std::vector<std::vector<slice>> find_objects(const Handle& labels, int64_t max_label) {
  const size_t rank = shape_of(labels).size();
  const std::vector<int64_t> boxes = Term(object_boxes(labels, max_label)).read<int64_t>();
  std::vector<std::vector<slice>> objects(boxes.size() / (2 * rank));
  for (size_t object = 0; object < objects.size(); ++object) {
    const int64_t* box = &boxes[2 * rank * object];
    for (size_t axis = 0; axis < rank && box[rank] > 0; ++axis)
      objects[object].emplace_back(box[axis], box[rank + axis]);
  }
  return objects;
}

}  // namespace sinter::detail::ndimage
