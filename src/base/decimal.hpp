#pragma once

// Reals as decimal text, in every locale.

#include <optional>
#include <string_view>

#include "base/types.hpp"

namespace sinter {

/// Reads a number from the start of `text`, and leaves the rest. One out of range becomes an infinity or a zero.
std::optional<double> take_real(std::string_view& text, char decimal_mark = '.');

/// The double with the fewest decimal digits that rounds to `value` in `type`. It prints as that type should.
double shortest_decimal(DType type, double value);

}  // namespace sinter
