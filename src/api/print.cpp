// Prints as NumPy's `print` does, with its default options.

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <ostream>

#include "api/record.hpp"
#include "base/decimal.hpp"
#include "base/host_memory.hpp"

namespace sinter::detail {
namespace {

constexpr int64_t summary_threshold = 1000;
constexpr int64_t edge_items = 3;
constexpr size_t line_width = 75;
constexpr int max_digits = 8;
/// A larger array is cut down on the device, so that printing it does not compute all of it.
constexpr int64_t max_downloaded = 1 << 20;

using Words = std::vector<std::string>;

std::string padded_left(const std::string& text, size_t width) {
  return std::string(width - std::min(width, text.size()), ' ') + text;
}

/// The digits before the point, those after it, and the exponent.
struct Digits {
  std::string whole, fraction, exponent;
};

/// The fewest digits that identify the value in its type, or `precision` after the point if that is given.
Digits digits_of(double value, DType type, std::chars_format format, std::optional<int> precision = std::nullopt) {
  std::array<char, 400> buffer{};
  char* const end = buffer.data() + buffer.size();
  // Whole numbers are written out in full.
  const double shortest =
      format == std::chars_format::fixed && value == std::trunc(value) ? value : shortest_decimal(type, value);
  char* const last = (precision ? std::to_chars(buffer.data(), end, value, format, *precision)
                                : std::to_chars(buffer.data(), end, shortest, format))
                         .ptr;
  const std::string text(buffer.data(), last);
  const size_t e = std::min(text.find('e'), text.size());
  const size_t point = std::min(text.find('.'), e);
  return {text.substr(0, point), point < e ? text.substr(point + 1, e - point - 1) : "", text.substr(e)};
}

std::string special(double value) { return std::isnan(value) ? "nan" : value < 0 ? "-inf" : "inf"; }
std::string with_sign(const std::string& text) { return text.starts_with('-') ? text : "+" + text; }

double in_type(double value, DType type) { return real_of_bits(type, bits_of_real(type, value)); }
double scientific_from(DType type, double for_double) {
  return type == DType::f16 ? 1e3 : type == DType::f32 ? 1e6 : for_double;
}

std::string format_alone(double value, DType type, const char* no_fraction = ".0") {
  if (!std::isfinite(value)) return special(value);
  const double size = std::abs(value);
  const bool scientific = size != 0 && (size < 1e-4 || size >= scientific_from(type, 1e16));
  const Digits digits = digits_of(value, type, scientific ? std::chars_format::scientific : std::chars_format::fixed);
  return digits.whole + (digits.fraction.empty() ? (scientific ? "" : no_fraction) : "." + digits.fraction) +
         digits.exponent;
}

bool needs_exponents(const std::vector<double>& values, DType type) {
  double least = INFINITY;
  double most = 0;
  for (const double value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    least = std::min(least, std::abs(value));
    most = std::max(most, std::abs(value));
  }
  return most > 0 &&
         (most >= scientific_from(type, 1e8) || least < in_type(1e-4, type) || in_type(most / least, type) > 1000);
}

Words format_reals(const std::vector<double>& values, DType type, bool shows_plus = false) {
  const auto signed_if_asked = [&](const std::string& text) { return shows_plus ? with_sign(text) : text; };
  const bool scientific = needs_exponents(values, type);
  const std::chars_format format = scientific ? std::chars_format::scientific : std::chars_format::fixed;
  std::vector<Digits> all;
  size_t whole = 0;
  size_t fraction = 0;
  size_t exponent = 0;
  for (const double value : values) {
    Digits& digits = all.emplace_back(std::isfinite(value) ? digits_of(value, type, format) : Digits());
    if (digits.fraction.size() > max_digits) {
      digits = digits_of(value, type, format, max_digits);
      digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
    }
    if (std::isfinite(value)) whole = std::max(whole, signed_if_asked(digits.whole).size());
    fraction = std::max(fraction, digits.fraction.size());
    exponent = std::max(exponent, digits.exponent.size());
  }
  size_t width = whole + 1 + fraction + exponent;
  for (const double value : values)
    width = std::max(width, std::isfinite(value) ? 0 : signed_if_asked(special(value)).size());

  Words words;
  for (const double value : values) {
    Digits digits = all[words.size()];
    if (scientific && std::isfinite(value)) {
      if (digits.fraction.size() < fraction) digits = digits_of(value, type, format, static_cast<int>(fraction));
      digits.exponent.insert(2, exponent - std::min(exponent, digits.exponent.size()), '0');
    }
    digits.fraction.resize(fraction, ' ');
    words.push_back(padded_left(
        signed_if_asked(std::isfinite(value) ? digits.whole + "." + digits.fraction + digits.exponent : special(value)),
        width));
  }
  return words;
}

/// The parts come in turn.
Words format_complex(const std::vector<double>& values, DType part, bool alone) {
  if (alone) {
    const std::string imag = format_alone(values[1], part, "") + "j";
    return {values[0] == 0 && !std::signbit(values[0])
                ? imag
                : "(" + format_alone(values[0], part, "") + with_sign(imag) + ")"};
  }
  std::array<std::vector<double>, 2> parts;
  for (size_t i = 0; i < values.size(); ++i) parts[i % 2].push_back(values[i]);
  Words words = format_reals(parts[0], part);
  Words imags = format_reals(parts[1], part, true);
  for (size_t i = 0; i < words.size(); ++i) words[i] += imags[i].insert(imags[i].find_last_not_of(' ') + 1, "j");
  return words;
}

Words format_elements(const std::vector<Bits>& elements, DType type, bool alone) {
  if (is_inexact(type)) {
    std::vector<double> reals;
    for (const Bits bits : elements) reals.push_back(real_of_bits(type, bits));
    if (is_complex(type)) return format_complex(reals, part_of(type), alone);
    return alone ? Words{format_alone(reals[0], type)} : format_reals(reals, type);
  }
  Words words;
  size_t width = type == DType::boolean && !alone ? 5 : 0;
  for (const Bits bits : elements) {
    words.push_back(type == DType::boolean ? (bits != 0 ? "True" : "False")
                    : is_signed(type)      ? std::to_string(signed_value(type, bits))
                                           : std::to_string(bits));
    width = std::max(width, words.back().size());
  }
  for (std::string& word : words) word = padded_left(word, width);
  return words;
}

class Printer {
 public:
  explicit Printer(Handle array) : whole_(array->op.shape), summarised_(array->op.size() > summary_threshold) {
    const DType type = array->op.type;
    for (size_t axis = 0; axis < whole_.size() && array->op.size() > max_downloaded; ++axis) {
      if (is_cut(axis)) array = ends_of(array, axis);
    }
    fetched_ = array->op.shape;
    data_.resize(static_cast<size_t>(array->op.bytes()));
    download(array, data_.data(), static_cast<size_t>(array->op.size()), "print");
    std::vector<Bits> shown;
    collect(0, 0, type, shown);
    words_ = format_elements(shown, type, whole_.empty());
  }

  std::string text(size_t axis = 0) {
    if (axis == whole_.size()) return words_[next_++];
    const size_t axes_left = whole_.size() - axis;
    const std::string indent(axis + 1, ' ');
    const int64_t count = is_cut(axis) ? 2 * edge_items + 1 : whole_[axis];
    std::string result = "[";
    size_t column = indent.size();
    for (int64_t i = 0; i < count; ++i) {
      const std::string item = is_cut(axis) && i == edge_items ? "..." : text(axis + 1);
      if (i > 0 && (axes_left > 1 || column + 1 + item.size() > line_width - whole_.size())) {
        result.erase(result.find_last_not_of(' ') + 1);
        result += std::string(std::max<size_t>(axes_left - 1, 1), '\n') + indent;
        column = indent.size();
      } else if (i > 0) {
        result += ' ';
        ++column;
      }
      result += item;
      column += item.size();
    }
    return result + "]";
  }

 private:
  bool is_cut(size_t axis) const { return summarised_ && whole_[axis] > 2 * edge_items; }

  static Handle ends_of(const Handle& array, size_t axis) {
    Shape shape = array->op.shape;
    std::vector<AxisRule> rules = identity_rules(shape);
    const int64_t extent = std::exchange(shape[axis], edge_items);
    std::array<Handle, 2> ends{view(array, shape, rules)};
    rules[axis].start = extent - edge_items;
    ends[1] = view(array, shape, rules);
    return concat(ends, axis);
  }

  void collect(size_t axis, int64_t position, DType type, std::vector<Bits>& shown) const {
    if (axis == whole_.size()) {
      const int width = size_of(part_of(type));
      for (int start = 0; start < size_of(type); start += width)
        std::memcpy(&shown.emplace_back(), data_.data() + position * size_of(type) + start, static_cast<size_t>(width));
      return;
    }
    for (int64_t i = 0; i < fetched_[axis]; ++i) {
      if (is_cut(axis) && i == edge_items) i = fetched_[axis] - edge_items;
      collect(axis + 1, position * fetched_[axis] + i, type, shown);
    }
  }

  Shape whole_, fetched_;
  bool summarised_;
  std::vector<char> data_;
  Words words_;
  size_t next_ = 0;
};

}  // namespace

void print(std::ostream& out, const Handle& array) {
  out << with_host_memory("an array's text", [&] { return size_of(array) == 0 ? "[]" : Printer(array).text(); });
}

}  // namespace sinter::detail
