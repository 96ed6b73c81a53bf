#include "io/text_rows.hpp"

#include <algorithm>
#include <utility>

#include "base/containers.hpp"

namespace sinter::io {
namespace {

constexpr std::string_view blanks = " \t\f\v\x1a";

/// A spreadsheet writes these in place of a number, and they start no comment.
constexpr std::string_view error_values[] = {"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"};

bool starts_with_error_value(std::string_view text) {
  return any_of(error_values, [&](std::string_view error) { return text.starts_with(error); });
}

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

std::int64_t count_line_ends(std::string_view text) {
  std::int64_t count = 0;
  for (size_t i = 0; i < text.size(); ++i) count += is_line_end(text[i]) && text.substr(i, 2) != "\r\n" ? 1 : 0;
  return count;
}

}  // namespace

RowReader::RowReader(std::string_view text, char delimiter, char comment_mark)
    : at_(text.data()), end_(text.data() + text.size()), delimiter_(delimiter) {
  const auto mark = [&](char c) -> Mark& { return marks_[static_cast<unsigned char>(c)]; };
  for (const char blank : blanks) mark(blank) = Mark::blank;
  if (delimiter != ' ') mark(delimiter) = Mark::delimiter;
  if (comment_mark != 0) mark(comment_mark) = Mark::comment;
  mark('\n') = mark('\r') = Mark::line_end;
}

RowReader::Mark RowReader::mark_at(const char* place) const {
  if (place == end_) return Mark::line_end;
  const Mark mark = marks_[static_cast<unsigned char>(*place)];
  return mark == Mark::comment && starts_with_error_value({place, end_}) ? Mark::text : mark;
}

const char* RowReader::after_blanks(const char* place) const {
  while (mark_at(place) == Mark::blank) ++place;
  return place;
}

const char* RowReader::end_of_cell(const char* place) const {
  const Mark last_within = delimiter_ == ' ' ? Mark::text : Mark::blank;
  while (mark_at(place) <= last_within) ++place;
  return place;
}

void RowReader::finish_line() {
  at_ = std::find_if(at_, end_, is_line_end);
  if (at_ != end_) at_ += std::string_view(at_, end_).starts_with("\r\n") ? 2 : 1;
  ++line_;
  in_row_ = false;
}

void RowReader::skip_lines(std::int64_t count) {
  for (; count > 0 && at_ != end_; --count) finish_line();
}

bool RowReader::next_row() {
  while (next_cell()) {
  }
  for (follows_blank_line_ = false; at_ != end_; finish_line()) {
    const Mark first = mark_at(after_blanks(at_));
    if (first < Mark::comment) break;
    follows_blank_line_ = follows_blank_line_ || first == Mark::line_end;
  }
  row_ = at_;
  row_line_ = line_;
  return in_row_ = at_ != end_;
}

// A quote that is not closed where a cell ends is plain text, so a stray one never swallows the rows below it.
std::optional<std::string_view> RowReader::take_quoted() {
  const char* close = std::find(at_ + 1, end_, '"');
  while (end_ - close >= 2 && close[1] == '"') close = std::find(close + 2, end_, '"');
  if (close == end_) return std::nullopt;
  std::string_view inside(at_ + 1, close);
  const std::int64_t line_ends = count_line_ends(inside);
  const char* const end = end_of_cell(close + 1);
  const bool is_enclosed = after_blanks(close + 1) >= end;
  if (!is_enclosed && line_ends > 0) return std::nullopt;
  line_ += line_ends;
  const char* const start = std::exchange(at_, end);
  if (!is_enclosed) return std::string_view(start, end);
  inside.remove_prefix(std::min(inside.find_first_not_of(blanks), inside.size()));
  return inside.substr(0, inside.find_last_not_of(blanks) + 1);
}

std::optional<std::string_view> RowReader::next_cell() {
  if (!in_row_) return std::nullopt;
  at_ = after_blanks(at_);
  std::optional<std::string_view> cell = at_ != end_ && *at_ == '"' ? take_quoted() : std::nullopt;
  if (!cell) {
    const char* const start = std::exchange(at_, end_of_cell(at_));
    const char* end = at_;
    while (end != start && mark_at(end - 1) == Mark::blank) --end;
    cell.emplace(start, end);
  }
  at_ = after_blanks(at_);
  if (const Mark next = mark_at(at_); next >= Mark::comment) {
    finish_line();
  } else if (next == Mark::delimiter) {
    ++at_;
  }
  return cell;
}

std::string_view RowReader::text() const { return {row_, std::find_if(row_, end_, is_line_end)}; }

bool RowReader::has_comment() const {
  return any_of(text(), [&](const char& c) { return mark_at(&c) == Mark::comment; });
}

bool RowReader::is_empty() const {
  for (const char* place = row_;; ++place) {
    const Mark mark = mark_at(place);
    if (mark >= Mark::comment) return true;
    if (std::string_view(place, end_).starts_with("\"\"")) {
      ++place;
    } else if (mark == Mark::text && *place != ',' && *place != ';' && *place != '|') {
      return false;
    }
  }
}

std::int64_t RowReader::count_cells() const {
  std::int64_t count = 0;
  for (RowReader ahead = *this; ahead.next_cell();) ++count;
  return count;
}

bool marks_missing_value(std::string_view cell) {
  static constexpr std::string_view marks[] = {"NA",   "na",   "N/A", "n/a", "n.a.", "<NA>", "null",
                                               "NULL", "None", "\\N", "-",   "?",    "."};
  return contains(marks, cell) || contains(error_values, cell);
}

}  // namespace sinter::io
