#include "io/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "io/text_headings.hpp"
#include "io/text_numbers.hpp"
#include "io/text_rows.hpp"
#include "sinter/error.hpp"

namespace sinter::io {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr int64_t rows_that_show_the_delimiter = 1000;

/// Numbers are ASCII, so other characters need no decoding; but spreadsheets write two of their own in them.
void make_plain_bytes(std::string& text) {
  const bool little = text.starts_with("\xff\xfe");
  size_t end = 0;
  if (little || text.starts_with("\xfe\xff")) {
    for (size_t at = 2; at + 1 < text.size(); at += 2) {
      const auto byte = [&](bool high) { return static_cast<unsigned char>(text[at + (high == little ? 1 : 0)]); };
      const int unit = byte(true) << 8 | byte(false);
      text[end++] = unit < 128 ? static_cast<char>(unit) : unit == 0xa0 ? ' ' : unit == 0x2212 ? '-' : 'x';
    }
  } else {
    static constexpr std::pair<std::string_view, char> plainer[] = {{"\u00a0", ' '}, {"\u2212", '-'}};
    for (std::string_view rest = std::string_view(text).substr(text.starts_with("\ufeff") ? 3 : 0); !rest.empty();) {
      std::pair<std::string_view, char> found{rest.substr(0, 1), rest[0]};
      for (size_t i = 0; (rest[0] & 0x80) != 0 && i < std::size(plainer); ++i) {
        if (rest.starts_with(plainer[i].first)) found = plainer[i];
      }
      rest.remove_prefix(found.first.size());
      text[end++] = found.second;
    }
  }
  text.resize(end);
}

/// What some cells hold. Each kind may have the earlier ones among it.
enum class Filling : std::uint8_t { nothing, missing_values, numbers, text };

/// The cells of a row that `usecols` names, or all.
class Selection {
 public:
  explicit Selection(const std::vector<int64_t>& usecols)
      : usecols_(usecols),
        counts_from_end_(!usecols.empty() && *std::min_element(usecols.begin(), usecols.end()) < 0) {}

  /// Reads the row, and returns its count of cells. A cell that it lacks is nothing.
  int64_t take(RowReader& row) {
    const int64_t width = counts_from_end_ ? row.count_cells() : 0;
    if (width != std::exchange(width_, width)) {
      places_.clear();
      for (const int64_t column : usecols_) places_.emplace_back(column < 0 ? column + width : column, places_.size());
      std::sort(places_.begin(), places_.end());
    }
    cells.assign(usecols_.size(), std::nullopt);
    auto place = places_.begin();
    int64_t column = 0;
    for (; const std::optional<std::string_view> cell = row.next_cell(); ++column) {
      for (; place != places_.end() && place->first <= column; ++place) {
        if (place->first == column) cells[place->second] = cell;
      }
    }
    return column;
  }

  Filling filling(RowReader row) {
    Filling all = Filling::nothing;
    const auto add = [&](std::string_view cell) {
      const bool is_missing = cell.empty() || marks_missing_value(cell);
      all = std::max(all, is_missing ? Filling::missing_values : parse_number(cell) ? Filling::numbers : Filling::text);
    };
    if (usecols_.empty()) {
      for (std::optional<std::string_view> cell; all != Filling::text && (cell = row.next_cell());) add(*cell);
    } else {
      take(row);
      for (const std::optional<std::string_view>& cell : cells) {
        if (cell) add(*cell);
      }
    }
    return all;
  }

  std::vector<std::optional<std::string_view>> cells;

 private:
  const std::vector<int64_t>& usecols_;
  bool counts_from_end_;
  int64_t width_ = -1;
  std::vector<std::pair<int64_t, size_t>> places_;  // each column, and its place in `cells`
};

class TableParser {
 public:
  TableParser(std::string_view text, DType type, const TextLayout& layout, std::string_view name)
      : text_(text), type_(type), layout_(layout), name_(name), selection_(layout.usecols) {}

  Table parse() {
    if (const size_t place = text_.find('\0'); place != npos) {
      fail(1 + std::count(text_.begin(), text_.begin() + place, '\n'),
           "this is not text, or is UTF-16 with no byte-order mark");
    }
    const RowReader top = from_top(layout_.delimiter != 0 ? layout_.delimiter : find_delimiter());
    const std::optional<RowReader> numbers = first_row_of_numbers(top);
    if (!numbers) return {};
    numbers_line_ = numbers->line();
    width_ = numbers->count_cells();
    heading_ = last_heading(top, *numbers);
    RowReader rows = heading_.value_or(top);
    if (layout_.usecols.empty()) find_columns(rows, *numbers);

    table_.columns =
        layout_.usecols.empty() ? std::count(is_read_.begin(), is_read_.end(), true) : std::ssize(layout_.usecols);
    // A value takes a byte of the text at least, which keeps a ragged file from asking for much.
    const int64_t lines = 1 + std::count(text_.begin(), text_.end(), '\n');
    const int64_t values = std::min(lines, std::ssize(text_) / table_.columns + 1) * table_.columns;
    table_.elements.reserve(static_cast<size_t>(values * size_of(type_)));
    for (; next_data_row(rows); ++table_.rows)
      layout_.usecols.empty() ? read_whole_row(rows) : read_selected_cells(rows);
    check_decimal_mark(top.delimiter());
    if (is_inexact(type_) && top.delimiter() == ',') check_commas_divide_columns(heading_.value_or(top));
    return std::move(table_);
  }

 private:
  [[noreturn]] void fail(int64_t line, std::string_view cause) const {
    throw FileError(fmt::format("cannot read {}: line {}: {}", name_, line, cause));
  }

  RowReader from_top(char delimiter) const {
    RowReader rows(text_, delimiter, layout_.comments);
    rows.skip_lines(layout_.skiprows);
    return rows;
  }

  /// The first that divides some row into numbers; else the first that divides the last row seen, for a clear error.
  char find_delimiter() {
    char fallback = 0;
    for (const char delimiter : std::string_view(layout_.decimal == ',' ? ";\t| " : ";\t|, ")) {
      bool divides = false;
      RowReader rows = from_top(delimiter);
      for (int64_t seen = 0; seen < rows_that_show_the_delimiter && rows.next_row();) {
        if (rows.is_empty()) continue;
        ++seen;
        divides = delimiter == ' ' || rows.count_cells() > 1;
        if (divides && selection_.filling(rows) == Filling::numbers) return delimiter;
      }
      if (divides && fallback == 0) fallback = delimiter;
    }
    return fallback != 0 ? fallback : ' ';
  }

  /// Where there is none, the first of missing values will do.
  std::optional<RowReader> first_row_of_numbers(RowReader rows) {
    std::optional<RowReader> unfilled;
    int64_t last_line = 0;
    while (rows.next_row()) {
      if (rows.is_empty()) continue;
      const Filling filling = selection_.filling(rows);
      if (filling == Filling::numbers) return rows;
      if (filling == Filling::missing_values && !unfilled) unfilled = rows;
      last_line = rows.line();
    }
    if (last_line > 0 && !unfilled)
      fail(last_line, "no line holds just numbers; set usecols to leave out a column of text");
    return unfilled;
  }

  /// An empty row is padding, unless missing values are expected, or `""` stands for one in a single column.
  bool next_data_row(RowReader& rows) const {
    while (rows.next_row()) {
      if (!rows.is_empty()) return true;
      const bool may_be_data = width_ == 1 ? rows.text().find('"') != npos : bool(layout_.missing);
      if (may_be_data && rows.count_cells() == width_) return true;
    }
    return false;
  }

  /// A spreadsheet pads its rows with columns that are empty throughout. One is not padding if it has a heading, or
  /// lies between others; but people do align with tabs.
  void find_columns(RowReader rows, RowReader numbers) {
    is_read_.resize(static_cast<size_t>(width_));
    size_t unread = is_read_.size();
    const auto add_filled = [&](RowReader& row) {
      for (size_t column = 0; const std::optional<std::string_view> cell = row.next_cell(); ++column) {
        if (column >= is_read_.size() || is_read_[column] || cell->empty()) continue;
        is_read_[column] = true;
        --unread;
      }
    };
    add_filled(numbers);
    while (unread > 0 && rows.next_row()) {
      if (!rows.is_empty()) add_filled(rows);
    }

    std::optional<RowReader> header = heading_ && heading_->count_cells() == width_ ? heading_ : std::nullopt;
    const auto first = std::find(is_read_.begin(), is_read_.end(), true);
    const auto end = std::find(is_read_.rbegin(), is_read_.rend(), true).base();
    for (auto column = is_read_.begin(); column != is_read_.end(); ++column) {
      const bool is_headed = header && !header->next_cell()->empty();
      if (*column || !(is_headed || (rows.delimiter() != '\t' && column > first && column < end))) continue;
      if (!layout_.missing) {
        fail(numbers_line_, fmt::format("column {} has no values; set usecols to leave it out, or missing to fill it",
                                        column - is_read_.begin()));
      }
      *column = true;
    }
  }

  void read_whole_row(RowReader& row) {
    int64_t cells = 0;
    int64_t read = 0;
    bool is_wider = false;
    for (; const std::optional<std::string_view> cell = row.next_cell(); ++cells) {
      if (cells < width_ && is_read_[static_cast<size_t>(cells)]) {
        read_cell(*cell, row.line());
        ++read;
      } else if (!cell->empty()) {
        is_wider = true;
        if (row.line() < numbers_line_) read_cell(*cell, row.line());  // the better error, if it is no number
      }
    }
    if (read == table_.columns && !is_wider) return;
    fail(row.line(),
         fmt::format("it has {} values, and line {} has {}; set usecols to read only some{}", cells, numbers_line_,
                     width_, row.delimiter() == ',' ? "; if the commas are decimal ones, set decimal" : ""));
  }

  void read_selected_cells(RowReader& row) {
    const int64_t cells = selection_.take(row);
    for (size_t i = 0; i < layout_.usecols.size(); ++i) {
      if (!selection_.cells[i]) {
        fail(row.line(), fmt::format("it has {} values, and no column {}{}", cells, layout_.usecols[i],
                                     row.line() < numbers_line_ ? "; set skiprows if this is a heading" : ""));
      }
      read_cell(*selection_.cells[i], row.line());
    }
  }

  void read_cell(std::string_view cell, int64_t line) {
    if (append_parsed(table_.elements, cell, type_)) return note_decimal_mark(cell, line);
    const std::string_view shown = cell.substr(0, 40);
    if (parse_number(cell)) fail(line, fmt::format("'{}' does not fit {}", shown, name_of(type_)));
    if (!cell.empty() && !marks_missing_value(cell)) {
      fail(line, fmt::format("'{}' is not a number; set {}usecols to leave out a column", shown,
                             line < numbers_line_ ? "skiprows if this is a heading, or " : ""));
    }
    const auto cause = [&] { return cell.empty() ? "a value is missing" : fmt::format("'{}' is not a number", shown); };
    if (!layout_.missing) fail(line, cause() + "; set missing to read such cells as NaN");
    if (!append_parsed(table_.elements, filler_, type_))
      fail(line,
           fmt::format("{}, and {} does not fit {}; set missing to another number", cause(), filler_, name_of(type_)));
  }

  void note_decimal_mark(std::string_view cell, int64_t line) {
    const auto place = std::find_if(cell.begin(), cell.end(), [](char c) { return c == '.' || c == ','; });
    if (place == cell.end() || (*place == mark_ && doubtful_.empty())) return;
    if (mark_ != 0 && mark_ != *place) {
      fail(line, fmt::format("'{}' has a '{}', but the decimal mark is '{}'; marks between thousands are not read",
                             cell, *place, mark_));
    }
    if (std::exchange(mark_, *place) == 0) std::tie(doubtful_, doubtful_line_) = std::pair(cell, line);
    if (!could_group_thousands(cell)) doubtful_ = {};
  }

  /// Semicolons come with decimal commas, and the other delimiters with points. The other mark may group thousands.
  void check_decimal_mark(char delimiter) const {
    if (doubtful_.empty() || mark_ == (delimiter == ';' ? ',' : '.')) return;
    fail(doubtful_line_,
         fmt::format("the '{}' in '{}' may be a decimal mark or may group thousands; set decimal", mark_, doubtful_));
  }

  /// Two columns of whole numbers look just like one with decimal commas. They are taken for two unless the file hints
  /// at one.
  void check_commas_divide_columns(RowReader rows) const {
    if (layout_.delimiter != 0 || mark_ != 0 || !layout_.usecols.empty() || width_ != 2) return;
    const bool has_one_name = heading_ && heading_->count_cells() == 1;
    std::optional<RowReader> hint;
    while (next_data_row(rows)) {
      const std::string_view whole = *rows.next_cell();
      const std::string_view fraction = rows.next_cell().value_or("");
      if (whole.empty() || !are_digits(fraction) || fraction.data() != whole.data() + whole.size() + 1) return;
      if (!hint && (has_one_name || whole == "-0" || (fraction.size() > 1 && fraction[0] == '0'))) hint = rows;
    }
    if (hint) fail(hint->line(), fmt::format("'{}' may be one number or two; set decimal or delimiter", hint->text()));
  }

  std::string_view text_;
  DType type_;
  const TextLayout& layout_;
  std::string_view name_;
  Selection selection_;
  std::string filler_ = fmt::format("{}", layout_.missing.value.value_or(0));

  std::optional<RowReader> heading_;
  int64_t numbers_line_ = 0, width_ = 0;  // of the first row of numbers
  std::vector<bool> is_read_;             // by column, unless the layout names them
  Table table_;

  char mark_ = layout_.decimal;
  std::string_view doubtful_;  // the first cell with the mark, while none has shown it to be a decimal one
  int64_t doubtful_line_ = 0;
};

}  // namespace

Table parse_table(std::string text, DType type, const TextLayout& layout, std::string_view name) {
  make_plain_bytes(text);
  return TableParser(text, type, layout, name).parse();
}

}  // namespace sinter::io
