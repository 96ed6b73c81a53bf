#pragma once

// Comparisons with a tolerance, and of whole arrays.

#include "sinter/math.hpp"
#include "sinter/reduction.hpp"

namespace sinter {

namespace detail {
Handle isclose(DType type, Operand a, Operand b, double relative, double absolute, bool equal_nan);
bool array_equal(const Handle& a, const Handle& b, bool equal_nan);
}  // namespace detail

/// Where `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself.
template <class A, class B>
requires detail::Operands<A, B> Array<bool> isclose(A a, B b, double rtol = 1e-5, double atol = 1e-8,
                                                    bool equal_nan = false) {
  return detail::wrap<bool>(detail::isclose(detail::common_type<A, B>(), detail::to_operand(a), detail::to_operand(b),
                                            rtol, atol, equal_nan));
}

/// Waits for the answer.
template <class A, class B>
requires detail::Operands<A, B>
bool allclose(A a, B b, double rtol = 1e-5, double atol = 1e-8, bool equal_nan = false) {
  return all(isclose(std::move(a), std::move(b), rtol, atol, equal_nan)).item();
}

/// Whether the shapes and all the elements are equal. Waits for the answer.
template <class T, class U>
bool array_equal(const Array<T>& a, const Array<U>& b, bool equal_nan = false) {
  return detail::array_equal(detail::share(a), detail::share(b), equal_nan);
}

}  // namespace sinter
