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

}  // namespace sinter
