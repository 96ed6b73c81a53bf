#pragma once

// OpenCL's built-in functions that the Array API standard lacks, as array functions that fuse. Operands broadcast and
// promote as for any other. They are not in sinter.hpp, since many of their names are common words.

#include "sinter/math.hpp"

namespace sinter {

#define SINTER_BUILTIN(name, arity, ...)                                        \
  template <class... X>                                                         \
  requires detail::Operands<X...> &&(sizeof...(X) == arity) auto name(X... x) { \
    return detail::apply<detail::Opcode::name>(x...);                           \
  }
#define SINTER_OP(...)
#include "sinter/detail/operations.def"

/// The distance between two integers, in the unsigned type that always holds it.
template <class A, class B>
requires detail::Operands<A, B>
auto abs_diff(A a, B b) {
  static_assert(detail::is_integer(detail::common_type<A, B>()), "sinter: abs_diff takes integers");
  return astype<std::make_unsigned_t<detail::TypeOf<detail::common_type<A, B>()>>>(maximum(a, b) - minimum(a, b));
}

}  // namespace sinter
