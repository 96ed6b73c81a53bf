#pragma once

// Tables of numbers as text.

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "sinter/npy.hpp"

namespace sinter {

/// What stands for a missing value: a number, such as `NAN`; or NaN for `true`.
struct Missing {
  Missing(bool allowed = false) {
    if (allowed) value = std::numeric_limits<double>::quiet_NaN();
  }
  template <detail::Real T>
  Missing(T number) : value(static_cast<double>(number)) {}

  explicit operator bool() const { return value.has_value(); }

  std::optional<double> value;
};

/// What `loadtxt` would otherwise work out from the file.
struct TextLayout {
  /// Between values; a space means any run of blanks.
  char delimiter = 0;
  /// `.` or `,`.
  char decimal = 0;
  /// Starts a comment, which runs to the end of its line. 0 for none.
  char comments = '#';
  std::int64_t skiprows = 0;
  /// The columns to read, which may count from the end. The others need not be numbers.
  std::vector<std::int64_t> usecols{};
  /// A single row or column loses that axis, unless this many must stay.
  int ndmin = 0;
  /// For empty cells, and marks such as `NA`, `null` and `#N/A`. Without it they are errors.
  Missing missing{};
};

struct TextStyle {
  std::string delimiter = " ";
  /// Written first, as a comment.
  std::string header{};
  /// Significant digits; or 0, for the fewest that read back as the same value.
  int digits = 0;
};

namespace detail {
Handle loadtxt(DType type, const Path& path, const TextLayout& layout);
void savetxt(const Path& path, DType type, const Handle& array, const TextStyle& style);
}  // namespace detail

/// Finds the delimiter and the decimal mark, and passes over titles, headers, comments and empty rows. It never drops
/// a row that may be data: what could be read in two ways is a FileError that names the line.
template <class T>
Array<T> loadtxt(const detail::Path& path, const TextLayout& layout = {}) {
  return detail::wrap<T>(detail::loadtxt(detail::dtype_of<T>, path, layout));
}

/// Writes a matrix, or a vector as a column: whole or not at all.
template <class T>
void savetxt(const detail::Path& path, const Array<T>& array, const TextStyle& style = {}) {
  detail::savetxt(path, detail::dtype_of<T>, detail::Access::peek(array), style);
}

}  // namespace sinter
