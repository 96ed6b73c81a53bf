#pragma once

// Fits C++ numbers to element types.

#include <string_view>

#include "base/types.hpp"
#include "sinter/detail/untyped.hpp"

namespace sinter::detail {

/// -1, 0 or 1: whether an integer lies below, within or above the range of an integer type.
int side_of_range(const Scalar& integer, DType type);
double to_real(const Scalar& scalar);
/// The value of a real type that is nearest to a number's real part, and -1, 0 or 1 as that lies below, at or above it.
struct Nearest {
  Bits bits;
  int side;
};
Nearest nearest(const Scalar& scalar, DType type);
/// Throws if the value does not fit an integer type. Fractions are cut off.
Bits to_bits(const Scalar& scalar, DType type, std::string_view caller);

}  // namespace sinter::detail
