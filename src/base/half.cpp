#include "sinter/half.hpp"

#include <algorithm>
#include <cmath>

namespace sinter {
namespace {

constexpr int sign_bit = 0x8000;
constexpr int infinity_bits = 0x7c00;
constexpr int quiet_nan_bits = 0x7e00;

}  // namespace

half::operator float() const {
  const int exponent = bits_ >> 10 & 31;
  const auto fraction = static_cast<float>(bits_ & 1023);
  const float size = exponent == 0    ? std::ldexp(fraction, -24)
                     : exponent == 31 ? (fraction == 0 ? INFINITY : NAN)
                                      : std::ldexp(fraction + 1024, exponent - 25);
  return (bits_ & sign_bit) != 0 ? -size : size;
}

std::uint16_t half::rounded(double value) {
  const double size = std::abs(value);
  int bits = std::isnan(value) ? quiet_nan_bits : infinity_bits;
  if (size < 0x1p16) {
    // A fraction that rounds up to 2 carries into the exponent, and from the largest one to infinity.
    const int exponent = std::ilogb(std::max(size, 0x1p-14));
    bits = ((exponent + 14) << 10) + static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  }
  return static_cast<std::uint16_t>(std::signbit(value) ? bits | sign_bit : bits);
}

}  // namespace sinter
