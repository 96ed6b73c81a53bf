#include <fmt/core.h>

#include <algorithm>

#include "api/term.hpp"
#include "base/containers.hpp"
#include "base/host_memory.hpp"
#include "sinter/error.hpp"
#include "sinter/manipulation.hpp"

namespace sinter::detail {
namespace {

/// The box that an array of `shape` fills, from the origin.
std::vector<AxisRule> box_of(const Shape& shape) {
  std::vector<AxisRule> box;
  for (const int64_t extent : shape) box.push_back({0, 1, extent});
  return box;
}

}  // namespace

Handle reshape(Handle array, const Shape& shape) {
  const Shape& old = array->op.shape;
  Shape resolved = shape;
  const auto unknown = static_cast<size_t>(std::find(shape.begin(), shape.end(), -1) - shape.begin());
  if (unknown < shape.size()) resolved[unknown] = 1;
  const bool valid = all_of(resolved, [](int64_t extent) { return extent >= 0; });
  if (valid) check_shape(resolved, "reshape");
  const int64_t known = valid ? element_count(resolved) : 0;
  if (unknown < shape.size() && known > 0) resolved[unknown] = element_count(old) / known;
  if (!valid || (unknown < shape.size() && known == 0) || element_count(resolved) != element_count(old)) {
    throw ShapeError(fmt::format("reshape: the shape {} cannot become {}", to_string(old), to_string(shape)));
  }
  if (resolved == old) return array;
  Op op{ops::Reshape{}, array->op.type, resolved};
  return record(std::move(op), {std::move(array)});
}

Handle permute_dims(Handle array, const Axes& axes) {
  const Shape old = array->op.shape;
  std::vector<size_t> order = resolve_axes(axes, old.size(), "permute_dims", old);
  if (axes.all()) std::reverse(order.begin(), order.end());
  if (order.size() != old.size()) {
    throw ShapeError(fmt::format("permute_dims: the axes {} do not name each axis of the shape {}",
                                 to_string(axes.list()), to_string(old)));
  }
  Shape shape;
  std::vector<AxisRule> rules(old.size());
  for (const size_t axis : order) {
    rules[axis].axis = static_cast<int>(shape.size());
    shape.push_back(old[axis]);
  }
  return view(std::move(array), shape, std::move(rules));
}

Handle moveaxis(Handle array, const Axes& from, const Axes& to) {
  const Shape shape = array->op.shape;
  const std::vector<size_t> sources = resolve_axes(from, shape.size(), "moveaxis", shape);
  const std::vector<size_t> targets = resolve_axes(to, shape.size(), "moveaxis", shape);
  if (sources.size() != targets.size()) {
    throw ShapeError(
        fmt::format("moveaxis: the axes {} and {} differ in number", to_string(from.list()), to_string(to.list())));
  }
  std::vector<size_t> order;
  for (size_t staying = 0; order.size() < shape.size();) {
    const auto moved = static_cast<size_t>(std::find(targets.begin(), targets.end(), order.size()) - targets.begin());
    while (contains(sources, staying)) ++staying;
    order.push_back(moved < sources.size() ? sources[moved] : staying++);
  }
  return permute_dims(std::move(array), order);
}

Handle swapaxes(Handle array, int64_t first, int64_t second) {
  const Shape shape = array->op.shape;
  std::vector<size_t> order = resolve_axes(none, shape.size(), "swapaxes", shape);
  std::swap(order[resolve_axis(first, shape.size(), "swapaxes", shape)],
            order[resolve_axis(second, shape.size(), "swapaxes", shape)]);
  return permute_dims(std::move(array), order);
}

Handle broadcast_to(Handle array, const Shape& shape) {
  const Shape old = array->op.shape;
  check_shape(shape, "broadcast_to");
  if (broadcast_shapes(old, shape) != shape) {
    throw ShapeError(
        fmt::format("broadcast_to: the shape {} does not broadcast to {}", to_string(old), to_string(shape)));
  }
  std::vector<AxisRule> rules(old.size());
  for (size_t axis = 0; axis < old.size(); ++axis) {
    const size_t own = shape.size() - old.size() + axis;
    if (old[axis] == shape[own]) rules[axis].axis = static_cast<int>(own);
  }
  return view(std::move(array), shape, std::move(rules));
}

Handle expand_dims(Handle array, const Axes& axes) {
  const Shape old = array->op.shape;
  if (axes.all()) throw ShapeError("expand_dims: the new axes must be named");
  const size_t rank = old.size() + axes.list().size();
  const std::vector<size_t> added = resolve_axes(axes, rank, "expand_dims", old);
  Shape shape;
  for (const int64_t* extent = old.begin(); shape.size() < rank;)
    shape.push_back(contains(added, shape.size()) ? 1 : *extent++);
  return reshape(std::move(array), shape);
}

Handle squeeze(Handle array, const Axes& axes) {
  const Shape old = array->op.shape;
  const std::vector<size_t> named = resolve_axes(axes, old.size(), "squeeze", old);
  Shape shape;
  for (size_t axis = 0; axis < old.size(); ++axis) {
    if (contains(named, axis) && old[axis] != 1 && !axes.all()) {
      throw ShapeError(
          fmt::format("squeeze: axis {} of the shape {} does not have an extent of 1", axis, to_string(old)));
    }
    if (!contains(named, axis) || old[axis] != 1) shape.push_back(old[axis]);
  }
  return reshape(std::move(array), shape);
}

Handle flip(Handle array, const Axes& axes) {
  const Shape shape = array->op.shape;
  std::vector<AxisRule> rules = identity_rules(shape);
  for (const size_t axis : resolve_axes(axes, shape.size(), "flip", shape)) {
    rules[axis].start = shape[axis] - 1;
    rules[axis].step = -1;
  }
  return view(std::move(array), shape, std::move(rules));
}

Handle roll(Handle array, const Shape& shifts, const Axes& axes) {
  const Shape shape = array->op.shape;
  if (axes.all()) return reshape(roll(reshape(std::move(array), Shape{element_count(shape)}), shifts, 0), shape);
  const Shape& named = axes.list();
  if (shifts.size() != named.size() && shifts.size() != 1 && named.size() != 1) {
    throw ShapeError(fmt::format("roll: the shifts {} do not match the axes {}", to_string(shifts), to_string(named)));
  }
  std::vector<AxisRule> rules = identity_rules(shape);
  for (size_t i = 0; i < (named.size() == 1 ? shifts.size() : named.size()); ++i) {
    const size_t axis = resolve_axis(named[i % named.size()], shape.size(), "roll", shape);
    if (shape[axis] == 0) continue;
    rules[axis].start = floor_mod(rules[axis].start - shifts[i % shifts.size()] % shape[axis], shape[axis]);
    rules[axis].border = Border::wrap;
  }
  return view(std::move(array), shape, std::move(rules));
}

Handle tile(Handle array, const Shape& counts) {
  Shape shape = array->op.shape;
  while (shape.size() < counts.size()) shape = Shape{1} + shape;
  array = reshape(std::move(array), shape);
  std::vector<AxisRule> rules = identity_rules(shape);
  for (size_t back = 1; back <= counts.size(); ++back) {
    const size_t axis = shape.size() - back;
    check_shape({shape[axis], counts[counts.size() - back]}, "tile");
    shape[axis] *= counts[counts.size() - back];
    rules[axis].border = Border::wrap;
  }
  check_shape(shape, "tile");
  return view(std::move(array), shape, std::move(rules));
}

Handle repeat(Handle array, int64_t count, const Axes& axis) {
  const std::optional<size_t> named = resolve_one_axis(axis, "repeat", array->op.shape);
  if (!named) array = Term(std::move(array)).flat();
  Shape shape = array->op.shape;
  const size_t along = named.value_or(0);
  check_shape({element_count(shape), count}, "repeat");
  // The copies need an axis of their own, so at the limit the others make room.
  const Shape before = axes_between(shape, 0, along + 1);
  const Shape after = axes_between(shape, along + 1);
  const auto with_copies = [&](int64_t copies) {
    return shape.size() < max_rank ? before + Shape{copies} + after
                                   : Shape{element_count(before), copies, element_count(after)};
  };
  const Handle copies = broadcast_to(reshape(std::move(array), with_copies(1)), with_copies(count));
  shape[along] *= count;
  return reshape(copies, shape);
}

Handle sliding_window_view(Handle array, const Shape& window, const Axes& axes) {
  const Shape old = array->op.shape;
  const Shape named = axes.all() ? Shape(resolve_axes(axes, old.size(), "sliding_window_view", old)) : axes.list();
  if (named.size() != window.size()) {
    throw ShapeError(fmt::format("sliding_window_view: the window {} does not match the axes {} of {}",
                                 to_string(window), to_string(named), to_string(old)));
  }
  for (size_t i = 0; i < window.size(); ++i) {
    const size_t axis = resolve_axis(named[i], old.size(), "sliding_window_view", old);
    Shape shape = array->op.shape;
    if (window[i] < 0 || window[i] > shape[axis]) {
      throw ShapeError(fmt::format("sliding_window_view: the window {} does not fit the shape {}", to_string(window),
                                   to_string(old)));
    }
    std::vector<AxisRule> rules = identity_rules(shape);
    rules[axis].window_axis = static_cast<int>(shape.size());
    shape[axis] -= window[i] - 1;
    shape.push_back(window[i]);
    check_shape(shape, "sliding_window_view");
    array = view(std::move(array), shape, std::move(rules));
  }
  return array;
}

Handle stack(std::span<Handle> arrays, int64_t axis) {
  if (arrays.empty()) throw ShapeError("stack: there are no arrays to join");
  const Shape first = arrays[0]->op.shape;
  const size_t along = resolve_axis(axis, first.size() + 1, "stack", first);
  for (Handle& array : arrays) {
    if (array->op.shape != first) {
      throw ShapeError(fmt::format("stack: the shapes {} and {} differ", to_string(first), to_string(array->op.shape)));
    }
    array = expand_dims(std::move(array), along);
  }
  return concat(arrays, along);
}

std::vector<Handle> unstack(Handle array, int64_t axis) {
  const Term whole = std::move(array);
  const size_t along = resolve_axis(axis, whole.rank(), "unstack", whole.shape());
  const int64_t count = whole.shape()[along];
  const auto what = fmt::format("the {} arrays of unstack", count);
  constexpr auto bytes_each = static_cast<int64_t>(sizeof(graph::Node) + sizeof(AxisRule));
  if (count > INT64_MAX / bytes_each || !make_host_room(count * bytes_each)) throw_no_host_room(what);
  return with_host_memory(what, [&] {
    std::vector<Handle> parts;
    for (int64_t i = 0; i < count; ++i) parts.push_back(whole.along(along, i));
    return parts;
  });
}

void meshgrid(std::span<Handle> arrays, Indexing indexing) {
  const auto axis_of = [&](size_t i) { return indexing == Indexing::xy && arrays.size() > 1 && i < 2 ? 1 - i : i; };
  Shape shape;
  for (size_t axis = 0; axis < arrays.size(); ++axis) shape.push_back(size_of(arrays[axis_of(axis)]));
  for (size_t i = 0; i < arrays.size(); ++i)
    arrays[i] = Term(std::move(arrays[i])).flat().extended(arrays.size() - 1 - axis_of(i)).broadcast(shape);
}

Shape broadcast_all(std::span<const Shape> shapes) {
  Shape all;
  for (const Shape& shape : shapes) {
    check_shape(shape, "broadcast_shapes");
    all = common_shape(all, shape, "broadcast_shapes");
  }
  return all;
}

// The first array, read past its end, with the others written over that.
Handle concat(std::span<Handle> arrays, const Axes& axis) {
  if (arrays.empty()) throw ShapeError("concat: there are no arrays to join");
  for (size_t i = 0; axis.all() && i < arrays.size(); ++i) arrays[i] = reshape(std::move(arrays[i]), Shape{-1});
  const Shape first = arrays[0]->op.shape;
  const size_t along = resolve_one_axis(axis, "concat", first).value_or(0);
  Shape shape = first;
  shape[along] = 0;
  for (const Handle& array : arrays) {
    Shape other = array->op.shape;
    if (other.size() == first.size()) shape[along] += std::exchange(other[along], first[along]);
    if (other != first) {
      throw ShapeError(fmt::format("concat: the shapes {} and {} differ outside axis {}", to_string(first),
                                   to_string(array->op.shape), along));
    }
    check_shape(shape, "concat");
  }
  if (element_count(shape) == 0) return filled(arrays[0]->context, arrays[0]->op.type, shape, 0);

  Handle joined;
  int64_t start = 0;
  for (Handle& array : arrays) {
    std::vector<AxisRule> box = box_of(array->op.shape);
    box[along].start = start;
    start += box[along].count;
    if (box[along].count == 0) continue;
    joined = joined ? update(std::move(joined), std::move(array), std::move(box))
                    : view(std::move(array), shape, identity_rules(shape));
  }
  return joined;
}

Handle pad(Handle array, std::span<const PadWidth> widths, Border border, Scalar value) {
  const Shape old = array->op.shape;
  if (widths.size() != 1 && widths.size() != old.size()) {
    throw ShapeError(fmt::format("pad: {} pairs of widths do not suit the shape {}", widths.size(), to_string(old)));
  }
  Shape shape = old;
  std::vector<AxisRule> box = box_of(old);
  std::vector<AxisRule> rules = identity_rules(old);
  for (size_t axis = 0; axis < old.size(); ++axis) {
    const auto [before, after] = widths[axis % widths.size()];
    if (std::min(before, after) < 0 || std::max(before, after) > max_elements) {
      throw ShapeError(fmt::format("pad: the widths ({}, {}) are out of range", before, after));
    }
    if (old[axis] == 0 && before + after > 0 && border != Border::constant) {
      throw ShapeError(
          fmt::format("pad: only a constant border can extend the empty axis {} of {}", axis, to_string(old)));
    }
    shape[axis] += before + after;
    box[axis].start = before;
    rules[axis].start = -before;
    if (before + after > 0) rules[axis].border = border;
  }
  check_shape(shape, "pad");
  if (border != Border::constant) return view(std::move(array), shape, std::move(rules));
  Handle ground = broadcast_to(number_node(array->context, array->op.type, value, "pad"), shape);
  return update(std::move(ground), std::move(array), std::move(box));
}

}  // namespace sinter::detail
