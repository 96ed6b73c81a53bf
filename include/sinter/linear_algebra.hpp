#pragma once

// Products of vectors, matrices and tensors. Integers wrap at the result's width, and masks give `any` of `and`.

#include <cstdint>
#include <string_view>

#include "sinter/manipulation.hpp"
#include "sinter/math.hpp"

namespace sinter {

namespace detail {
Handle matmul(Handle a, Handle b);
Handle dot(Handle a, Handle b);
Handle tensordot(Handle a, Handle b, std::int64_t count);
Handle tensordot(Handle a, Handle b, const Axes& of_a, const Axes& of_b);
Handle inner(Handle a, Handle b);
Handle outer(Handle a, Handle b);
Handle vecdot(Handle a, Handle b, std::int64_t axis);
Handle einsum(std::string_view subscripts, std::span<const Handle> operands);
}  // namespace detail

/// NumPy's `a @ b`: over the last two axes, with the others broadcast. A vector counts as a row or a column.
template <class T, class U>
Array<detail::Promoted<T, U>> matmul(Array<T> a, Array<U> b) {
  return detail::wrap<detail::Promoted<T, U>>(detail::matmul(detail::Access::take(a), detail::Access::take(b)));
}

/// Sums over the last axis of `a` and the last but one, or the only one, of `b`.
template <class T, class U>
Array<detail::Promoted<T, U>> dot(Array<T> a, Array<U> b) {
  return detail::wrap<detail::Promoted<T, U>>(detail::dot(detail::Access::take(a), detail::Access::take(b)));
}

/// Sums over the last `count` axes of `a` and the first of `b`.
template <class T, class U>
Array<detail::Promoted<T, U>> tensordot(Array<T> a, Array<U> b, std::int64_t count = 2) {
  return detail::wrap<detail::Promoted<T, U>>(
      detail::tensordot(detail::Access::take(a), detail::Access::take(b), count));
}

template <class T, class U>
Array<detail::Promoted<T, U>> tensordot(Array<T> a, Array<U> b, const Axes& of_a, const Axes& of_b) {
  return detail::wrap<detail::Promoted<T, U>>(
      detail::tensordot(detail::Access::take(a), detail::Access::take(b), of_a, of_b));
}

/// The sum of `conj(a) * b` along an axis. The other axes broadcast.
template <class T, class U>
Array<detail::Promoted<T, U>> vecdot(Array<T> a, Array<U> b, std::int64_t axis = -1) {
  return detail::wrap<detail::Promoted<T, U>>(detail::vecdot(detail::Access::take(a), detail::Access::take(b), axis));
}

/// Over the last axis of each.
template <class T, class U>
Array<detail::Promoted<T, U>> inner(Array<T> a, Array<U> b) {
  return detail::wrap<detail::Promoted<T, U>>(detail::inner(detail::Access::take(a), detail::Access::take(b)));
}

/// Sums of products in Einstein's notation, as `einsum("bij,bjk->bik", a, b)`. It takes the operands two at a time, in
/// the order that needs the fewest multiplications.
template <class... T>
requires(sizeof...(T) > 0) auto einsum(std::string_view subscripts, Array<T>... operands) {
  const std::array<detail::Handle, sizeof...(T)> handles{detail::Access::take(operands)...};
  return detail::wrap<detail::TypeOf<detail::common_type<Array<T>...>()>>(detail::einsum(subscripts, handles));
}

/// Each element of `a`, down the rows, times each of `b`.
template <class T, class U>
Array<detail::Promoted<T, U>> outer(Array<T> a, Array<U> b) {
  return detail::wrap<detail::Promoted<T, U>>(detail::outer(detail::Access::take(a), detail::Access::take(b)));
}

}  // namespace sinter
