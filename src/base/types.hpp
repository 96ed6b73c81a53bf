#pragma once

// Element types and shapes, as the layers below the public headers use them.

#include <cstdint>
#include <string_view>

#include "base/namespaces.hpp"
#include "sinter/detail/operation.hpp"
#include "sinter/shape.hpp"

namespace sinter {

using detail::DType;
using detail::is_complex;
using detail::is_float;
using detail::is_inexact;
using detail::is_integer;
using detail::is_signed;
using detail::is_unsigned;
using detail::Opcode;
using detail::size_of;
using std::int64_t;
using std::size_t;
using std::uint64_t;

/// NumPy's name: `float32`.
std::string_view name_of(DType type);

/// The value of a scalar: the bytes of its type, in the low end. Of a complex number, those of its real part.
using Bits = uint64_t;

Bits bits_of_real(DType type, double value);
double real_of_bits(DType type, Bits bits);
int64_t signed_value(DType type, Bits bits);
/// Drops the bits that an integer type does not have.
Bits truncate(DType type, uint64_t value);
/// For floats, the infinities.
Bits lowest_value(DType type);
Bits highest_value(DType type);

/// More than any device holds, and small enough that sums of indices cannot overflow.
inline constexpr int64_t max_elements = int64_t{1} << 56;

inline int64_t element_count(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t extent : shape) count *= extent;
  return count;
}

/// Some neighbouring coordinates of the first axis.
struct Rows {
  int64_t first, end;

  int64_t count() const { return end - first; }
  friend bool operator==(const Rows&, const Rows&) = default;
};

/// A single value counts as one row.
inline Rows all_rows(const Shape& shape) { return {0, shape.empty() ? 1 : shape[0]}; }

/// The shape without its axes of extent 1.
Shape squeezed(const Shape& shape);

/// The extents from axis `first` up to `end`, or to the last.
Shape axes_between(const Shape& shape, size_t first, size_t end = max_rank);
/// The axes of one shape, and then those of the other.
Shape operator+(Shape outer, const Shape& inner);

constexpr int64_t floor_div(int64_t a, int64_t b) { return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }
constexpr int64_t floor_mod(int64_t a, int64_t b) { return a - floor_div(a, b) * b; }
constexpr int64_t ceil_div(int64_t a, int64_t b) { return -floor_div(-a, b); }
constexpr int64_t round_up(int64_t a, int64_t multiple) { return ceil_div(a, multiple) * multiple; }

}  // namespace sinter
