#include "io/text_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "base/decimal.hpp"

namespace sinter::io {
namespace {

/// A double would round the largest integers, so plain digits are read as they are.
std::optional<Bits> parse_integer(std::string_view text, DType type) {
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative || text.starts_with('+') ? 1 : 0);
  uint64_t size = 0;
  if (const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), size);
      error != std::errc() || end != digits.data() + digits.size()) {
    const std::optional<std::complex<double>> number = parse_number(text);
    if (!number || number->imag() != 0 || !(std::abs(*number) <= 0x1p53) ||
        number->real() != std::trunc(number->real()))
      return std::nullopt;
    size = static_cast<uint64_t>(std::abs(*number));
  }
  if (type == DType::boolean) return size != 0 ? 1 : 0;
  const uint64_t limit = !negative ? highest_value(type) : is_signed(type) ? highest_value(type) + 1 : 0;
  return size <= limit ? std::optional(negative ? ~size + 1 : size) : std::nullopt;
}

void append_bits(std::string& bytes, Bits bits, DType type) {
  bytes.append(reinterpret_cast<const char*>(&bits), static_cast<size_t>(size_of(type)));
}

}  // namespace

std::optional<std::complex<double>> parse_number(std::string_view text) {
  if (std::string_view rest = text; const std::optional<double> real = take_real(rest)) {
    if (rest.empty()) return real;
  }
  const char mark = text.find(',') != std::string_view::npos ? ',' : '.';
  if (text.starts_with('(') && text.ends_with("j)")) text = text.substr(1, text.size() - 2);
  const std::optional<double> first = take_real(text, mark);
  if (!first || text.empty()) return first;
  if (text == "j") return std::complex(0.0, *first);
  if (!text.starts_with('+') && !text.starts_with('-')) return std::nullopt;
  const std::optional<double> second = take_real(text, mark);
  return second && text == "j" ? std::optional(std::complex(*first, *second)) : std::nullopt;
}

bool are_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool could_group_thousands(std::string_view number) {
  if (number.starts_with('+') || number.starts_with('-')) number.remove_prefix(1);
  const size_t mark = number.find_first_of(".,");
  return mark <= 3 && are_digits(number.substr(0, mark)) && number[0] != '0' && number.size() == mark + 4 &&
         are_digits(number.substr(mark + 1));
}

bool append_parsed(std::string& bytes, std::string_view text, DType type) {
  if (!is_inexact(type)) {
    const std::optional<Bits> bits = parse_integer(text, type);
    if (bits) append_bits(bytes, *bits, type);
    return bits.has_value();
  }
  const std::optional<std::complex<double>> number = parse_number(text);
  if (!number || (number->imag() != 0 && !is_complex(type))) return false;
  const DType part = detail::part_of(type);
  append_bits(bytes, bits_of_real(part, number->real()), part);
  if (is_complex(type)) append_bits(bytes, bits_of_real(part, number->imag()), part);
  return true;
}

void append_formatted(std::string& text, const char* bytes, DType type, int digits) {
  if (is_complex(type)) {
    std::string imag;
    append_formatted(imag, bytes + size_of(type) / 2, detail::part_of(type), digits);
    append_formatted(text += '(', bytes, detail::part_of(type), digits);
    text += (imag.starts_with('-') ? "" : "+") + imag + "j)";
    return;
  }
  Bits bits = 0;
  std::memcpy(&bits, bytes, static_cast<size_t>(size_of(type)));
  const auto out = std::back_inserter(text);
  if (!is_inexact(type)) {
    is_signed(type) ? fmt::format_to(out, "{}", signed_value(type, bits)) : fmt::format_to(out, "{}", bits);
  } else if (const double value = real_of_bits(type, bits); digits > 0) {
    fmt::format_to(out, "{:.{}g}", value, digits);
  } else {
    fmt::format_to(out, "{}", shortest_decimal(type, value));
  }
}

}  // namespace sinter::io
