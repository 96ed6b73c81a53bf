#pragma once

// Element-wise functions and operators. They broadcast and promote as NumPy 2 does.
// Operands are taken by value, so that a temporary gives up its hold on its memory.

#include <type_traits>
#include <utility>

#include "sinter/array.hpp"

namespace sinter {

#define SINTER_UNARY_AS(name, opcode)                \
  template <class T>                                 \
  auto name(Array<T> x) {                            \
    return detail::apply<detail::Opcode::opcode>(x); \
  }

#define SINTER_BINARY_AS(name, opcode) \
  template <class A, class B>          \
  requires detail::Operands<A, B>      \
  auto name(A a, B b) { return detail::apply<detail::Opcode::opcode>(a, b); }

#define SINTER_UNARY(name) SINTER_UNARY_AS(name, name)
#define SINTER_BINARY(name) SINTER_BINARY_AS(name, name)

SINTER_UNARY(abs)
SINTER_UNARY(negative)
SINTER_UNARY(positive)
SINTER_UNARY(sign)
SINTER_UNARY(square)
SINTER_UNARY(reciprocal)
SINTER_UNARY(isnan)
SINTER_UNARY(isinf)
SINTER_UNARY(isfinite)
SINTER_UNARY(signbit)
SINTER_UNARY(logical_not)
SINTER_UNARY(bitwise_invert)
SINTER_UNARY(ceil)
SINTER_UNARY(floor)
SINTER_UNARY(trunc)
SINTER_UNARY(round)
SINTER_UNARY(sqrt)
SINTER_UNARY(exp)
SINTER_UNARY(expm1)
SINTER_UNARY(log)
SINTER_UNARY(log1p)
SINTER_UNARY(log2)
SINTER_UNARY(log10)
SINTER_UNARY(sin)
SINTER_UNARY(cos)
SINTER_UNARY(tan)
SINTER_UNARY(asin)
SINTER_UNARY(acos)
SINTER_UNARY(atan)
SINTER_UNARY(sinh)
SINTER_UNARY(cosh)
SINTER_UNARY(tanh)
SINTER_UNARY(asinh)
SINTER_UNARY(acosh)
SINTER_UNARY(atanh)
SINTER_UNARY(erf)
SINTER_UNARY(erfc)
SINTER_UNARY(lgamma)
SINTER_UNARY(cbrt)
SINTER_UNARY(exp2)

SINTER_BINARY(add)
SINTER_BINARY(subtract)
SINTER_BINARY(multiply)
SINTER_BINARY(divide)
SINTER_BINARY(floor_divide)
SINTER_BINARY(remainder)
SINTER_BINARY(pow)
SINTER_BINARY(maximum)
SINTER_BINARY(minimum)
SINTER_BINARY(equal)
SINTER_BINARY(not_equal)
SINTER_BINARY(less)
SINTER_BINARY(less_equal)
SINTER_BINARY(greater)
SINTER_BINARY(greater_equal)
SINTER_BINARY(logical_and)
SINTER_BINARY(logical_or)
SINTER_BINARY(logical_xor)
SINTER_BINARY(bitwise_and)
SINTER_BINARY(bitwise_or)
SINTER_BINARY(bitwise_xor)
SINTER_BINARY(bitwise_left_shift)
SINTER_BINARY(bitwise_right_shift)
SINTER_BINARY(copysign)
SINTER_BINARY(nextafter)
SINTER_BINARY(hypot)
SINTER_BINARY(logaddexp)
SINTER_BINARY(atan2)

// NumPy's other names.
SINTER_UNARY_AS(absolute, abs)
SINTER_UNARY_AS(arcsin, asin)
SINTER_UNARY_AS(arccos, acos)
SINTER_UNARY_AS(arctan, atan)
SINTER_UNARY_AS(deg2rad, radians)
SINTER_UNARY_AS(rad2deg, degrees)
SINTER_BINARY_AS(arctan2, atan2)
SINTER_BINARY_AS(power, pow)
SINTER_BINARY_AS(mod, remainder)

SINTER_UNARY_AS(operator-, negative)
SINTER_UNARY_AS(operator+, positive)
SINTER_UNARY_AS(operator~, bitwise_invert)
SINTER_BINARY_AS(operator+, add)
SINTER_BINARY_AS(operator-, subtract)
SINTER_BINARY_AS(operator*, multiply)
SINTER_BINARY_AS(operator/, divide)
SINTER_BINARY_AS(operator%, remainder)
SINTER_BINARY_AS(operator==, equal)
SINTER_BINARY_AS(operator!=, not_equal)
SINTER_BINARY_AS(operator<, less)
SINTER_BINARY_AS(operator<=, less_equal)
SINTER_BINARY_AS(operator>, greater)
SINTER_BINARY_AS(operator>=, greater_equal)
SINTER_BINARY_AS(operator&, bitwise_and)
SINTER_BINARY_AS(operator|, bitwise_or)
SINTER_BINARY_AS(operator^, bitwise_xor)
SINTER_BINARY_AS(operator<<, bitwise_left_shift)
SINTER_BINARY_AS(operator>>, bitwise_right_shift)

#undef SINTER_UNARY
#undef SINTER_BINARY
#undef SINTER_UNARY_AS
#undef SINTER_BINARY_AS

namespace detail {

template <class... X>
concept Masks = Operands<X...> &&((element_type<X>() == DType::boolean) && ...);

Handle real(Handle array);
Handle imag(Handle array);
Handle conj(Handle array);

}  // namespace detail

template <class T>
Array<detail::PartOf<T>> real(Array<T> z) {
  return detail::wrap<detail::PartOf<T>>(detail::real(detail::Access::take(z)));
}

/// Zeros, for a real array.
template <class T>
Array<detail::PartOf<T>> imag(Array<T> z) {
  return detail::wrap<detail::PartOf<T>>(detail::imag(detail::Access::take(z)));
}

template <class T>
Array<T> conj(Array<T> z) {
  return detail::wrap<T>(detail::conj(detail::Access::take(z)));
}

template <class T>
auto angle(const Array<T>& z) {
  return atan2(imag(z), real(z));
}

template <class A, class B>
requires detail::Masks<A, B>
auto operator&&(A a, B b) { return logical_and(std::move(a), std::move(b)); }

template <class A, class B>
requires detail::Masks<A, B>
auto operator||(A a, B b) { return logical_or(std::move(a), std::move(b)); }

template <detail::Masks A>
auto operator!(A mask) {
  return logical_not(std::move(mask));
}

/// `chosen` where the condition is true or nonzero, and `otherwise` elsewhere.
template <class C, detail::ArrayOrNumber A, detail::ArrayOrNumber B>
auto where(Array<C> condition, A chosen, B otherwise) {
  constexpr detail::DType type = detail::common_type<A, B>();
  return detail::wrap<detail::TypeOf<type>>(
      detail::where(type, detail::to_operand(condition), detail::to_operand(chosen), detail::to_operand(otherwise)));
}

/// `minimum(maximum(x, low), high)`. An integer bound beyond the type's range has no effect.
template <class T, detail::ArrayOrNumber L, detail::ArrayOrNumber H>
auto clip(Array<T> x, L low, H high) {
  constexpr detail::DType type = detail::common_type<Array<T>, L, H>();
  static_assert(!detail::is_complex(type), "sinter: complex numbers have no order");
  detail::Operand bounds[] = {detail::to_operand(low), detail::to_operand(high)};
  return detail::wrap<detail::TypeOf<type>>(detail::clip(type, detail::Access::take(x), bounds, bounds + 1));
}

template <class T, detail::ArrayOrNumber L>
auto clip(Array<T> x, L low, None /*high*/) {
  constexpr detail::DType type = detail::common_type<Array<T>, L>();
  static_assert(!detail::is_complex(type), "sinter: complex numbers have no order");
  detail::Operand bound = detail::to_operand(low);
  return detail::wrap<detail::TypeOf<type>>(detail::clip(type, detail::Access::take(x), &bound, nullptr));
}

template <class T, detail::ArrayOrNumber H>
auto clip(Array<T> x, None /*low*/, H high) {
  constexpr detail::DType type = detail::common_type<Array<T>, H>();
  static_assert(!detail::is_complex(type), "sinter: complex numbers have no order");
  detail::Operand bound = detail::to_operand(high);
  return detail::wrap<detail::TypeOf<type>>(detail::clip(type, detail::Access::take(x), nullptr, &bound));
}

}  // namespace sinter
