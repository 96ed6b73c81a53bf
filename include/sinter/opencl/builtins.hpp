#pragma once

// OpenCL's built-in functions that the Array API standard lacks, as array functions that fuse. Operands broadcast and
// promote as for any other. They are not in sinter.hpp, since many of their names are common words.

#include "sinter/math.hpp"

namespace sinter {

#define SINTER_BUILTIN(name, arity)                                             \
  template <class... X>                                                         \
  requires detail::Operands<X...> &&(sizeof...(X) == arity) auto name(X... x) { \
    return detail::apply<detail::Opcode::name>(x...);                           \
  }

// For integers.
SINTER_BUILTIN(add_sat, 2)
SINTER_BUILTIN(sub_sat, 2)
SINTER_BUILTIN(hadd, 2)
SINTER_BUILTIN(rhadd, 2)
SINTER_BUILTIN(rotate, 2)
SINTER_BUILTIN(mul_hi, 2)
SINTER_BUILTIN(mad_hi, 3)
SINTER_BUILTIN(mad_sat, 3)
SINTER_BUILTIN(clz, 1)
SINTER_BUILTIN(ctz, 1)
SINTER_BUILTIN(popcount, 1)
SINTER_BUILTIN(bitselect, 3)

// For floats.
SINTER_BUILTIN(fma, 3)
SINTER_BUILTIN(mad, 3)
SINTER_BUILTIN(mix, 3)
SINTER_BUILTIN(step, 2)
SINTER_BUILTIN(smoothstep, 3)
SINTER_BUILTIN(fmax, 2)
SINTER_BUILTIN(fmin, 2)
SINTER_BUILTIN(maxmag, 2)
SINTER_BUILTIN(minmag, 2)
SINTER_BUILTIN(fdim, 2)
SINTER_BUILTIN(fmod, 2)
SINTER_BUILTIN(fract, 1)
SINTER_BUILTIN(logb, 1)
SINTER_BUILTIN(ldexp, 2)
SINTER_BUILTIN(isnormal, 1)
SINTER_BUILTIN(degrees, 1)
SINTER_BUILTIN(radians, 1)
SINTER_BUILTIN(rsqrt, 1)
SINTER_BUILTIN(exp10, 1)
SINTER_BUILTIN(powr, 2)
SINTER_BUILTIN(sinpi, 1)
SINTER_BUILTIN(cospi, 1)
SINTER_BUILTIN(tanpi, 1)
SINTER_BUILTIN(asinpi, 1)
SINTER_BUILTIN(acospi, 1)
SINTER_BUILTIN(atanpi, 1)
SINTER_BUILTIN(atan2pi, 2)
SINTER_BUILTIN(tgamma, 1)

#undef SINTER_BUILTIN

/// The distance between two integers, in the unsigned type that always holds it.
template <class A, class B>
requires detail::Operands<A, B>
auto abs_diff(A a, B b) {
  static_assert(detail::is_integer(detail::common_type<A, B>()), "sinter: abs_diff takes integers");
  return astype<std::make_unsigned_t<detail::TypeOf<detail::common_type<A, B>()>>>(maximum(a, b) - minimum(a, b));
}

}  // namespace sinter
