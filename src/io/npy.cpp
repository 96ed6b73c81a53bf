#include "sinter/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "io/npy_header.hpp"

namespace sinter::detail {
namespace {

static_assert(std::endian::native == std::endian::little, "files and kernel arguments are written as little-endian");

/// Stricter than NumPy's safe casts, which let int64 round to double.
bool holds_every_value(DType to, const io::NpyHeader& from) {
  if (is_float(to) && is_integer(from.type)) return 2 * size_of(from.type) <= size_of(to);
  return promote(from.type, to) == to;
}

float widen_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  const float size = exponent == 0    ? std::ldexp(fraction, -24)
                     : exponent == 31 ? (fraction == 0 ? INFINITY : NAN)
                                      : std::ldexp(fraction + 1024, exponent - 25);
  return bits >> 15 != 0 ? -size : size;
}

std::string read_elements(InputFile& file, const io::NpyHeader& header) {
  const auto count = static_cast<size_t>(element_count(header.shape));
  const auto width = static_cast<size_t>(header.is_half ? 2 : size_of(header.type));
  std::string data = file.read_string(count * width, fmt::format("the data of shape {}", to_string(header.shape)));
  for (size_t i = 0; header.big_endian && i < count; ++i) std::reverse(&data[i * width], &data[i * width] + width);
  if (header.type == DType::boolean) {
    for (char& byte : data) byte = byte != 0 ? 1 : 0;
  }
  if (!header.is_half) return data;
  std::string floats(count * sizeof(float), '\0');
  for (size_t i = 0; i < count; ++i) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, &data[i * width], width);
    const float value = widen_half(bits);
    std::memcpy(&floats[i * sizeof(float)], &value, sizeof(float));
  }
  return floats;
}

}  // namespace

Handle load(DType type, const Path& path) {
  InputFile file(path.text);
  const io::NpyHeader header = io::read_npy_header(file);
  if (!holds_every_value(type, header)) {
    file.fail(fmt::format("it holds {0}, whose values could change as {1}: load it as {0}, and use astype",
                          name_of(header.type), name_of(type)));
  }
  const std::string data = read_elements(file, header);
  Shape shape;
  for (size_t axis = 0; axis < header.shape.size(); ++axis) {
    shape.push_back(header.shape[header.fortran_order ? header.shape.size() - 1 - axis : axis]);
  }
  Handle array = upload(header.type, data.data(), static_cast<size_t>(element_count(shape)), shape);
  return cast(header.fortran_order ? permute_dims(std::move(array), none) : std::move(array), type);
}

void save(const Path& path, DType type, const Handle& array) {
  eval(std::array{&array});  // first, so that an array too large for the device fails there
  const auto count = static_cast<size_t>(size_of(array));
  std::string data(count * static_cast<size_t>(size_of(type)), '\0');
  download(array, data.data(), count, "save");
  write_whole_file(path.text, {io::write_npy_header(type, shape_of(array)), data});
}

}  // namespace sinter::detail
