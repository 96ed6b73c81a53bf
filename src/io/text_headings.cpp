#include "io/text_headings.hpp"

#include <algorithm>
#include <vector>

#include "io/text_numbers.hpp"

namespace sinter::io {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// As `12 px`, `<5` and `$3` do.
bool starts_with_number(std::string_view cell) {
  const size_t first = cell.find_first_not_of("+-.<>~=( $\u00a3\u20ac");
  return first != std::string_view::npos && is_digit(cell[first]);
}

/// A number, a mistyped one, a date, or the mark of a missing one.
bool is_value(std::string_view cell) {
  const bool is_mostly_digits = 2 * std::count_if(cell.begin(), cell.end(), is_digit) >= std::ssize(cell);
  return parse_number(cell) || marks_missing_value(cell) || (starts_with_number(cell) && is_mostly_digits);
}

/// What a row holds, beside one of numbers. A name is a word above a number.
struct Contents {
  Contents(RowReader row, const std::vector<bool>& has_number) {
    std::string_view name;
    for (; const std::optional<std::string_view> cell = row.next_cell(); ++cells) {
      const bool is_above_number = cells < has_number.size() && has_number[cells];
      // The column of an index has no name.
      if (cell->empty() && is_above_number && cells > 0) is_full = false;
      if (cell->empty()) continue;
      ++filled;
      is_rule = is_rule && cell->size() > 1 && cell->find_first_not_of("-=+:_ ") == std::string_view::npos;
      if (is_value(*cell)) {
        ++values;
      } else if (is_above_number && !starts_with_number(*cell)) {
        starts_with_name = starts_with_name || filled == 1;
        tells_columns_apart =
            tells_columns_apart || (has_name && *cell != name) || cell->starts_with('[') || cell->starts_with('(');
        has_name = true;
        name = *cell;
      }
    }
    is_full = is_full && cells >= has_number.size();
  }

  size_t cells = 0, filled = 0, values = 0;
  bool is_full = true, is_rule = true;
  bool has_name = false, starts_with_name = false;
  /// It has different names, or a unit in brackets. A measurement that failed leaves neither.
  bool tells_columns_apart = false;
};

bool is_title(const Contents& row, bool has_comment, size_t width) {
  if (row.values > 0) return row.starts_with_name && row.cells != width && 2 * row.values <= row.filled;
  return row.has_name || (row.cells == 1 && width > 1 && !has_comment);
}

}  // namespace

std::optional<RowReader> last_heading(RowReader top, const RowReader& numbers) {
  std::vector<bool> has_number;
  for (RowReader row = numbers; const std::optional<std::string_view> cell = row.next_cell();)
    has_number.push_back(parse_number(*cell) || marks_missing_value(*cell));
  const size_t width = has_number.size();

  std::optional<RowReader> last;
  bool has_header = false;
  bool header_fits = false;
  bool is_unbroken = true;  // all rows so far are headings
  for (RowReader& row = top; row.next_row() && row.line() < numbers.line();) {
    // A gap shows that the words above it were a title, unless they had just the table's columns.
    if ((row.follows_blank_line() || row.is_empty()) && !header_fits && is_unbroken) has_header = false;
    if (row.is_empty()) {
      if (last && is_unbroken && !has_header && width > 1) last = row;
      continue;
    }
    const Contents contents(row, has_number);
    const bool is_like_table = contents.is_full && contents.cells == width;
    if ((contents.values > 0 && is_like_table) || (header_fits && !is_unbroken)) break;

    const bool is_header = contents.values == 0 && !contents.is_rule &&
                           (contents.tells_columns_apart || (!has_header && contents.is_full && contents.has_name));
    if (is_header) {
      has_header = is_unbroken = true;  // whatever stands above a header is no data
      header_fits = is_like_table && width > 1;
    } else if (!contents.is_rule && (has_header || !is_title(contents, row.has_comment(), width))) {
      is_unbroken = false;
    }
    if (is_unbroken) last = row;
  }
  return last;
}

}  // namespace sinter::io
