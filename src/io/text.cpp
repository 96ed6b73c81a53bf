#include "sinter/text.hpp"

#include <fmt/core.h>

#include "api/host.hpp"
#include "base/files.hpp"
#include "base/host_memory.hpp"
#include "io/text_numbers.hpp"
#include "io/text_table.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

/// Readers end a line at a carriage return too.
std::string as_comment(std::string_view header) {
  if (header.empty()) return "";
  std::string text = "# ";
  for (size_t i = 0; i < header.size(); ++i) {
    if (header.substr(i, 2) == "\r\n") continue;
    text += header[i] == '\n' || header[i] == '\r' ? "\n# " : header.substr(i, 1);
  }
  return text + '\n';
}

}  // namespace

Handle loadtxt(DType type, const Path& path, const TextLayout& layout) {
  if (layout.decimal != 0 && layout.decimal != '.' && layout.decimal != ',')
    throw Error("loadtxt: decimal must be '.' or ','");
  if (layout.decimal != 0 && layout.decimal == layout.delimiter)
    throw Error("loadtxt: decimal and delimiter are the same");
  if (layout.skiprows < 0 || layout.ndmin < 0 || layout.ndmin > 2)
    throw Error("loadtxt: skiprows must not be negative, and ndmin must be 0, 1 or 2");
  const io::Table table = with_host_memory("the table in " + path.text, [&] {
    InputFile file(path.text);
    return io::parse_table(file.read_string(file.remaining(), "the text"), type, layout, path.text);
  });
  Shape shape{table.rows, std::max<int64_t>(table.columns, 1)};
  if (layout.ndmin < 2) shape = squeezed(shape);
  if (layout.ndmin == 1 && shape.empty()) shape = {1};
  return upload(type, table.elements.data(), static_cast<size_t>(element_count(shape)), shape);
}

void savetxt(const Path& path, DType type, const Handle& array, const TextStyle& style) {
  const Shape& shape = shape_of(array);
  if (shape.empty() || shape.size() > 2)
    throw ShapeError(fmt::format("savetxt: the shape {} is not that of a vector or a matrix", to_string(shape)));
  if (style.digits < 0 || style.digits > 99)
    throw Error(fmt::format("savetxt: digits is {}, and must lie in [0, 99]", style.digits));
  if (style.header.find('\0') != std::string::npos) throw Error("savetxt: the header has a NUL, which is not text");
  const std::string elements = download_bytes(array);
  const int64_t columns = shape.size() == 2 ? shape[1] : 1;
  const auto format = [&] {
    std::string text = as_comment(style.header);
    for (int64_t i = 0; i < size_of(array); ++i) {
      io::append_formatted(text, elements.data() + i * size_of(type), type, style.digits);
      text += (i + 1) % columns == 0 ? "\n" : style.delimiter;
    }
    return text;
  };
  write_whole_file(path.text, {with_host_memory("the text of " + path.text, format)});
}

}  // namespace sinter::detail
