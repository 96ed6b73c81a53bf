#pragma once

// Finding elements, and reading or adding at indices. An index out of range is an IndexError: at once for a write,
// and otherwise when anything that is made from the result is read.

#include <cstdint>
#include <vector>

#include "sinter/creation.hpp"
#include "sinter/manipulation.hpp"
#include "sinter/reduction.hpp"

namespace sinter {

/// Whether `searchsorted` gives the place before equal elements, or after them.
enum class Side : std::uint8_t { left, right };

namespace detail {
Handle take(Handle array, Handle indices, const Axes& axis);
Handle take_along_axis(Handle array, Handle indices, std::int64_t axis);
std::vector<Handle> nonzero(Handle array);
Handle searchsorted(DType type, Handle sorted, Operand values, Side side);
std::vector<Handle> unravel_index(Handle positions, const Shape& shape);
Handle digitize(Handle values, Handle edges, bool includes_right);
Handle extreme_at(Reduction reduction, Handle array, Handle indices, Operand values);
}  // namespace detail

/// The axes of `indices` stand where `axis` stood. With no axis, it takes from the flat array.
template <class T, std::integral I>
Array<T> take(Array<T> a, Array<I> indices, const Axes& axis = none) {
  return detail::wrap<T>(detail::take(detail::Access::take(a), detail::Access::take(indices), axis));
}

template <class T>
Array<T> take(const Array<T>& a, std::initializer_list<std::int64_t> indices, const Axes& axis = none) {
  return take(a, detail::listed_beside<std::int64_t>(a, indices), axis);
}

/// `indices` has the rank of `a`, and gives each element's coordinate along `axis`. The other axes broadcast.
template <class T, std::integral I>
Array<T> take_along_axis(Array<T> a, Array<I> indices, std::int64_t axis = -1) {
  return detail::wrap<T>(detail::take_along_axis(detail::Access::take(a), detail::Access::take(indices), axis));
}

/// `numpy.add.at`: a repeated index gets each of its values. For other subscripts, use `a.at(...).accumulate(values)`.
template <class T, std::integral I, detail::ArrayOrNumber X>
void add_at(Array<T>& a, const Array<I>& indices, X values) {
  a.at(indices).accumulate(std::move(values));
}

/// `numpy.maximum.at`: each element that the indices name becomes the largest of itself and its values.
template <detail::Real T, std::integral I, detail::ArrayOrNumber X>
void maximum_at(Array<T>& a, Array<I> indices, X values) {
  a = detail::wrap<T>(detail::extreme_at(detail::Reduction::max, detail::share(a), detail::Access::take(indices),
                                         detail::to_operand(values)));
}

template <detail::Real T, std::integral I, detail::ArrayOrNumber X>
void minimum_at(Array<T>& a, Array<I> indices, X values) {
  a = detail::wrap<T>(detail::extreme_at(detail::Reduction::min, detail::share(a), detail::Access::take(indices),
                                         detail::to_operand(values)));
}

/// For each axis, the coordinates of the elements that are not zero. It waits for their count.
template <class T>
std::vector<Array<std::int64_t>> nonzero(Array<T> a) {
  return detail::wrap_all<std::int64_t>(detail::nonzero(detail::Access::take(a)));
}

template <class T>
std::vector<Array<std::int64_t>> where(Array<T> mask) {
  return nonzero(std::move(mask));
}

/// For each axis of `shape`, the coordinates of flat positions, which must lie within it.
template <std::integral I>
std::vector<Array<std::int64_t>> unravel_index(Array<I> positions, const Shape& shape) {
  return detail::wrap_all<std::int64_t>(detail::unravel_index(detail::Access::take(positions), shape));
}

template <class T>
Array<std::int64_t> flatnonzero(Array<T> a) {
  return nonzero(ravel(std::move(a)))[0];
}

/// The same coordinates, as a row for each element.
template <class T>
Array<std::int64_t> argwhere(Array<T> a) {
  return stack(nonzero(std::move(a)), 1);
}

template <class T>
Array<std::int64_t> count_nonzero(Array<T> a, const Axes& axes = none, KeepDims keep = {}) {
  return sum(astype<bool>(std::move(a)), axes, keep);
}

/// Where each value would go in a sorted vector.
template <class T, detail::ArrayOrNumber X>
Array<std::int64_t> searchsorted(Array<T> sorted, X values, Side side = Side::left) {
  return detail::wrap<std::int64_t>(detail::searchsorted(
      detail::common_type<Array<T>, X>(), detail::Access::take(sorted), detail::to_operand(values), side));
}

/// Each value's bin: 0 before the first edge. The edges rise or fall, and a bin includes its lower end unless `right`.
template <detail::Real T, detail::Real E>
Array<std::int64_t> digitize(Array<T> values, Array<E> edges, bool right = false) {
  return detail::wrap<std::int64_t>(detail::digitize(detail::Access::take(values), detail::Access::take(edges), right));
}

template <detail::Real T>
Array<std::int64_t> digitize(const Array<T>& values, std::initializer_list<double> edges, bool right = false) {
  return digitize(values, detail::listed_beside<double>(values, edges), right);
}

}  // namespace sinter
