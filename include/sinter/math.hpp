#pragma once

// Element-wise functions and operators. They broadcast and promote as NumPy 2 does.
// detail/operations.def lists them.
// Operands are taken by value, so that a temporary gives up its hold on its memory.

#include <type_traits>
#include <utility>

#include "sinter/array.hpp"

namespace sinter {

#define SINTER_DEFINE_1(name, opcode)                \
  template <class T>                                 \
  auto name(Array<T> x) {                            \
    return detail::apply<detail::Opcode::opcode>(x); \
  }

#define SINTER_DEFINE_2(name, opcode) \
  template <class A, class B>         \
  requires detail::Operands<A, B>     \
  auto name(A a, B b) { return detail::apply<detail::Opcode::opcode>(a, b); }

#define SINTER_ALIAS(alias, name, arity) SINTER_DEFINE_##arity(alias, name)
#define SINTER_OP(name, arity, ...) SINTER_DEFINE_##arity(name, name)
#define SINTER_INTERNAL(...)
#define SINTER_BUILTIN(...)
#include "sinter/detail/operations.def"

SINTER_DEFINE_1(operator-, negative)
SINTER_DEFINE_1(operator+, positive)
SINTER_DEFINE_1(operator~, bitwise_invert)
SINTER_DEFINE_2(operator+, add)
SINTER_DEFINE_2(operator-, subtract)
SINTER_DEFINE_2(operator*, multiply)
SINTER_DEFINE_2(operator/, divide)
SINTER_DEFINE_2(operator%, remainder)
SINTER_DEFINE_2(operator==, equal)
SINTER_DEFINE_2(operator!=, not_equal)
SINTER_DEFINE_2(operator<, less)
SINTER_DEFINE_2(operator<=, less_equal)
SINTER_DEFINE_2(operator>, greater)
SINTER_DEFINE_2(operator>=, greater_equal)
SINTER_DEFINE_2(operator&, bitwise_and)
SINTER_DEFINE_2(operator|, bitwise_or)
SINTER_DEFINE_2(operator^, bitwise_xor)
SINTER_DEFINE_2(operator<<, bitwise_left_shift)
SINTER_DEFINE_2(operator>>, bitwise_right_shift)

#undef SINTER_DEFINE_1
#undef SINTER_DEFINE_2

namespace detail {

template <class... X>
concept Masks = Operands<X...> &&((element_type<X>() == DType::boolean) && ...);

Handle real(Handle array);
Handle imag(Handle array);
Handle conj(Handle array);
Handle angle(const Handle& array);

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
  return detail::wrap<detail::TypeOf<to_floating(part_of(detail::dtype_of<T>))>>(detail::angle(detail::share(z)));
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
