#pragma once

// Divides a table's text into rows and cells, with the quoting of RFC 4180.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sinter::io {

/// A place in the text. It stores no cell, so a row of any width takes no memory, and a copy can read ahead.
class RowReader {
 public:
  /// A space as the delimiter means any run of blanks.
  RowReader(std::string_view text, char delimiter, char comment_mark);

  void skip_lines(std::int64_t count);
  /// Moves to the next row, past blank lines and comments. False at the end of the text.
  bool next_row();
  /// The row's next cell, without its quotes and the blanks round it.
  std::optional<std::string_view> next_cell();

  char delimiter() const { return delimiter_; }
  /// Where the row starts, counting from 1.
  std::int64_t line() const { return row_line_; }
  /// The row's first line, with any comment.
  std::string_view text() const;
  bool follows_blank_line() const { return follows_blank_line_; }
  bool has_comment() const;
  /// Whether the row is nothing but delimiters and empty quotes, as spreadsheets write an empty one.
  bool is_empty() const;
  /// Of those that are still to be read.
  std::int64_t count_cells() const;

 private:
  enum class Mark : std::uint8_t { text, blank, delimiter, comment, line_end };

  Mark mark_at(const char* place) const;
  const char* after_blanks(const char* place) const;
  const char* end_of_cell(const char* place) const;
  std::optional<std::string_view> take_quoted();
  void finish_line();

  std::array<Mark, 256> marks_{};
  const char *at_, *end_, *row_ = nullptr;
  char delimiter_;
  std::int64_t line_ = 1, row_line_ = 0;
  bool in_row_ = false, follows_blank_line_ = false;
};

/// `NA`, `null`, a spreadsheet's `#N/A` and their like.
bool marks_missing_value(std::string_view cell);

}  // namespace sinter::io
