#pragma once

// Sorting along an axis, or with `none` the flat array. NaN counts as the largest value, and complex numbers are
// ordered by their real and then their imaginary parts.

#include <cstdint>

#include "sinter/array.hpp"

namespace sinter {

struct Descending {
  bool value = false;
};
inline constexpr Descending descending{true};

namespace detail {
Handle sort(Handle array, const Axes& axis, Descending order);
Handle argsort(Handle array, const Axes& axis, Descending order);
std::array<Handle, 2> top_k(Handle array, std::int64_t count, std::int64_t axis);
/// Throws IndexError unless each lies on the axis.
void check_ranks(const Handle& array, const Axes& ranks, const Axes& axis);
}  // namespace detail

template <class T>
Array<T> sort(Array<T> a, const Axes& axis = -1, Descending order = {}) {
  return detail::wrap<T>(detail::sort(detail::Access::take(a), axis, order));
}

/// Stable in both directions: equal elements keep their order.
template <class T>
Array<std::int64_t> argsort(Array<T> a, const Axes& axis = -1, Descending order = {}) {
  return detail::wrap<std::int64_t>(detail::argsort(detail::Access::take(a), axis, order));
}

template <class T>
struct TopK {
  Array<T> values;
  Array<std::int64_t> indices;
};

/// The `count` largest, the largest first. Of equal ones, the earlier comes first.
template <detail::Real T>
TopK<T> top_k(Array<T> a, std::int64_t count, std::int64_t axis = -1) {
  const auto [values, places] = detail::top_k(detail::Access::take(a), count, axis);
  return {detail::wrap<T>(values), detail::wrap<std::int64_t>(places)};
}

/// The elements at `kth` stand where they would if sorted, with none larger before them. These two do sort.
template <class T>
Array<T> partition(Array<T> a, const Axes& kth, const Axes& axis = -1) {
  detail::check_ranks(detail::share(a), kth, axis);
  return sort(std::move(a), axis);
}

template <class T>
Array<std::int64_t> argpartition(Array<T> a, const Axes& kth, const Axes& axis = -1) {
  detail::check_ranks(detail::share(a), kth, axis);
  return argsort(std::move(a), axis);
}

}  // namespace sinter
