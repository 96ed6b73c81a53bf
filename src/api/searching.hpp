#pragma once

#include "api/term.hpp"
#include "sinter/searching.hpp"

namespace sinter::detail {

/// How many elements of a sorted vector come before each value; on the right side, also those that equal it.
Term rank_among(const Term& sorted, const Term& values, Side side);

/// Throws ShapeError unless the array has one axis.
void check_is_vector(const Term& array, std::string_view caller, std::string_view what);

}  // namespace sinter::detail
