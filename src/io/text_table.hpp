#pragma once

// Finds the table in a text file, as people and spreadsheets save it.

#include <string>
#include <string_view>
#include <vector>

#include "base/types.hpp"
#include "sinter/text.hpp"

namespace sinter::io {

struct Table {
  int64_t rows = 0, columns = 0;
  std::string elements;
};

/// Throws FileError, with `name`, the line and the cause.
Table parse_table(std::string text, DType type, const TextLayout& layout, std::string_view name);

}  // namespace sinter::io
