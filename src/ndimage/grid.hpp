#pragma once

// An array as the routines of jit/emit/cl/objects.cl take it: flat, and within a margin, so that each neighbour of each
// element lies at a fixed offset.

#include "ndimage/footprint.hpp"

namespace sinter::detail::ndimage {

class Grid {
 public:
  /// The neighbours are a footprint that reads the same both ways.
  Grid(Term array, Footprint neighbours, std::string_view caller);
  /// Checks that the structure is such a footprint, of size 3.
  Grid(const Term& array, const Window& structure, std::string_view caller);

  /// With the margin.
  int64_t size() const { return element_count(wide_); }
  Term laid_out(const Term& array, const Scalar& margin = 0) const;
  /// The way back.
  Term cut_out(const Term& flat) const;

  /// Of the neighbours, in order. The first half come before the element.
  const std::vector<int>& offsets() const { return offsets_; }
  std::vector<int> earlier_offsets() const;
  /// Whether some neighbour of an element lies outside the array.
  Term borders_on_outside() const;

 private:
  Term array_;
  Footprint neighbours_;
  Shape wide_;
  std::vector<int> offsets_;
};

}  // namespace sinter::detail::ndimage
