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

}  // namespace

int side_of_range(const Scalar& integer, DType type) {
  if (!integer.negative) return integer.bits > highest_value(type) ? 1 : 0;
  return is_signed(type) && ~integer.bits <= highest_value(type) ? 0 : -1;
}

double to_real(const Scalar& scalar) {
  if (scalar.is_real) return scalar.real;
  return scalar.negative ? static_cast<double>(static_cast<int64_t>(scalar.bits)) : static_cast<double>(scalar.bits);
}

Bits to_bits(const Scalar& scalar, DType type, std::string_view caller) {
  if (scalar.imaginary != 0 && !is_complex(type))
    throw Error(fmt::format("{}: a complex number does not fit {}", caller, name_of(type)));
  if (is_inexact(type)) return bits_of_real(type, to_real(scalar));
  if (type == DType::boolean) return to_real(scalar) != 0 ? 1 : 0;
  const double whole = std::trunc(scalar.real);
  if (whole >= -0x1p63 && whole < 0x1p64) {
    const Scalar integer = !scalar.is_real ? scalar
                           : whole < 0     ? Scalar(static_cast<int64_t>(whole))
                                           : Scalar(static_cast<uint64_t>(whole));
    if (side_of_range(integer, type) == 0) return truncate(type, integer.bits);
  }
  throw Error(fmt::format("{}: {} does not fit {}", caller, spelled(scalar), name_of(type)));
}

}  // namespace sinter::detail
