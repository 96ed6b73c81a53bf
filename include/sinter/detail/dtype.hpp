#pragma once

// Element types as values. NumPy's promotion is then ordinary constexpr code, shared by the headers and the library.

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace sinter::detail {

enum class DType : std::uint8_t { boolean, i8, i16, i32, i64, u8, u16, u32, u64, f32, f64 };

constexpr bool is_signed(DType type) { return type >= DType::i8 && type <= DType::i64; }
constexpr bool is_unsigned(DType type) { return type >= DType::u8 && type <= DType::u64; }
constexpr bool is_integer(DType type) { return is_signed(type) || is_unsigned(type); }
constexpr bool is_float(DType type) { return type == DType::f32 || type == DType::f64; }

constexpr int size_of(DType type) {
  switch (type) {
    case DType::boolean:
    case DType::i8:
    case DType::u8: return 1;
    case DType::i16:
    case DType::u16: return 2;
    case DType::i32:
    case DType::u32:
    case DType::f32: return 4;
    default: return 8;
  }
}

constexpr DType signed_of_size(int bytes) {
  return bytes == 1 ? DType::i8 : bytes == 2 ? DType::i16 : bytes == 4 ? DType::i32 : DType::i64;
}

constexpr DType unsigned_of_size(int bytes) {
  return bytes == 1 ? DType::u8 : bytes == 2 ? DType::u16 : bytes == 4 ? DType::u32 : DType::u64;
}

/// The narrowest floating type that NumPy takes to hold `type`.
constexpr DType to_floating(DType type) {
  if (is_float(type)) return type;
  return size_of(type) <= 2 ? DType::f32 : DType::f64;
}

/// `numpy.promote_types`.
constexpr DType promote(DType a, DType b) {
  if (a > b) std::swap(a, b);
  if (a == DType::boolean) return b;
  if (is_float(b)) return to_floating(a) == DType::f64 ? DType::f64 : b;
  if (is_signed(a) == is_signed(b)) return b;
  if (size_of(a) > size_of(b)) return a;
  return b == DType::u64 ? DType::f64 : signed_of_size(2 * size_of(b));
}

/// The type of an array combined with a C++ scalar, which counts only if it is of a higher kind.
constexpr DType promote_weak(DType array, DType scalar) {
  if (is_float(scalar)) return is_float(array) ? array : scalar;
  return array == DType::boolean && scalar != DType::boolean ? DType::i64 : array;
}

/// The type of a sum or a product.
constexpr DType to_accumulator(DType type) {
  if (is_float(type)) return type;
  return is_unsigned(type) ? DType::u64 : DType::i64;
}

/// The type of a quotient or a mean.
constexpr DType to_quotient(DType type) { return is_float(type) ? type : DType::f64; }

template <class T>
concept Number = std::is_arithmetic_v<T> && sizeof(T) <= sizeof(std::int64_t);

template <Number T>
inline constexpr DType dtype_of = std::is_same_v<T, bool>       ? DType::boolean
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
                            std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, float, double>::Type;

}  // namespace sinter::detail
