#include "parsers.hpp"

#include <cstring>
#include <stdexcept>

#include "api/einsum_subscripts.hpp"
#include "base/containers.hpp"
#include "io/npy_header.hpp"
#include "io/text_table.hpp"
#include "opencl/signature.hpp"
#include "opencl/source.hpp"
#include "runtime/disk_cache.hpp"
#include "sinter/error.hpp"

namespace fuzz {
namespace {

using namespace sinter;
using namespace sinter::detail;

void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

io::NpyHeader header_in(std::string_view bytes) {
  InputFile file("input", bytes.size(), [&](void* data, uint64_t size) {
    std::memcpy(data, bytes.data(), size);
    bytes.remove_prefix(size);
    return size;
  });
  return io::read_npy_header(file);
}

}  // namespace

void npy_header(std::string_view bytes) {
  io::NpyHeader header;
  try {
    header = header_in(bytes);
  } catch (const FileError&) {
    return;
  }
  expect(element_count(header.shape) >= 0 && element_count(header.shape) <= max_elements, "too many elements");
  const io::NpyHeader again = header_in(io::write_npy_header(header.type, header.shape));
  expect(again.type == header.type && again.shape == header.shape, "a header does not read back");
}

// The first two bytes choose the type and the layout.
void text_table(std::string_view bytes) try {
  if (bytes.size() < 2) return;
  const auto type = static_cast<DType>(static_cast<unsigned char>(bytes[0]) % (static_cast<int>(DType::c128) + 1));
  const auto choices = static_cast<unsigned char>(bytes[1]);
  TextLayout layout{
      .delimiter = "\0 ;,"[choices & 3], .decimal = "\0\0.,"[choices >> 2 & 3], .skiprows = choices >> 4 & 1};
  if ((choices & 32) != 0) layout.usecols = {choices >> 6, -1};
  layout.missing = static_cast<unsigned char>(bytes[0]) >= 128;
  const io::Table table = io::parse_table(std::string(bytes.substr(2)), type, layout, "input");
  expect(std::ssize(table.elements) == table.rows * table.columns * size_of(type), "a table is not full");
  expect((table.rows == 0) == (table.columns == 0), "a table has rows and no columns");
} catch (const FileError&) {
}

// No search would find a right checksum, so the bytes also stand for what lies behind one.
void cache_entry(std::string_view bytes) {
  const std::optional<std::string_view> binary = runtime::decode_entry("key", bytes);
  expect(!binary || runtime::encode_entry("key", *binary) == bytes, "an altered entry is used");
  expect(runtime::decode_entry("key", runtime::encode_entry("key", bytes)) == bytes, "an entry does not read back");

  std::string rest(bytes);
  const std::optional<opencl::Signatures> signatures = opencl::deserialize(rest);
  if (!signatures) return;
  expect(bytes.ends_with(rest), "the binary has changed");
  const std::string text = opencl::serialize(*signatures);
  std::string again = text;
  expect(opencl::serialize(opencl::deserialize(again).value()) == text && again.empty(), "signatures do not read back");
}

// The operands' ranks come first, as digits.
void einsum_subscripts(std::string_view bytes) try {
  std::vector<size_t> ranks;
  for (; !bytes.empty() && bytes[0] >= '0' && bytes[0] <= '9'; bytes.remove_prefix(1))
    ranks.push_back(bytes[0] == '9' ? max_rank : static_cast<size_t>(bytes[0] - '0'));
  const EinsumSubscripts found = parse_subscripts(bytes, ranks);
  expect(found.operands.size() == ranks.size() && found.result.size() <= max_rank, "the counts are wrong");
  for (size_t i = 0; i < ranks.size(); ++i) expect(found.operands[i].size() == ranks[i], "an axis has no label");
  for (const int label : found.result) {
    expect(std::count(found.result.begin(), found.result.end(), label) == 1, "the result repeats a label");
    expect(any_of(found.operands, [&](const Labels& own) { return contains(own, label); }), "a label has no extent");
  }
} catch (const ShapeError&) {
}

// Only comments keep their slashes, so that it includes no file of the system's.
void kernel_source(std::string_view bytes) try {
  std::string text(bytes);
  for (size_t at = 0; at < text.size(); ++at) {
    const bool is_of_comment = text[at + 1] == '*' || (at > 0 && text[at - 1] == '*');
    if (text[at] == '/' && !is_of_comment) text[at] = '_';
  }
  const std::string whole = opencl::complete_source(text, "no such folder/input.cl", {}).text;
  expect(text.find('#') != std::string::npos ||
             whole.find(text.substr(std::min<size_t>(3, text.size()))) != std::string::npos,
         "text with no directive has changed");
} catch (const Error&) {
}

}  // namespace fuzz
