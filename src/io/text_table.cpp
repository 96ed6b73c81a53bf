#include "io/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/containers.hpp"
#include "io/text_numbers.hpp"
#include "sinter/error.hpp"

namespace sinter::io {
namespace {

using Fields = std::vector<std::string_view>;

constexpr std::string_view blanks = " \t\f\v\x1a";
constexpr size_t npos = std::string_view::npos;

std::string_view trimmed(std::string_view text, std::string_view waste = blanks) {
  text.remove_prefix(std::min(text.find_first_not_of(waste), text.size()));
  return text.substr(0, text.find_last_not_of(waste) + 1);
}

/// Numbers are ASCII, so other characters need no decoding; but spreadsheets write two of their own in them.
std::string as_plain_bytes(std::string text) {
  constexpr std::string_view no_break_space = "\xc2\xa0";
  constexpr std::string_view minus_sign = "\xe2\x88\x92";
  const bool little = text.starts_with("\xff\xfe");
  const bool wide = little || text.starts_with("\xfe\xff");
  const size_t start = wide ? 2 : text.starts_with("\xef\xbb\xbf") ? 3 : 0;
  size_t end = 0;
  for (size_t at = start; at + (wide ? 1 : 0) < text.size(); ++at) {
    if (wide) {
      const auto byte = [&](bool high) { return static_cast<unsigned char>(text[at + (high == little ? 1 : 0)]); };
      const int unit = byte(true) << 8 | byte(false);
      text[end++] = unit < 128 ? static_cast<char>(unit) : unit == 0xa0 ? ' ' : unit == 0x2212 ? '-' : '?';
      ++at;
    } else if (const std::string_view rest = std::string_view(text).substr(at); rest.starts_with(no_break_space)) {
      text[end++] = ' ';
      at += no_break_space.size() - 1;
    } else if (rest.starts_with(minus_sign)) {
      text[end++] = '-';
      at += minus_sign.size() - 1;
    } else {
      text[end++] = text[at];
    }
  }
  text.resize(end);
  return text;
}

/// Quotes keep a delimiter in its field.
Fields split(std::string_view line, char delimiter) {
  const std::string_view ends = delimiter == ' ' ? blanks : std::string_view(&delimiter, 1);
  Fields fields;
  bool quoted = false;
  for (size_t start = 0, at = 0; at <= line.size(); ++at) {
    if (at < line.size() && line[at] == '"') quoted = !quoted;
    if (at < line.size() && (quoted || ends.find(line[at]) == npos)) continue;
    const std::string_view field = trimmed(line.substr(start, at - start));
    const bool enclosed = field.size() >= 2 && field.starts_with('"') && field.ends_with('"');
    if (delimiter != ' ' || !field.empty())
      fields.push_back(enclosed ? trimmed(field.substr(1, field.size() - 2)) : field);
    start = at + 1;
  }
  return fields;
}

bool is_number(std::string_view field) { return parse_number(field).has_value(); }
bool are_digits(std::string_view text) { return !text.empty() && text.find_first_not_of("0123456789") == npos; }

/// A spreadsheet writes these in place of a number, and they start no comment.
bool starts_with_error_value(std::string_view text) {
  static constexpr std::string_view errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"};
  return any_of(errors, [&](std::string_view error) { return text.starts_with(error); });
}

std::string_view without_comment(std::string_view line, char mark) {
  size_t start = mark == 0 ? npos : line.find(mark);
  while (start != npos && starts_with_error_value(line.substr(start))) start = line.find(mark, start + 1);
  return line.substr(0, start);
}

/// A number, a mistyped one, or the mark of a missing one: not the name of a column.
bool is_like_data(std::string_view field) {
  static constexpr std::string_view missing[] = {"NA", "N/A", "n/a", "null", "NULL", "None", "-", "?"};
  const auto digits = std::count_if(field.begin(), field.end(), [](char c) { return c >= '0' && c <= '9'; });
  return is_number(field) || contains(missing, field) || starts_with_error_value(field) ||
         (field.find_first_of("+-.$0123456789") == 0 && 2 * static_cast<size_t>(digits) >= field.size());
}

/// As 1,234 could be.
bool could_group_thousands(std::string_view field, size_t mark) {
  const std::string_view whole = trimmed(field.substr(0, mark), "+-");
  return are_digits(whole) && whole.size() <= 3 && whole[0] != '0' && field.size() == mark + 4 &&
         are_digits(field.substr(mark + 1));
}

class TableParser {
 public:
  TableParser(std::string_view text, const TextLayout& layout, std::string_view name) : layout_(layout), name_(name) {
    for (int64_t number = 1; !text.empty(); ++number) {
      const size_t end = std::min(text.find_first_of("\r\n"), text.size());
      std::string_view line = text.substr(0, end);
      text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
      if (line.find('\0') != npos) fail({number, line}, "this is not text, or is UTF-16 with no byte-order mark");
      line = without_comment(line, layout.comments);
      if (number > layout.skiprows && !trimmed(line, " \t\f\v\x1a,;|\"").empty()) lines_.push_back({number, line});
    }
  }

  Table parse(DType type) {
    if (lines_.empty()) return {};
    delimiter_ = layout_.delimiter != 0 ? layout_.delimiter : find_delimiter();
    const std::span<const Line> rows = std::span(lines_).subspan(count_headings());
    find_columns(rows);
    check_no_column_is_lost(rows);
    Table table{std::ssize(rows), layout_.usecols.empty() ? std::ssize(columns_) : std::ssize(layout_.usecols), {}};
    for (const Line& line : rows) {
      for (const std::string_view field : fields_of(line)) {
        note_decimal_mark(line, field);
        if (append_parsed(table.elements, field, type)) continue;
        fail(line, field.empty() ? "a value is missing; write nan for it"
                                 : fmt::format("'{}' {}", field.substr(0, 40),
                                               is_number(field) ? fmt::format("does not fit {}", name_of(type))
                                                                : "is not a number"));
      }
    }
    check_decimal_mark();
    if (is_inexact(type)) check_commas_divide_columns(rows);
    return table;
  }

 private:
  struct Line {
    int64_t number;
    std::string_view text;
  };

  [[noreturn]] void fail(const Line& line, std::string_view cause) const {
    throw FileError(fmt::format("cannot read {}: line {}: {}", name_, line.number, cause));
  }

  /// The fields that are asked for and not empty.
  Fields filled_fields(const Line& line, char delimiter) const {
    Fields fields = split(line.text, delimiter);
    if (!layout_.usecols.empty()) {
      const Fields all = std::exchange(fields, {});
      for (const int64_t column : layout_.usecols) {
        if (column >= -std::ssize(all) && column < std::ssize(all))
          fields.push_back(all[static_cast<size_t>(floor_mod(column, std::ssize(all)))]);
      }
    }
    std::erase(fields, "");
    return fields;
  }

  bool holds_numbers(const Line& line, char delimiter) const {
    const Fields fields = filled_fields(line, delimiter);
    return !fields.empty() && all_of(fields, is_number);
  }

  /// The first that divides some line into numbers; else the first that the last line has at all, for a clear error.
  char find_delimiter() const {
    const std::string_view candidates = layout_.decimal == ',' ? ";\t| " : ";\t|, ";
    const std::span<const Line> sample = std::span(lines_).first(std::min<size_t>(lines_.size(), 1000));
    for (const char delimiter : candidates) {
      const auto divides = [&](const Line& line) {
        return (delimiter == ' ' || split(line.text, delimiter).size() > 1) && holds_numbers(line, delimiter);
      };
      if (any_of(sample, divides)) return delimiter;
    }
    return *std::find_if(candidates.begin(), candidates.end() - 1,
                         [&](char each) { return lines_.back().text.find(each) != npos; });
  }

  /// A line that looks like data is never passed over, since a mistyped first row would then be lost.
  size_t count_headings() const {
    const size_t width = filled_fields(lines_.back(), delimiter_).size();
    for (size_t index = 0; index < lines_.size(); ++index) {
      const Fields fields = filled_fields(lines_[index], delimiter_);
      const auto data = static_cast<size_t>(std::count_if(fields.begin(), fields.end(), is_like_data));
      if (holds_numbers(lines_[index], delimiter_)) return index;
      if (data == 0 || (fields.size() != width && 2 * data <= fields.size())) continue;
      const std::string_view other = *std::find_if_not(fields.begin(), fields.end(), is_number);
      fail(lines_[index],
           fmt::format("'{}' is not a number; set skiprows if this is a heading, or usecols to leave out a column",
                       other.substr(0, 40)));
    }
    fail(lines_.back(), "no line holds just numbers");
  }

  /// A spreadsheet pads its rows with columns that are empty throughout.
  void find_columns(std::span<const Line> rows) {
    for (size_t row = 0; row < rows.size() && layout_.usecols.empty(); ++row) {
      const Fields fields = split(rows[row].text, delimiter_);
      for (size_t column = 0; column < fields.size(); ++column) {
        if (!fields[column].empty() && !std::binary_search(columns_.begin(), columns_.end(), column))
          columns_.insert(std::lower_bound(columns_.begin(), columns_.end(), column), column);
      }
      if (row == 0) first_width_ = fields.size();
      if (!columns_.empty() && columns_.back() >= std::min(fields.size(), first_width_)) {
        fail(rows[row],
             fmt::format("it has {} values, and line {} has {}{}", fields.size(), rows[0].number, first_width_,
                         delimiter_ == ',' ? "; if the commas are decimal ones, set decimal" : ""));
      }
    }
  }

  /// An empty column is not padding if it has a heading, or lies between others. But people do align with tabs.
  void check_no_column_is_lost(std::span<const Line> rows) const {
    if (columns_.empty() || delimiter_ == ' ') return;
    const Fields headings = heading_above(rows);
    for (size_t column = 0; column < first_width_; ++column) {
      const bool is_headed = headings.size() == first_width_ && !headings[column].empty();
      const bool is_inner = delimiter_ != '\t' && column > columns_.front() && column < columns_.back();
      if ((is_headed || is_inner) && !std::binary_search(columns_.begin(), columns_.end(), column))
        fail(rows[0], fmt::format("column {} has no values; set usecols to leave it out", column));
    }
  }

  Fields heading_above(std::span<const Line> rows) const {
    return rows.size() < lines_.size() ? split(lines_[lines_.size() - rows.size() - 1].text, delimiter_) : Fields();
  }

  Fields fields_of(const Line& line) const {
    const Fields all = split(line.text, delimiter_);
    Fields fields;
    for (const size_t column : columns_) fields.push_back(column < all.size() ? all[column] : "");
    for (const int64_t column : layout_.usecols) {
      if (column < -std::ssize(all) || column >= std::ssize(all))
        fail(line, fmt::format("it has {} values, and no column {}", all.size(), column));
      fields.push_back(all[static_cast<size_t>(floor_mod(column, std::ssize(all)))]);
    }
    return fields;
  }

  void note_decimal_mark(const Line& line, std::string_view field) {
    const size_t place = field.find_first_of(".,");
    if (place == npos || !is_number(field)) return;
    if (mark_ != 0 && mark_ != field[place]) {
      fail(line, fmt::format("'{}' has a '{}', but the decimal mark is '{}'; marks between thousands are not read",
                             field, field[place], mark_));
    }
    if (mark_ == 0) doubtful_ = {line.number, field};
    mark_ = field[place];
    if (!could_group_thousands(field, place)) doubtful_.reset();
  }

  /// Semicolons come with decimal commas, and the other delimiters with points. The other mark may group thousands.
  void check_decimal_mark() const {
    if (!doubtful_ || mark_ == (delimiter_ == ';' ? ',' : '.')) return;
    fail(*doubtful_, fmt::format("the '{}' in '{}' may be a decimal mark or may group thousands; set decimal", mark_,
                                 doubtful_->text));
  }

  /// Two columns of whole numbers look just like one with decimal commas. They are taken for two unless the file hints
  /// at one.
  void check_commas_divide_columns(std::span<const Line> rows) const {
    if (delimiter_ != ',' || layout_.delimiter != 0 || mark_ != 0 || columns_.size() != 2) return;
    const Line* hint = heading_above(rows).size() == 1 ? rows.data() : nullptr;
    for (const Line& row : rows) {
      const std::string_view text = trimmed(row.text);
      const std::string_view fraction = text.substr(text.find(',') + 1);
      if (!are_digits(fraction)) return;
      if (hint == nullptr && (text.starts_with("-0,") || (fraction.size() > 1 && fraction[0] == '0'))) hint = &row;
    }
    if (hint != nullptr)
      fail(*hint, fmt::format("'{}' may be one number or two; set decimal or delimiter", trimmed(hint->text)));
  }

  const TextLayout& layout_;
  std::string_view name_;
  std::vector<Line> lines_;
  char delimiter_ = 0;
  std::vector<size_t> columns_;  // that are read, unless the layout names them
  size_t first_width_ = 0;
  char mark_ = layout_.decimal;
  std::optional<Line> doubtful_;  // the first field with the mark, while none has shown it to be a decimal one
};

}  // namespace

Table parse_table(std::string text, DType type, const TextLayout& layout, std::string_view name) {
  text = as_plain_bytes(std::move(text));
  return TableParser(text, layout, name).parse(type);
}

}  // namespace sinter::io
