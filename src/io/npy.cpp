#include "io/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "io/npy_header.hpp"
#include "sinter/npy.hpp"

namespace sinter {
namespace io {
namespace {

static_assert(std::endian::native == std::endian::little, "files and kernel arguments are written as little-endian");

/// Stricter than NumPy's safe casts, which let int64 round to double.
bool holds_every_value(DType to, DType from) {
  if (is_inexact(to) && is_integer(from)) return 2 * size_of(from) <= size_of(detail::part_of(to));
  return detail::promote(from, to) == to;
}

std::string read_elements(InputFile& file, const NpyHeader& header) {
  const auto bytes = static_cast<size_t>(element_count(header.shape) * size_of(header.type));
  std::string data = file.read_string(bytes, fmt::format("the data of shape {}", to_string(header.shape)));
  const auto width = static_cast<size_t>(size_of(detail::part_of(header.type)));
  for (size_t at = 0; header.big_endian && at < bytes; at += width) std::reverse(&data[at], &data[at] + width);
  if (header.type == DType::boolean) {
    for (char& byte : data) byte = byte != 0 ? 1 : 0;
  }
  return data;
}

}  // namespace

detail::Handle read_npy(InputFile& file, DType type) {
  const NpyHeader header = read_npy_header(file);
  if (!holds_every_value(type, header.type)) {
    file.fail(fmt::format("it holds {0}, whose values could change as {1}: load it as {0}, and use astype",
                          name_of(header.type), name_of(type)));
  }
  const std::string data = read_elements(file, header);
  Shape shape;
  for (size_t axis = 0; axis < header.shape.size(); ++axis) {
    shape.push_back(header.shape[header.fortran_order ? header.shape.size() - 1 - axis : axis]);
  }
  detail::Handle array = detail::upload(header.type, data.data(), static_cast<size_t>(element_count(shape)), shape);
  return detail::cast(header.fortran_order ? detail::permute_dims(std::move(array), none) : std::move(array), type);
}

std::string download_after(std::string prefix, DType type, const detail::Handle& array) {
  detail::eval(std::array{&array});  // first, so that an array too large for the device fails there
  const auto count = static_cast<size_t>(detail::size_of(array));
  const size_t start = prefix.size();
  prefix.resize(start + count * static_cast<size_t>(size_of(type)));
  detail::download(array, &prefix[start], count, "save");
  return prefix;
}

}  // namespace io

detail::Handle detail::load(DType type, const Path& path) {
  InputFile file(path.text);
  return io::read_npy(file, type);
}

void detail::save(const Path& path, DType type, const Handle& array) {
  write_whole_file(path.text, {io::download_after(io::write_npy_header(type, shape_of(array)), type, array)});
}

}  // namespace sinter
