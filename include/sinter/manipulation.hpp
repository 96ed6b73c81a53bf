#pragma once

// Functions that rearrange elements. None copies: each becomes index arithmetic in the kernel that reads it.

#include <initializer_list>
#include <tuple>
#include <vector>

#include "sinter/array.hpp"

namespace sinter {

/// Whether `meshgrid`'s first array runs along the columns, as x does in a picture, or along the rows.
enum class Indexing : std::uint8_t { xy, ij };

namespace detail {

Handle swapaxes(Handle array, std::int64_t first, std::int64_t second);
Handle tile(Handle array, const Shape& counts);
Handle repeat(Handle array, std::int64_t count, const Axes& axis);
Handle repeat_each(Handle array, Handle counts, const Axes& axis);
Handle sliding_window_view(Handle array, const Shape& window, const Axes& axes);
Handle stack(std::span<Handle> arrays, std::int64_t axis);
std::vector<Handle> unstack(Handle array, std::int64_t axis);
void meshgrid(std::span<Handle> arrays, Indexing indexing);
Shape broadcast_all(std::span<const Shape> shapes);

template <class T>
std::vector<Handle> take_all(std::vector<Array<T>>& arrays) {
  std::vector<Handle> handles;
  handles.reserve(arrays.size());
  for (Array<T>& array : arrays) handles.push_back(Access::take(array));
  return handles;
}

}  // namespace detail

/// The same elements in row-major order. One extent may be -1, and is then worked out.
template <class T>
Array<T> reshape(Array<T> a, const Shape& shape) {
  return detail::wrap<T>(detail::reshape(detail::Access::take(a), shape));
}

template <class T>
Array<T> ravel(Array<T> a) {
  const std::int64_t size = a.size();
  return reshape(std::move(a), {size});
}

/// Axis `i` of the result is axis `axes[i]` of `a`.
template <class T>
Array<T> permute_dims(Array<T> a, const Axes& axes) {
  return detail::wrap<T>(detail::permute_dims(detail::Access::take(a), axes));
}

/// Reverses the order of the axes, or permutes them as given.
template <class T>
Array<T> transpose(Array<T> a, const Axes& axes = none) {
  return permute_dims(std::move(a), axes);
}

/// Moves axes to new places. The others keep their order.
template <class T>
Array<T> moveaxis(Array<T> a, const Axes& from, const Axes& to) {
  return detail::wrap<T>(detail::moveaxis(detail::Access::take(a), from, to));
}

template <class T>
Array<T> swapaxes(Array<T> a, std::int64_t first, std::int64_t second) {
  return detail::wrap<T>(detail::swapaxes(detail::Access::take(a), first, second));
}

/// Swaps the last two axes.
template <class T>
Array<T> matrix_transpose(Array<T> a) {
  return swapaxes(std::move(a), -1, -2);
}

template <class T>
Array<T> broadcast_to(Array<T> a, const Shape& shape) {
  return detail::wrap<T>(detail::broadcast_to(detail::Access::take(a), shape));
}

inline Shape broadcast_shapes(std::initializer_list<Shape> shapes) {
  return detail::broadcast_all({shapes.begin(), shapes.size()});
}

template <std::same_as<Shape>... S>
Shape broadcast_shapes(const S&... shapes) {
  return detail::broadcast_all(std::array<Shape, sizeof...(S)>{shapes...});
}

template <class... T>
std::tuple<Array<T>...> broadcast_arrays(Array<T>... arrays) {
  const Shape shape = broadcast_shapes(arrays.shape()...);
  return {broadcast_to(std::move(arrays), shape)...};
}

/// Each array, spread over a grid that has an axis for each.
template <class... T>
std::tuple<Array<T>...> meshgrid(Indexing indexing, Array<T>... arrays) {
  std::array<detail::Handle, sizeof...(T)> grids{detail::Access::take(arrays)...};
  detail::meshgrid(grids, indexing);
  return std::apply([](auto&... grid) { return std::tuple(detail::wrap<T>(std::move(grid))...); }, grids);
}

template <class... T>
std::tuple<Array<T>...> meshgrid(Array<T>... arrays) {
  return meshgrid(Indexing::xy, std::move(arrays)...);
}

/// Inserts axes of extent 1, at the given places in the result.
template <class T>
Array<T> expand_dims(Array<T> a, const Axes& axes = 0) {
  return detail::wrap<T>(detail::expand_dims(detail::Access::take(a), axes));
}

/// Removes the given axes of extent 1, or all of them.
template <class T>
Array<T> squeeze(Array<T> a, const Axes& axes = none) {
  return detail::wrap<T>(detail::squeeze(detail::Access::take(a), axes));
}

template <class T>
Array<T> flip(Array<T> a, const Axes& axes = none) {
  return detail::wrap<T>(detail::flip(detail::Access::take(a), axes));
}

/// Shifts elements round each of `axes`, by one shift for all or one for each. With no axis, rolls the flat array.
template <class T>
Array<T> roll(Array<T> a, const Shape& shifts, const Axes& axes = none) {
  return detail::wrap<T>(detail::roll(detail::Access::take(a), shifts, axes));
}

/// Joins arrays along an existing axis. With `none`, flattens them first.
template <class T>
Array<T> concat(std::vector<Array<T>> arrays, const Axes& axis = 0) {
  std::vector<detail::Handle> handles = detail::take_all(arrays);
  return detail::wrap<T>(detail::concat(handles, axis));
}

template <class T>
Array<T> concat(std::initializer_list<Array<T>> arrays, const Axes& axis = 0) {
  return concat(std::vector<Array<T>>(arrays), axis);
}

/// NumPy's other name for it.
template <class T>
Array<T> concatenate(std::vector<Array<T>> arrays, const Axes& axis = 0) {
  return concat(std::move(arrays), axis);
}

template <class T>
Array<T> concatenate(std::initializer_list<Array<T>> arrays, const Axes& axis = 0) {
  return concat(arrays, axis);
}

/// Joins arrays of one shape along a new axis.
template <class T>
Array<T> stack(std::vector<Array<T>> arrays, std::int64_t axis = 0) {
  std::vector<detail::Handle> handles = detail::take_all(arrays);
  return detail::wrap<T>(detail::stack(handles, axis));
}

template <class T>
Array<T> stack(std::initializer_list<Array<T>> arrays, std::int64_t axis = 0) {
  return stack(std::vector<Array<T>>(arrays), axis);
}

template <class T>
std::vector<Array<T>> unstack(Array<T> a, std::int64_t axis = 0) {
  return detail::wrap_all<T>(detail::unstack(detail::Access::take(a), axis));
}

/// The whole array, `counts` times along each of its last axes.
template <class T>
Array<T> tile(Array<T> a, const Shape& counts) {
  return detail::wrap<T>(detail::tile(detail::Access::take(a), counts));
}

/// Each element `count` times along an axis. With no axis, of the flat array.
template <class T, std::integral I>
Array<T> repeat(Array<T> a, I count, const Axes& axis = none) {
  return detail::wrap<T>(detail::repeat(detail::Access::take(a), detail::to_int64(count), axis));
}

/// With a count for each element. It waits for their sum.
template <class T, std::integral I>
Array<T> repeat(Array<T> a, Array<I> counts, const Axes& axis = none) {
  return detail::wrap<T>(detail::repeat_each(detail::Access::take(a), detail::Access::take(counts), axis));
}

/// Every window along `axes`, or along all. The windows' own axes come last.
template <class T>
Array<T> sliding_window_view(Array<T> a, const Shape& window, const Axes& axes = none) {
  return detail::wrap<T>(detail::sliding_window_view(detail::Access::take(a), window, axes));
}

/// `{before, after}`: how many elements `pad` adds at the ends of one axis.
using PadWidth = detail::PadWidth;

/// Extends each axis by its own pair of widths, or all by one pair. `value` fills a constant border.
template <class T, detail::Number U = int>
Array<T> pad(Array<T> a, const std::vector<PadWidth>& widths, Border border = Border::constant, U value = 0) {
  return detail::wrap<T>(detail::pad(detail::Access::take(a), widths, border, value));
}

template <class T, detail::Number U = int>
Array<T> pad(Array<T> a, std::initializer_list<PadWidth> widths, Border border = Border::constant, U value = 0) {
  return pad(std::move(a), std::vector<PadWidth>(widths), border, value);
}

template <class T, detail::Number U = int>
Array<T> pad(Array<T> a, PadWidth width, Border border = Border::constant, U value = 0) {
  return pad(std::move(a), {width}, border, value);
}

/// Extends both ends of every axis by `width`.
template <class T, std::integral I, detail::Number U = int>
Array<T> pad(Array<T> a, I width, Border border = Border::constant, U value = 0) {
  return pad(std::move(a), PadWidth(width, width), border, value);
}

}  // namespace sinter
