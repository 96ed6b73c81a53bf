#include "base/types.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <ostream>

#include "sinter/error.hpp"

namespace sinter {

std::string_view name_of(DType type) {
  static constexpr std::array<std::string_view, 14> names = {"bool",    "int8",    "int16",     "int32",     "int64",
                                                             "uint8",   "uint16",  "uint32",    "uint64",    "float32",
                                                             "float64", "float16", "complex64", "complex128"};
  return names[static_cast<size_t>(type)];
}

Bits bits_of_real(DType type, double value) {
  if (type == DType::f16) return half(value).bits();
  return detail::part_of(type) == DType::f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                             : std::bit_cast<Bits>(value);
}

double real_of_bits(DType type, Bits bits) {
  if (type == DType::f16) return half::from_bits(static_cast<std::uint16_t>(bits));
  return detail::part_of(type) == DType::f32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                             : std::bit_cast<double>(bits);
}

int64_t signed_value(DType type, Bits bits) {
  const int unused = 64 - 8 * size_of(type);
  return static_cast<int64_t>(bits << unused) >> unused;
}

Bits truncate(DType type, uint64_t value) { return value & (~Bits{0} >> (64 - 8 * size_of(type))); }

Bits lowest_value(DType type) {
  if (is_inexact(type)) return bits_of_real(type, -std::numeric_limits<double>::infinity());
  return is_signed(type) ? highest_value(type) + 1 : 0;
}

Bits highest_value(DType type) {
  if (is_inexact(type)) return bits_of_real(type, std::numeric_limits<double>::infinity());
  if (type == DType::boolean) return 1;
  return truncate(type, ~Bits{0}) >> (is_signed(type) ? 1 : 0);
}

Shape squeezed(const Shape& shape) {
  Shape result;
  for (const int64_t extent : shape) {
    if (extent != 1) result.push_back(extent);
  }
  return result;
}

Shape axes_between(const Shape& shape, size_t first, size_t end) {
  Shape result;
  for (size_t axis = first; axis < std::min(end, shape.size()); ++axis) result.push_back(shape[axis]);
  return result;
}

Shape operator+(Shape outer, const Shape& inner) {
  for (const int64_t extent : inner) outer.push_back(extent);
  return outer;
}

void Shape::push_back(int64_t extent) {
  if (rank_ == max_rank) throw ShapeError("an array has at most " + std::to_string(max_rank) + " axes");
  extents_[rank_++] = extent;
}

std::string to_string(const Shape& shape) {
  std::string text = "(";
  for (size_t axis = 0; axis < shape.size(); ++axis) text += (axis > 0 ? ", " : "") + std::to_string(shape[axis]);
  return text + (shape.size() == 1 ? ",)" : ")");
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << to_string(shape); }

}  // namespace sinter
