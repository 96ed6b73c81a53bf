#pragma once

// Finds where a table's data starts. What is not beyond doubt a heading is data, and so is read or is an error.

#include <optional>

#include "io/text_rows.hpp"

namespace sinter::io {

/// The last of the titles, headers and units that lie between `top` and the first row of numbers.
std::optional<RowReader> last_heading(RowReader top, const RowReader& numbers);

}  // namespace sinter::io
