#include "io/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "api/host.hpp"
#include "runtime/context.hpp"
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

void check_convertible(const InputFile& file, DType held, DType wanted) {
  if (!holds_every_value(wanted, held)) {
    file.fail(fmt::format("it holds {0}, whose values could change as {1}: load it as {0}, and use astype",
                          name_of(held), name_of(wanted)));
  }
}

void make_native(std::string& data, const NpyHeader& header) {
  const auto width = static_cast<size_t>(size_of(detail::part_of(header.type)));
  for (size_t at = 0; header.big_endian && at < data.size(); at += width) std::reverse(&data[at], &data[at] + width);
  if (header.type == DType::boolean) {
    for (char& byte : data) byte = byte != 0 ? 1 : 0;
  }
}

/// In Fortran's order the rows lie in one stretch for each column; otherwise, in one for all.
std::string read_elements(InputFile& file, const NpyHeader& header, Rows rows) {
  const std::string what = fmt::format("the data of shape {}", to_string(header.shape));
  file.require(static_cast<uint64_t>(element_count(header.shape) * size_of(header.type)), what);
  const int64_t columns = element_count(axes_between(header.shape, 1));
  const int64_t others = all_rows(header.shape).count() - rows.count();
  const int64_t stretches = header.fortran_order && others > 0 && rows.count() > 0 ? columns : 1;
  if (stretches == 0) return "";
  const auto bytes = [&](int64_t count) {
    return static_cast<size_t>(count * (columns / stretches) * size_of(header.type));
  };

  runtime::current_context().check_fits(rows.count() * columns * size_of(header.type));
  std::string data = detail::host_bytes(rows.count() * columns * size_of(header.type));
  for (size_t stretch = 0; stretch < static_cast<size_t>(stretches); ++stretch) {
    file.skip(bytes(stretch == 0 ? rows.first : others), what);
    file.read(&data[stretch * bytes(rows.count())], bytes(rows.count()), what);
  }
  make_native(data, header);
  return data;
}

}  // namespace

detail::Handle read_npy_rows(InputFile& file, const NpyHeader& header, DType type, Rows rows) {
  check_convertible(file, header.type, type);
  const std::string data = read_elements(file, header, rows);
  Shape shape = header.shape;
  if (!shape.empty()) shape[0] = rows.count();
  if (header.fortran_order) std::reverse(&shape[0], &shape[0] + shape.size());
  detail::Handle array = detail::upload_to(current_device(), header.type, data.data(), shape);
  return detail::cast(header.fortran_order ? detail::permute_dims(std::move(array), none) : std::move(array), type);
}

detail::Handle read_npy(InputFile& file, std::optional<DType> type) {
  const NpyHeader header = read_npy_header(file);
  return read_npy_rows(file, header, type.value_or(header.type), all_rows(header.shape));
}

}  // namespace io

detail::Handle detail::load(std::optional<DType> type, const Path& path) {
  InputFile file(path.text);
  return io::read_npy(file, type);
}

void detail::save(const Path& path, DType type, const Handle& array) {
  write_whole_file(path.text, {io::write_npy_header(type, shape_of(array)), download_bytes(array)});
}

}  // namespace sinter
