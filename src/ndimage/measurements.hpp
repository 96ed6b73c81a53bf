#pragma once

#include "ndimage/support.hpp"

namespace sinter::detail::ndimage {

/// The elements of an array, each in one of some groups or in none. Each result has a first axis for the groups.
class Groups {
 public:
  /// `places` is negative for an element in no group.
  Groups(Term places, int64_t count) : places_(std::move(places)), count_(count) {}
  /// The labels from 1 to `count`.
  static Groups of_labels(const Term& labels, int64_t count);

  /// Of integers they are exact. The values broadcast to the array's shape.
  Term sums(const Term& values) const;
  Term sizes() const;
  /// An empty group has the type's other extreme.
  Term extremes(Reduction which, const Term& values) const;
  /// The sums of each coordinate times the weights, along a last axis.
  Term moments(const Term& weights) const;
  /// The first coordinate along each axis, and then the end along each. An empty group ends at 0.
  Term boxes() const;

 private:
  /// In the values' own type.
  Term totals(const Term& values) const;

  Term places_;
  int64_t count_;
};

/// Throws unless it is an array of integers or a mask.
void check_are_labels(const Term& labels, std::string_view caller);
/// It waits, and refuses more labels than a table could list.
int64_t largest_label(const Term& labels, std::string_view caller);
/// In doubles, though the device may compute it in floats.
Term quotient_of(const Term& dividend, const Term& divisor);

}  // namespace sinter::detail::ndimage
