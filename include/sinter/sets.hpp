#pragma once

// The distinct elements of an array, in order. Each `unique` function waits for their count.

#include <cstdint>

#include "sinter/creation.hpp"

namespace sinter {

namespace detail {

struct Distinct {
  Handle values, indices, inverse, counts;
};

/// Places are found only if they are asked for, since they make the sort slower.
Distinct distinct(Handle array, bool with_places, bool with_counts, bool equal_nan = false);
Handle distinct_along(Handle array, std::int64_t axis);
Handle isin(DType type, Operand elements, Operand set);

}  // namespace detail

template <class T>
struct UniqueAll {
  Array<T> values;
  /// Where each first stands in the flat array; which of them each element is; and how many there are of each.
  Array<std::int64_t> indices, inverse_indices, counts;
};

template <class T>
struct UniqueCounts {
  Array<T> values;
  Array<std::int64_t> counts;
};

template <class T>
struct UniqueInverse {
  Array<T> values;
  Array<std::int64_t> inverse_indices;
};

/// All NaNs count as one. In the standard's four functions below, each is distinct.
template <class T>
Array<T> unique(Array<T> a) {
  return detail::wrap<T>(detail::distinct(detail::Access::take(a), false, false, true).values);
}

/// The distinct slices along an axis, in the order of their elements.
template <class T>
Array<T> unique(Array<T> a, std::int64_t axis) {
  return detail::wrap<T>(detail::distinct_along(detail::Access::take(a), axis));
}

template <class T>
Array<T> unique_values(Array<T> a) {
  return detail::wrap<T>(detail::distinct(detail::Access::take(a), false, false).values);
}

template <class T>
UniqueCounts<T> unique_counts(Array<T> a) {
  const detail::Distinct found = detail::distinct(detail::Access::take(a), false, true);
  return {detail::wrap<T>(found.values), detail::wrap<std::int64_t>(found.counts)};
}

template <class T>
UniqueInverse<T> unique_inverse(Array<T> a) {
  const detail::Distinct found = detail::distinct(detail::Access::take(a), true, false);
  return {detail::wrap<T>(found.values), detail::wrap<std::int64_t>(found.inverse)};
}

template <class T>
UniqueAll<T> unique_all(Array<T> a) {
  const detail::Distinct found = detail::distinct(detail::Access::take(a), true, true);
  return {detail::wrap<T>(found.values), detail::wrap<std::int64_t>(found.indices),
          detail::wrap<std::int64_t>(found.inverse), detail::wrap<std::int64_t>(found.counts)};
}

/// Where an element equals any of `set`.
template <class A, class B>
requires detail::Operands<A, B> Array<bool> isin(A elements, B set) {
  return detail::wrap<bool>(
      detail::isin(detail::common_type<A, B>(), detail::to_operand(elements), detail::to_operand(set)));
}

template <class T, detail::Number U>
Array<bool> isin(const Array<T>& elements, std::initializer_list<U> set) {
  return isin(elements, detail::listed_beside<U>(elements, set));
}

}  // namespace sinter
