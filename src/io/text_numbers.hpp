#pragma once

// Single numbers as text, in every locale.

#include <complex>
#include <optional>
#include <string>
#include <string_view>

#include "base/types.hpp"

namespace sinter::io {

/// A real number, or a complex one as Python writes it. A comma counts as a decimal point.
std::optional<std::complex<double>> parse_number(std::string_view text);

bool are_digits(std::string_view text);
/// As the mark in 1,234 could.
bool could_group_thousands(std::string_view number);

/// Adds the number's bytes as `type`. Returns false if it is no number, or if an integer or real type cannot hold it.
bool append_parsed(std::string& bytes, std::string_view text, DType type);

/// Adds the text of the element at `bytes`, with `digits` significant digits or, for 0, as many as it needs.
void append_formatted(std::string& text, const char* bytes, DType type, int digits);

}  // namespace sinter::io
