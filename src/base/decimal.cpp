#include "base/decimal.hpp"

#include <fast_float/fast_float.h>

#include <array>
#include <charconv>
#include <cmath>

namespace sinter {

std::optional<double> take_real(std::string_view& text, char decimal_mark) {
  const char* const start = text.data() + (text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
  double value = 0;
  const auto [end, error] = fast_float::from_chars_advanced(start, text.data() + text.size(), value, options);
  if (error == std::errc::invalid_argument) return std::nullopt;
  text.remove_prefix(static_cast<size_t>(end - text.data()));
  return value;
}

double shortest_decimal(DType type, double value) {
  if (type == DType::f64 || !std::isfinite(value)) return value;
  const auto rounded = [](auto number, auto... digits) {
    std::array<char, 32> buffer{};
    char* const first = buffer.data();
    std::string_view text(
        first, std::to_chars(first, first + buffer.size(), number, std::chars_format::scientific, digits...).ptr);
    return *take_real(text);
  };
  if (type == DType::f32) return rounded(static_cast<float>(value));
  for (int digits = 0;; ++digits) {
    if (const double near = rounded(value, digits); bits_of_real(type, near) == bits_of_real(type, value)) return near;
  }
}

}  // namespace sinter
