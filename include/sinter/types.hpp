#pragma once

// Questions about element types. C++ answers them at compile time, so types are template arguments.

#include <cstdint>
#include <limits>

#include "sinter/array.hpp"

namespace sinter {

namespace detail {
template <class X>
using AsArray = std::conditional_t<is_array<X>, X, Array<X>>;
}  // namespace detail

/// The type to which arrays of these types promote. Each is an element type or an `Array`.
template <class... X>
using result_type = detail::TypeOf<detail::common_type<detail::AsArray<X>...>()>;

/// NumPy's safe casts: those that promotion makes.
template <class From, class To>
constexpr bool can_cast() {
  return detail::dtype_of<result_type<From, To>> == detail::dtype_of<result_type<To>>;
}

enum class TypeKind : std::uint8_t {
  boolean,
  signed_integer,
  unsigned_integer,
  integral,
  real_floating,
  complex_floating,
  numeric
};

template <class T>
constexpr bool isdtype(TypeKind kind) {
  constexpr detail::DType type = detail::dtype_of<result_type<T>>;
  switch (kind) {
    case TypeKind::boolean: return type == detail::DType::boolean;
    case TypeKind::signed_integer: return is_signed(type);
    case TypeKind::unsigned_integer: return is_unsigned(type);
    case TypeKind::integral: return is_integer(type);
    case TypeKind::real_floating: return is_inexact(type) && !is_complex(type);
    case TypeKind::complex_floating: return is_complex(type);
    default: return type != detail::DType::boolean;
  }
}

template <class T>
struct FloatInfo {
  int bits;
  T eps, max, min, smallest_normal;
};

/// Of a complex type, that of its parts.
template <class T>
constexpr FloatInfo<detail::PartOf<T>> finfo() {
  static_assert(is_inexact(detail::dtype_of<T>), "sinter: finfo describes floating types; use iinfo");
  if constexpr (std::is_same_v<T, half>) {
    return {16, half::from_bits(0x1400), half::from_bits(0x7bff), half::from_bits(0xfbff), half::from_bits(0x400)};
  } else {
    using Limits = std::numeric_limits<detail::PartOf<T>>;
    return {8 * sizeof(detail::PartOf<T>), Limits::epsilon(), Limits::max(), Limits::lowest(), Limits::min()};
  }
}

template <class T>
struct IntegerInfo {
  int bits;
  T max, min;
};

template <class T>
constexpr IntegerInfo<T> iinfo() {
  static_assert(is_integer(detail::dtype_of<T>), "sinter: iinfo describes integer types; use finfo");
  return {8 * sizeof(T), std::numeric_limits<T>::max(), std::numeric_limits<T>::min()};
}

}  // namespace sinter
