#pragma once

#include "api/term.hpp"
#include "sinter/searching.hpp"

namespace sinter::detail {

/// How many elements of a sorted vector come before each value; on the right side, also those that equal it.
Term rank_among(const Term& sorted, const Term& values, Side side);

/// A value of the array's type with none between it and the number, and -1, 0 or 1 as it comes before it, equals it or
/// comes after.
struct Neighbour {
  Term value;
  int side;
};
Neighbour neighbour_of(const Scalar& number, const Term& array);

/// Throws ShapeError unless the array has one axis.
void check_is_vector(const Term& array, std::string_view caller, std::string_view what);

}  // namespace sinter::detail
