#pragma once

// Arrays that are put together from others, or taken apart. None of these copies.

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "sinter/creation.hpp"
#include "sinter/manipulation.hpp"
#include "sinter/reduction.hpp"

namespace sinter {

namespace detail {
enum class Stacking : std::uint8_t { horizontal, vertical, columns };

Handle stack_as(Stacking how, std::span<Handle> arrays);
std::vector<Handle> split_evenly(const Handle& array, std::int64_t count, std::int64_t axis, bool must_divide);
std::vector<Handle> split_at(const Handle& array, std::span<const std::int64_t> places, std::int64_t axis);
Handle diagonal(Handle array, std::int64_t offset, std::int64_t first_axis, std::int64_t second_axis);
Handle diag(Handle array, std::int64_t offset);
Handle kron(Handle a, Handle b);
Handle indices(DType type, const Shape& shape);
}  // namespace detail

#define SINTER_STACK(name, how)                                               \
  template <class T>                                                          \
  Array<T> name(std::vector<Array<T>> arrays) {                               \
    std::vector<detail::Handle> handles = detail::take_all(arrays);           \
    return detail::wrap<T>(detail::stack_as(detail::Stacking::how, handles)); \
  }                                                                           \
  template <class T>                                                          \
  Array<T> name(std::initializer_list<Array<T>> arrays) {                     \
    return name(std::vector<Array<T>>(arrays));                               \
  }

// Side by side; one under another, a vector as a row; and side by side, a vector as a column.
SINTER_STACK(hstack, horizontal)
SINTER_STACK(vstack, vertical)
SINTER_STACK(column_stack, columns)

#undef SINTER_STACK

/// Into `count` equal parts.
template <class T, std::integral I>
std::vector<Array<T>> split(Array<T> a, I count, std::int64_t axis = 0) {
  return detail::wrap_all<T>(detail::split_evenly(detail::Access::take(a), detail::to_int64(count), axis, true));
}

/// Before each of `places`.
template <class T>
std::vector<Array<T>> split(Array<T> a, const std::vector<std::int64_t>& places, std::int64_t axis = 0) {
  return detail::wrap_all<T>(detail::split_at(detail::Access::take(a), places, axis));
}

/// Into `count` parts, of which the first may be one longer than the last.
template <class T>
std::vector<Array<T>> array_split(Array<T> a, std::int64_t count, std::int64_t axis = 0) {
  return detail::wrap_all<T>(detail::split_evenly(detail::Access::take(a), count, axis, false));
}

/// The elements whose coordinate on the second axis is that on the first plus `offset`, on a new last axis.
template <class T>
Array<T> diagonal(Array<T> a, std::int64_t offset = 0, std::int64_t first_axis = 0, std::int64_t second_axis = 1) {
  return detail::wrap<T>(detail::diagonal(detail::Access::take(a), offset, first_axis, second_axis));
}

template <class T>
Array<detail::Total<T>> trace(Array<T> a, std::int64_t offset = 0, std::int64_t first_axis = 0,
                              std::int64_t second_axis = 1) {
  return sum(diagonal(std::move(a), offset, first_axis, second_axis), -1);
}

/// A matrix's diagonal, or the matrix that has a vector for one.
template <class T>
Array<T> diag(Array<T> a, std::int64_t offset = 0) {
  return detail::wrap<T>(detail::diag(detail::Access::take(a), offset));
}

/// A block for each element of `a`: that times `b`.
template <class T, class U>
Array<detail::Promoted<T, U>> kron(Array<T> a, Array<U> b) {
  return detail::wrap<detail::Promoted<T, U>>(detail::kron(detail::Access::take(a), detail::Access::take(b)));
}

/// Each element's coordinates, on a new first axis.
template <detail::Real T = std::int64_t>
Array<T> indices(const Shape& shape) {
  return detail::wrap<T>(detail::indices(detail::dtype_of<T>, shape));
}

/// `b` after `a`. With no axis, both are made flat.
template <class T, class U>
Array<detail::Promoted<T, U>> append(Array<T> a, Array<U> b, const Axes& axis = none) {
  using Both = detail::Promoted<T, U>;
  return concat({astype<Both>(std::move(a)), astype<Both>(std::move(b))}, axis);
}

template <class T, detail::Number U>
auto append(const Array<T>& a, U number) {
  const DeviceScope scope(a.device());
  return append(a, full<detail::TypeOf<detail::common_type<Array<T>, U>()>>({}, number));
}

}  // namespace sinter
