#pragma once

// Functions that rearrange elements. None copies: each becomes index arithmetic in the kernel that reads it.

#include <initializer_list>
#include <vector>

#include "sinter/array.hpp"

namespace sinter {

/// The same elements in row-major order. One extent may be -1, and is then worked out.
template <class T>
Array<T> reshape(Array<T> a, const Shape& shape) {
  return detail::Access::wrap<T>(detail::reshape(detail::Access::take(a), shape));
}

/// Axis `i` of the result is axis `axes[i]` of `a`.
template <class T>
Array<T> permute_dims(Array<T> a, const Axes& axes) {
  return detail::Access::wrap<T>(detail::permute_dims(detail::Access::take(a), axes));
}

/// Reverses the order of the axes, or permutes them as given.
template <class T>
Array<T> transpose(Array<T> a, const Axes& axes = none) {
  return permute_dims(std::move(a), axes);
}

template <class T>
Array<T> broadcast_to(Array<T> a, const Shape& shape) {
  return detail::Access::wrap<T>(detail::broadcast_to(detail::Access::take(a), shape));
}

/// Inserts axes of extent 1, at the given places in the result.
template <class T>
Array<T> expand_dims(Array<T> a, const Axes& axes = 0) {
  return detail::Access::wrap<T>(detail::expand_dims(detail::Access::take(a), axes));
}

/// Removes the given axes of extent 1, or all of them.
template <class T>
Array<T> squeeze(Array<T> a, const Axes& axes = none) {
  return detail::Access::wrap<T>(detail::squeeze(detail::Access::take(a), axes));
}

template <class T>
Array<T> flip(Array<T> a, const Axes& axes = none) {
  return detail::Access::wrap<T>(detail::flip(detail::Access::take(a), axes));
}

/// Shifts elements round each of `axes`, by one shift for all or one for each. With no axis, rolls the flat array.
template <class T>
Array<T> roll(Array<T> a, const Shape& shifts, const Axes& axes = none) {
  return detail::Access::wrap<T>(detail::roll(detail::Access::take(a), shifts, axes));
}

/// Joins arrays along an existing axis. With `none`, flattens them first.
template <class T>
Array<T> concat(std::vector<Array<T>> arrays, const Axes& axis = 0) {
  std::vector<detail::Handle> handles;
  handles.reserve(arrays.size());
  for (Array<T>& array : arrays) handles.push_back(detail::Access::take(array));
  return detail::Access::wrap<T>(detail::concat(handles, axis));
}

template <class T>
Array<T> concat(std::initializer_list<Array<T>> arrays, const Axes& axis = 0) {
  return concat(std::vector<Array<T>>(arrays), axis);
}

/// `{before, after}`: how many elements `pad` adds at the ends of one axis.
using PadWidth = detail::PadWidth;

/// Extends each axis by its own pair of widths, or all by one pair. `value` fills a constant border.
template <class T, detail::Number U = int>
Array<T> pad(Array<T> a, const std::vector<PadWidth>& widths, Border border = Border::constant, U value = 0) {
  return detail::Access::wrap<T>(detail::pad(detail::Access::take(a), widths, border, value));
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
