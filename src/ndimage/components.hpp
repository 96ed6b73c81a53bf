#pragma once

#include "ndimage/grid.hpp"

namespace sinter::detail::ndimage {

/// The connected sets of elements that are equal and not 0, by union-find in three launches.
class Components {
 public:
  /// The array has elements, and at least one axis.
  Components(const Grid& grid, const Term& array);

  /// Each element's component, counted from 1 in row-major order, and how many have begun by each place of the grid.
  std::pair<Term, Term> numbered() const;
  /// For each element, whether it belongs to a component in which a seed is true.
  Term touching(const Term& seeds) const;
  /// For each element, the size of its component, or 0.
  Term sizes() const;

 private:
  /// For each element, what the scatter leaves at its root.
  Term pooled(Combiner combiner, const Term& takes_part, const Term& value) const;

  const Grid& grid_;
  /// For each element of the grid, the first of its component. That of the background is element 0.
  Term roots_;
};

/// Where each element of a forest leads, given its parent.
Term roots_of(const Term& parents);

}  // namespace sinter::detail::ndimage
