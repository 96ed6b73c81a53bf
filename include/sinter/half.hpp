#pragma once

#include <cstdint>
#include <type_traits>

namespace sinter {

/// IEEE 754's binary16, NumPy's `float16`. Arithmetic on it runs in `float`, and an array rounds each result.
class half {
 public:
  half() = default;

  /// Rounds to the nearest, and ties to even.
  template <class T>
  requires std::is_arithmetic_v<T> half(T value) : bits_(rounded(static_cast<double>(value))) {}

  operator float() const;

  static constexpr half from_bits(std::uint16_t bits) {
    half value;
    value.bits_ = bits;
    return value;
  }
  constexpr std::uint16_t bits() const { return bits_; }

 private:
  static std::uint16_t rounded(double value);

  std::uint16_t bits_ = 0;
};

}  // namespace sinter
