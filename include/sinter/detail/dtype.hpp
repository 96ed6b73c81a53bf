#pragma once

// Element types as values. NumPy's promotion is then ordinary constexpr code, shared by the headers and the library.

#include <complex>
#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "sinter/half.hpp"

namespace sinter::detail {

enum class DType : std::uint8_t { boolean, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64, f16, c64, c128 };

constexpr bool is_signed(DType type) { return type >= DType::i8 && type <= DType::i64; }
constexpr bool is_unsigned(DType type) { return type >= DType::u8 && type <= DType::u64; }
constexpr bool is_integer(DType type) { return is_signed(type) || is_unsigned(type); }
/// The floating types that kernels compute in. The others are made of these.
constexpr bool is_float(DType type) { return type == DType::f32 || type == DType::f64; }
constexpr bool is_complex(DType type) { return type >= DType::c64; }
constexpr bool is_inexact(DType type) { return type >= DType::f32; }

constexpr int size_of(DType type) {
  constexpr int sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 2, 8, 16};
  return sizes[static_cast<int>(type)];
}

constexpr DType signed_of_size(int bytes) {
  return bytes == 1 ? DType::i8 : bytes == 2 ? DType::i16 : bytes == 4 ? DType::i32 : DType::i64;
}

constexpr DType unsigned_of_size(int bytes) {
  return bytes == 1 ? DType::u8 : bytes == 2 ? DType::u16 : bytes == 4 ? DType::u32 : DType::u64;
}

/// The type of a complex number's parts, and any other type as it is.
constexpr DType part_of(DType type) {
  return type == DType::c64 ? DType::f32 : type == DType::c128 ? DType::f64 : type;
}

/// The narrowest floating type that NumPy takes to hold `type`, but never half for an integer.
constexpr DType to_floating(DType type) {
  if (is_inexact(type)) return type;
  return size_of(type) <= 2 ? DType::f32 : DType::f64;
}

constexpr DType to_complex(DType type) { return to_floating(part_of(type)) == DType::f64 ? DType::c128 : DType::c64; }

/// `numpy.promote_types`.
constexpr DType promote(DType a, DType b) {
  if (a > b) std::swap(a, b);
  if (a == DType::boolean || a == b) return b;
  if (is_complex(b)) return to_complex(a) == DType::c128 ? DType::c128 : b;
  if (b == DType::f16) return size_of(a) == 1 ? b : to_floating(a);
  if (is_float(b)) return to_floating(a) == DType::f64 ? DType::f64 : b;
  if (is_signed(a) == is_signed(b)) return b;
  if (size_of(a) > size_of(b)) return a;
  return b == DType::u64 ? DType::f64 : signed_of_size(2 * size_of(b));
}

/// The type of an array combined with a C++ scalar, which counts only if it is of a higher kind.
constexpr DType promote_weak(DType array, DType scalar) {
  if (is_inexact(scalar) && !is_inexact(array)) return scalar;
  if (is_complex(scalar)) return to_complex(array);
  return array == DType::boolean && scalar != DType::boolean ? DType::i64 : array;
}

/// The type of a sum or a product.
constexpr DType to_accumulator(DType type) {
  if (is_inexact(type)) return type;
  return is_unsigned(type) ? DType::u64 : DType::i64;
}

/// The type of a quotient or a mean.
constexpr DType to_quotient(DType type) { return is_inexact(type) ? type : DType::f64; }

template <class T>
concept Complex = std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

template <class T>
concept Real = (std::is_arithmetic_v<T> && sizeof(T) <= sizeof(std::int64_t)) || std::same_as<T, half>;

template <class T>
concept Number = Real<T> || Complex<T>;

template <Number T>
inline constexpr DType dtype_of = std::is_same_v<T, bool>       ? DType::boolean
                                  : std::is_same_v<T, half>     ? DType::f16
                                  : Complex<T>                  ? (sizeof(T) == 8 ? DType::c64 : DType::c128)
                                  : std::is_floating_point_v<T> ? (sizeof(T) == 4 ? DType::f32 : DType::f64)
                                  : std::is_signed_v<T>         ? signed_of_size(sizeof(T))
                                                                : unsigned_of_size(sizeof(T));

template <int n, class First, class... Rest>
struct Nth : Nth<n - 1, Rest...> {};
template <class First, class... Rest>
struct Nth<0, First, Rest...> {
  using Type = First;
};

template <DType type>
using TypeOf = typename Nth<static_cast<int>(type), bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                            std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, float, double, half,
                            std::complex<float>, std::complex<double>>::Type;

/// The result types that many functions share.
template <class T>
using Total = TypeOf<to_accumulator(dtype_of<T>)>;
template <class T>
using Average = TypeOf<to_quotient(dtype_of<T>)>;
template <class T>
using PartOf = TypeOf<part_of(dtype_of<T>)>;
template <class T>
using Spread = PartOf<Average<T>>;
template <class T>
using ComplexOf = TypeOf<to_complex(to_quotient(dtype_of<T>))>;
template <class T, class U>
using Promoted = TypeOf<promote(dtype_of<T>, dtype_of<U>)>;

}  // namespace sinter::detail
