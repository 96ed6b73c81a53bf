#include "sinter/manipulation.hpp"

#include <fmt/core.h>

#include "api/term.hpp"
#include "dynamic/table.hpp"
#include "sinter/assembly.hpp"

namespace sinter::detail::dynamic {
namespace {

using Arrays = std::vector<Handle>;

/// Whether the first axis runs fastest, as in Fortran.
bool is_column_major(const Argument& order) { return choice_of(order, "C F") == 1; }

Handle reshaped(Handle x, Shape shape, Argument order, std::optional<bool> /*copy*/) {
  if (!is_column_major(order)) return reshape(std::move(x), shape);
  std::reverse(&shape[0], &shape[0] + shape.size());
  return permute_dims(reshape(permute_dims(std::move(x), none), shape), none);
}

Handle concatenated(Arrays arrays, const Axes& axis, std::optional<DType> type) {
  for (Handle& array : arrays) array = astype(array, type.value_or(type_of(array)));
  arrays = in_one_type(std::move(arrays));
  return concat(arrays, axis);
}

template <Stacking how>
Handle stacked(Arrays arrays) {
  arrays = in_one_type(std::move(arrays));
  return stack_as(how, arrays);
}

template <size_t rank>
Handle at_least(Handle x) {
  while (shape_of(x).size() < std::min<size_t>(rank, 2)) x = expand_dims(std::move(x), 0);
  return shape_of(x).size() < rank ? expand_dims(std::move(x), -1) : x;
}

/// The innermost lists are joined along the last axis, those that hold them along the one before, and so on.
Handle of_blocks(Argument given) {
  List* items = given.value.get<List>();
  if (items == nullptr) return as<Handle>(given);
  size_t depth = 1;
  for (const List* inner = items; !inner->empty() && inner->front().get<List>(); ++depth)
    inner = inner->front().get<List>();
  Arrays blocks;
  size_t rank = depth;
  for (Value& item : *items) rank = std::max(rank, shape_of(blocks.emplace_back(of_blocks(given.with(item)))).size());
  for (Handle& block : blocks) {
    while (shape_of(block).size() < rank) block = expand_dims(std::move(block), 0);
  }
  return concatenated(std::move(blocks), rank - depth, {});
}

template <bool must_divide>
Arrays parts(const Handle& x, Argument where, int64_t axis) {
  if (where.value.get<Literal>()) return split_evenly(x, as<int64_t>(where), axis, must_divide);
  return split_at(x, as<std::vector<int64_t>>(where), axis);
}

Handle repeated(Handle x, Argument counts, const Axes& axis) {
  if (counts.value.get<Literal>()) return repeat(std::move(x), as<int64_t>(counts), axis);
  return repeat_each(std::move(x), as<WholeArray>(counts), axis);
}

Handle padded(Handle x, Argument given, Border border, Literal value) {
  const auto pair_in = [&](Value& item) {
    const auto ends = as<Shape>(given.with(item));
    if (ends.empty() || ends.size() > 2) given.refuse("a width, a pair of them, or a pair for each axis");
    return PadWidth(ends[0], ends[ends.size() - 1]);
  };
  List* items = given.value.get<List>();
  std::vector<PadWidth> widths;
  if (items != nullptr && !items->empty() && items->front().get<List>()) {
    for (Value& item : *items) widths.push_back(pair_in(item));
  } else {
    widths.push_back(pair_in(given.value));
  }
  return pad(std::move(x), widths, border, value.value);
}

Handle turned(Handle x, int64_t turns, const Shape& axes) {
  if (axes.size() != 2) throw ShapeError(fmt::format("rot90: it takes two axes, not {}", to_string(axes)));
  resolve_axes(axes, shape_of(x).size(), "rot90", shape_of(x));
  for (int64_t turn = 0; turn < floor_mod(turns, 4); ++turn)
    x = swapaxes(flip(std::move(x), axes[1]), axes[0], axes[1]);
  return x;
}

Arrays broadcast_together(Arrays arrays) {
  std::vector<Shape> shapes;
  for (const Handle& array : arrays) shapes.push_back(shape_of(array));
  const Shape shape = broadcast_all(shapes);
  for (Handle& array : arrays) array = broadcast_to(std::move(array), shape);
  return arrays;
}

}  // namespace

Functions manipulation_functions() {
  return {
      {"reshape(x, shape, order='C', *, copy=None)", "The same elements in another shape. One extent may be -1.",
       reshaped},
      {"ravel(x, order='C')", "The same elements on one axis.",
       +[](const Handle& x, Argument order) { return reshaped(x, size_of(x), order, {}); }},
      {"permute_dims(x, axes=None)", "With the axes in the given order, or else reversed.", permute_dims},
      {"moveaxis(x, source, destination)", "With some axes in new places. The others keep their order.", moveaxis},
      {"swapaxes(x, axis1, axis2)", "With two axes swapped.", swapaxes},
      {"matrix_transpose(x)", "With the last two axes swapped.",
       +[](Handle x) { return swapaxes(std::move(x), -1, -2); }},
      {"broadcast_to(x, shape)", "Repeated to fill a shape.", broadcast_to},
      {"broadcast_arrays(*arrays) -> list", "Each array, repeated to fill the shape of all.", broadcast_together},
      {"broadcast_shapes(*shapes)", "The shape that arrays of these shapes broadcast to.",
       +[](Argument given) {
         std::vector<Shape> shapes;
         for (Value& item : as<List>(given)) shapes.push_back(as<Shape>(given.with(item)));
         return broadcast_all(shapes);
       }},
      {"expand_dims(x, axis=0)", "With new axes of extent 1.", expand_dims},
      {"squeeze(x, axis=None)", "Without the given axes of extent 1, or without any.", squeeze},
      {"atleast_1d(x)", "With at least one axis.", at_least<1>},
      {"atleast_2d(x)", "With at least two axes. A vector becomes a row.", at_least<2>},
      {"atleast_3d(x)", "With at least three axes. A matrix gains a last one.", at_least<3>},
      {"flip(x, axis=None)", "Reversed along the axes.", flip},
      {"flipud(x)", "Reversed along the first axis.", +[](Handle x) { return flip(std::move(x), 0); }},
      {"fliplr(x)", "Reversed along the second axis.", +[](Handle x) { return flip(std::move(x), 1); }},
      {"rot90(x, k=1, axes=(0,1))", "Turned by right angles, from the first axis towards the second.", turned},
      {"roll(x, shift, axis=None)", "Shifted round the axes. With none, round the flat array.", roll},
      {"concat(arrays, axis=0, *, dtype=None)", "Joined along an axis. With none, made flat first.", concatenated},
      {"append(x, values, axis=None)", "`values` after `x`. With no axis, both are made flat.",
       +[](Handle x, Handle values, const Axes& axis) {
         return concatenated({std::move(x), std::move(values)}, axis, {});
       }},
      {"stack(arrays, axis=0)", "Joined along a new axis.",
       +[](Arrays arrays, int64_t axis) {
         arrays = in_one_type(std::move(arrays));
         return stack(arrays, axis);
       }},
      {"hstack(arrays)", "Side by side.", stacked<Stacking::horizontal>},
      {"vstack(arrays)", "One under another. A vector is a row.", stacked<Stacking::vertical>},
      {"column_stack(arrays)", "Side by side. A vector is a column.", stacked<Stacking::columns>},
      {"dstack(arrays)", "Joined along the third axis.",
       +[](Arrays arrays) {
         for (Handle& array : arrays) array = at_least<3>(std::move(array));
         return concatenated(std::move(arrays), 2, {});
       }},
      {"block(arrays)", "Put together from nested lists of blocks.", of_blocks},
      {"unstack(x, axis=0)", "The slices along an axis.", unstack},
      {"split(x, indices_or_sections, axis=0) -> list", "Into so many equal parts, or before each of some places.",
       parts<true>},
      {"array_split(x, indices_or_sections, axis=0) -> list", "As `split`, but the parts may differ in length by one.",
       parts<false>},
      {"vsplit(x, indices_or_sections) -> list", "As `split`, by rows.",
       +[](const Handle& x, Argument where) { return parts<true>(x, where, 0); }},
      {"hsplit(x, indices_or_sections) -> list", "As `split`, by columns.",
       +[](const Handle& x, Argument where) { return parts<true>(x, where, shape_of(x).size() > 1 ? 1 : 0); }},
      {"tile(x, repetitions|reps)", "The whole array, so many times along each of its last axes.", tile},
      {"repeat(x, repeats, axis=None)", "Each element so many times. With a count for each, it waits.", repeated},
      {"sliding_window_view(x, window_shape, axis=None)", "Every window. The windows' own axes come last.",
       sliding_window_view},
      {"pad(x, pad_width, mode='constant', *, constant_values=0)",
       "Extended at the ends of each axis. The mode is constant, edge, reflect, symmetric or wrap.", padded},
      {"diagonal(x, offset=0, axis1=0, axis2=1)", "A diagonal of two axes, on a new last axis.", diagonal},
      {"diag(x, k=0)", "A matrix's diagonal, or the matrix that has a vector for one.", diag},
  };
}

}  // namespace sinter::detail::dynamic
