#include "mpi/blocks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sinter/error.hpp"

namespace sinter::detail {

Rows block_of(int64_t rows, int parts, int part) {
  const auto start = [&](int64_t index) { return index * (rows / parts) + std::min(index, rows % parts); };
  return {start(part), start(part + 1)};
}

Blocks::Blocks(const std::vector<int64_t>& counts) {
  for (const int64_t count : counts) {
    starts_.push_back(total() + count);
    check_shape({total()}, "the ranks' blocks");
  }
}

int Blocks::owner(int64_t row) const {
  return static_cast<int>(std::upper_bound(starts_.begin(), starts_.end(), row) - starts_.begin()) - 1;
}

std::vector<int64_t> Blocks::offsets(int64_t row_bytes) const {
  std::vector<int64_t> bytes = starts_;
  for (int64_t& offset : bytes) offset *= row_bytes;
  return bytes;
}

int64_t row_count(const Shape& shape, std::string_view caller) {
  if (shape.empty()) throw ShapeError(fmt::format("{}: the shape () has no rows", caller));
  return shape[0];
}

int64_t row_bytes(const Term& array) {
  return element_count(axes_between(array.shape(), 1)) * sinter::size_of(array.type());
}

Shape with_rows(Shape shape, int64_t rows) {
  shape[0] = rows;
  return shape;
}

std::string describe(const Term& array) { return fmt::format("{}{}", name_of(array.type()), to_string(array.shape())); }

std::string describe_rows(const Term& block) {
  return fmt::format("rows of {}{}", name_of(block.type()), to_string(axes_between(block.shape(), 1)));
}

}  // namespace sinter::detail
