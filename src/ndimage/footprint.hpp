#pragma once

// The elements that a filter reads round each of its results. They are its taps.

#include "ndimage/support.hpp"

namespace sinter::detail::ndimage {

struct Footprint {
  /// All of a box. An even side reaches further back than forwards.
  Footprint(const Shape& extents, const PerAxis& origin, std::string_view caller);
  /// With neither sizes nor a mask, the window is an element and the neighbours that share a face with it.
  static Footprint of(const Window& window, const Term& array, const PerAxis& origin, std::string_view caller);
  /// An element, and the neighbours that lie off it along at most `connectivity` axes.
  static Footprint neighbours(size_t rank, int64_t connectivity, std::string_view caller);

  /// Turned about the result's place, as a convolution or a dilation reads.
  Footprint mirrored() const;
  /// Only its extent along one axis.
  Footprint along(size_t axis) const;

  bool is_box() const { return mask.empty(); }
  int64_t tap_count() const;
  /// Calls `take` with each tap's coordinates in the box, in row-major order.
  void for_each_tap(const std::function<void(const Shape&)>& take) const;

  Shape shape;
  /// The result's coordinates in the box.
  Shape centre;
  std::vector<std::uint8_t> mask;
};

/// The array with room for the footprint round each element.
Term padded(const Term& array, const Footprint& footprint, const Frame& frame);
/// One tap of every window of a padded array.
Term tap(const Term& wide, const Shape& window, const Shape& at);

/// The windows of a padded array, as a routine walks them. So one text serves every footprint.
struct TapTable {
  static TapTable of(const Term& wide, const Footprint& footprint);

  int64_t rows() const { return element_count(shape) / width; }

  /// That of the result.
  Shape shape;
  /// The axes from the last that is filtered make up a row, as a picture's width and channels do. These come before.
  int64_t axes, width, taps;
  /// The offset of each tap, and then the extent and the stride of each of those axes, innermost first.
  Term entries;
};

}  // namespace sinter::detail::ndimage
