#pragma once

// How the first axis of an array lies over the ranks.

#include <string>
#include <vector>

#include "api/term.hpp"

namespace sinter::detail {

/// The block of one part, as in `numpy.array_split`.
Rows block_of(int64_t rows, int parts, int part);

class Blocks {
 public:
  /// From each rank's count of rows.
  explicit Blocks(const std::vector<int64_t>& counts);

  int64_t total() const { return starts_.back(); }
  Rows of(int rank) const { return {starts_[static_cast<size_t>(rank)], starts_[static_cast<size_t>(rank) + 1]}; }
  int owner(int64_t row) const;
  /// Where each block starts, and where the last one ends.
  std::vector<int64_t> offsets(int64_t row_bytes) const;

 private:
  std::vector<int64_t> starts_{0};
};

/// Throws ShapeError for a single value.
int64_t row_count(const Shape& shape, std::string_view caller);
int64_t row_bytes(const Term& array);
Shape with_rows(Shape shape, int64_t rows);

/// For the terms of a call: `float32(2, 3)`; and `rows of float32(3,)`, whose count may differ between ranks.
std::string describe(const Term& array);
std::string describe_rows(const Term& block);

}  // namespace sinter::detail
