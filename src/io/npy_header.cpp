#include "io/npy_header.hpp"

#include <fmt/core.h>

#include <charconv>
#include <set>

namespace sinter::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr uint64_t max_header_bytes = 1 << 20;

std::string type_code(DType type) {
  return fmt::format("{}{}", is_complex(type) ? 'c' : "fiub"[detail::kind_of(type)], size_of(type));
}

/// The header is a Python dictionary with three known keys.
class Parser {
 public:
  Parser(const InputFile& file, std::string_view text) : file_(file), rest_(text) {}

  NpyHeader parse() {
    NpyHeader header;
    std::set<std::string_view> seen;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr") {
        parse_type(header);
      } else if (key == "fortran_order") {
        header.fortran_order = accept("True");
        if (!header.fortran_order) expect("False");
      } else if (key == "shape") {
        header.shape = parse_shape();
      } else {
        file_.fail(fmt::format("its header has the unknown key '{}'", key.substr(0, 40)));
      }
      seen.insert(key);
      if (!accept(",") && !rest_.starts_with('}')) expect("}");
    }
    if (seen.size() != 3) file_.fail("its header lacks one of 'descr', 'fortran_order' and 'shape'");
    return header;
  }

 private:
  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) file_.fail(fmt::format("its header is malformed: {} is missing", token));
  }

  std::string_view quoted() {
    const std::string_view quote = accept("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  void parse_type(NpyHeader& header) {
    if (accept("[")) file_.fail("its elements are records, which are not supported");
    const std::string_view descr = quoted();
    header.big_endian = descr.starts_with('>');
    const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
    for (int type = 0; type <= static_cast<int>(DType::c128); ++type) {
      header.type = static_cast<DType>(type);
      if (code == type_code(header.type)) return;
    }
    file_.fail(fmt::format("its element type '{}' is not supported", descr.substr(0, 40)));
  }

  Shape parse_shape() {
    Shape shape;
    int64_t count = 1;
    expect("(");
    while (!accept(")")) {
      int64_t extent = -1;
      rest_.remove_prefix(
          static_cast<size_t>(std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent).ptr - rest_.data()));
      if (extent < 0) file_.fail("its shape has an extent that is not a count");
      if (shape.size() == max_rank) file_.fail(fmt::format("its shape has more than {} axes", max_rank));
      if (__builtin_mul_overflow(count, std::max<int64_t>(extent, 1), &count) || count > max_elements) {
        file_.fail("its shape has more than 2^56 elements");
      }
      shape.push_back(extent);
      accept("L");  // as Python 2 wrote long integers
      if (!accept(",") && !rest_.starts_with(')')) expect(")");
    }
    return shape;
  }

  const InputFile& file_;
  std::string_view rest_;
};

}  // namespace

NpyHeader read_npy_header(InputFile& file) {
  const std::string start = file.read_string(std::min(magic.size(), file.remaining()), "the signature");
  if (start.starts_with("PK")) file.fail("it is a zip archive, such as .npz: give the name of an array in it");
  if (!magic.starts_with(start)) file.fail("it is not a .npy file");
  const std::string version = file.read_string(2, "the version");
  if (version[0] < 1 || version[0] > 3)
    file.fail(fmt::format("version {} of the format is not supported", int{version[0]}));

  uint64_t length = 0;
  file.read(&length, version[0] == 1 ? 2 : 4, "the header's length");
  if (length > max_header_bytes)
    file.fail(fmt::format("its header of {} bytes is longer than the limit of {}", length, max_header_bytes));
  return Parser(file, file.read_string(length, "the header")).parse();
}

std::string write_npy_header(DType type, const Shape& shape) {
  constexpr int64_t prefix_bytes = 10;
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                 size_of(type) == 1 ? '|' : '<', type_code(type), to_string(shape));
  // The data starts at a multiple of 64 bytes.
  text.resize(static_cast<size_t>(round_up(prefix_bytes + static_cast<int64_t>(text.size()) + 1, 64) - prefix_bytes),
              ' ');
  text.back() = '\n';
  return std::string(magic) + '\1' + '\0' + static_cast<char>(text.size() & 255) + static_cast<char>(text.size() >> 8) +
         text;
}

}  // namespace sinter::io
