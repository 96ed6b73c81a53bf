#include "api/scalars.hpp"

#include <fmt/core.h>

#include <cmath>

#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

std::string spelled(const Scalar& scalar) {
  if (scalar.is_real) return fmt::format("{}", scalar.real);
  return scalar.negative ? std::to_string(static_cast<int64_t>(scalar.bits)) : std::to_string(scalar.bits);
}

/// For a whole number that 64 bits hold.
Scalar as_integer(double whole) {
  return whole < 0 ? Scalar(static_cast<int64_t>(whole)) : Scalar(static_cast<uint64_t>(whole));
}

}  // namespace

int side_of_range(const Scalar& integer, DType type) {
  if (!integer.negative) return integer.bits > highest_value(type) ? 1 : 0;
  return is_signed(type) && ~integer.bits <= highest_value(type) ? 0 : -1;
}

double to_real(const Scalar& scalar) {
  if (scalar.is_real) return scalar.real;
  return scalar.negative ? static_cast<double>(static_cast<int64_t>(scalar.bits)) : static_cast<double>(scalar.bits);
}

Nearest nearest(const Scalar& scalar, DType type) {
  const auto sign = [](auto a, auto b) { return a < b ? -1 : b < a ? 1 : 0; };
  const double value = to_real(scalar);
  if (is_inexact(type)) {
    const Bits bits = bits_of_real(type, value);
    const double rounded = real_of_bits(type, bits);
    if (scalar.is_real || rounded != value) return {bits, sign(rounded, value)};
    // A large integer may have been rounded already.
    if (scalar.negative) return {bits, sign(static_cast<int64_t>(rounded), static_cast<int64_t>(scalar.bits))};
    return {bits, rounded == 0x1p64 ? 1 : sign(static_cast<uint64_t>(rounded), scalar.bits)};
  }
  // NaN comes last in a sorted array.
  if (scalar.is_real && !(value >= -0x1p63 && value < 0x1p64))
    return value < 0 ? Nearest{lowest_value(type), 1} : Nearest{highest_value(type), -1};
  const Scalar whole = !scalar.is_real ? scalar : as_integer(std::floor(value));
  if (const int side = side_of_range(whole, type); side != 0)
    return {side < 0 ? lowest_value(type) : highest_value(type), -side};
  return {truncate(type, whole.bits), scalar.is_real && value != std::floor(value) ? -1 : 0};
}

Bits to_bits(const Scalar& scalar, DType type, std::string_view caller) {
  if (scalar.imaginary != 0 && !is_complex(type))
    throw Error(fmt::format("{}: a complex number does not fit {}", caller, name_of(type)));
  if (is_inexact(type)) return bits_of_real(type, to_real(scalar));
  if (type == DType::boolean) return to_real(scalar) != 0 ? 1 : 0;
  const double whole = std::trunc(scalar.real);
  if (whole >= -0x1p63 && whole < 0x1p64) {
    const Scalar integer = !scalar.is_real ? scalar : as_integer(whole);
    if (side_of_range(integer, type) == 0) return truncate(type, integer.bits);
  }
  throw OverflowError(fmt::format("{}: {} does not fit {}", caller, spelled(scalar), name_of(type)));
}

}  // namespace sinter::detail
