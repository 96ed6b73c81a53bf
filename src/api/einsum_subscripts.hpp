#pragma once

// Reads the subscripts of `einsum`.

#include <string_view>
#include <vector>

#include "base/types.hpp"

namespace sinter::detail {

/// For each axis, a number that names it: a letter's own, or one below those for each axis of an ellipsis.
using Labels = std::vector<int>;
inline constexpr int label_count = 128;

struct EinsumSubscripts {
  std::vector<Labels> operands;
  Labels result;
};

/// For operands of these ranks. Throws ShapeError.
EinsumSubscripts parse_subscripts(std::string_view text, const std::vector<size_t>& ranks);

}  // namespace sinter::detail
