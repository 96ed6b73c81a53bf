#pragma once

// An array's values between its elements.

#include "ndimage/support.hpp"

namespace sinter::detail::ndimage {

/// Places along one axis, each as an element and the share of the way to the next. One float would lose the share in a
/// large array.
struct Coordinates {
  /// `type` is that of the shares.
  static Coordinates of_reals(const Term& reals, DType type);
  static Coordinates of_fractions(const Term& numerators, int64_t denominator, DType type);
  /// Where the elements of `shape` lie along an axis of the array. The ends that meet are the outer edges of the first
  /// and the last element, or else their centres.
  static Coordinates stretched(const Term& array, const Shape& shape, size_t axis, bool aligns_edges);

  Term whole, share;
  /// It is decided before the share is rounded.
  Term is_nearer_next;
};

/// The array at coordinates along its first axes, which broadcast against each other. The other axes follow theirs.
/// The result has the array's `real_type_of`; but of order 0, the array's own type.
Term sample(Term array, std::vector<Coordinates> places, const Spline& spline, std::string_view caller);

}  // namespace sinter::detail::ndimage
