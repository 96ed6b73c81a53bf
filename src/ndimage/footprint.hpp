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
/// The windows of a padded array, with a last axis for each of the window's that is longer than 1.
Term windows(const Term& wide, const Shape& window);
/// Those last axes.
Shape window_axes(const Shape& window);

}  // namespace sinter::detail::ndimage
