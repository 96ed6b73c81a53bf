#pragma once

// Labelled objects, as in scikit-image. Every axis is a side, and none holds channels. With a `connectivity` of 1,
// neighbours share a face; with the array's rank, a corner will do.

#include "sinter/image/pixels.hpp"
#include "sinter/ndimage/objects.hpp"

namespace sinter::detail::pictures {
/// In the order of the members of `Regions`. Those that do not apply are empty. A count says that just the labels up to
/// it are present.
std::vector<Handle> regionprops(const Handle& labels, const Handle& intensity,
                                std::optional<std::int64_t> count = std::nullopt);
Handle remove_small_objects(const Handle& objects, std::int64_t min_size, int connectivity);
Handle clear_border(const Handle& objects, std::int64_t buffer_size);
Handle watershed(const Handle& height, const Handle& markers, const Handle& mask, int connectivity);
}  // namespace sinter::detail::pictures

namespace sinter::image {

/// A row for each label that is present, in order. Only the members that are read are computed.
struct Regions {
  Array<std::int64_t> label, area;
  Array<double> centroid;
  /// The first coordinate along each axis, and then the end along each.
  Array<std::int64_t> bbox;
  /// The share of the box that is filled, and the diameter of a ball of the same area.
  Array<double> extent, equivalent_diameter_area;
  /// These need an intensity. If that has channels, so do they.
  Array<double> intensity_mean, intensity_min, intensity_max, centroid_weighted;
  /// These need two axes. The last four are of the ellipse with the same second moments.
  Array<double> perimeter, axis_major_length, axis_minor_length, eccentricity, orientation;
};

}  // namespace sinter::image

namespace sinter::detail::pictures {
image::Regions regions_of(std::vector<Handle> members);
}  // namespace sinter::detail::pictures

namespace sinter::image {

/// It waits to learn which labels are present.
template <std::integral L>
Regions regionprops(const Array<L>& labels) {
  return detail::pictures::regions_of(detail::pictures::regionprops(detail::share(labels), nullptr));
}

template <std::integral L, Pixel T>
Regions regionprops(const Array<L>& labels, const Array<T>& intensity) {
  return detail::pictures::regions_of(detail::pictures::regionprops(detail::share(labels), detail::share(intensity)));
}

/// The result of `label` says which are, so these need not wait.
inline Regions regionprops(const ndimage::Labelled& objects) {
  return detail::pictures::regions_of(
      detail::pictures::regionprops(detail::share(objects.labels), nullptr, objects.count));
}

template <Pixel T>
Regions regionprops(const ndimage::Labelled& objects, const Array<T>& intensity) {
  return detail::pictures::regions_of(
      detail::pictures::regionprops(detail::share(objects.labels), detail::share(intensity), objects.count));
}

/// Clears the objects of a mask, or the labels, that have fewer than `min_size` elements. For labels it waits.
template <std::integral L>
Array<L> remove_small_objects(const Array<L>& objects, std::int64_t min_size = 64, int connectivity = 1) {
  return detail::wrap<L>(detail::pictures::remove_small_objects(detail::share(objects), min_size, connectivity));
}

/// Clears each connected part of a mask, or of a label, that comes within `buffer_size` of the outermost elements.
template <std::integral L>
Array<L> clear_border(const Array<L>& objects, std::int64_t buffer_size = 0) {
  return detail::wrap<L>(detail::pictures::clear_border(detail::share(objects), buffer_size));
}

/// Floods the heights from the markers that are not 0, within the mask. An element takes the label of the neighbour
/// that the flood reaches at the lowest level; of those, in the fewest steps since it last rose; and of those, the
/// first in row-major order. It waits.
template <Pixel T, std::integral L>
Array<L> watershed(const Array<T>& height, const Array<L>& markers, const Array<bool>& mask, int connectivity = 1) {
  return detail::wrap<L>(
      detail::pictures::watershed(detail::share(height), detail::share(markers), detail::share(mask), connectivity));
}

template <Pixel T, std::integral L>
Array<L> watershed(const Array<T>& height, const Array<L>& markers, int connectivity = 1) {
  return detail::wrap<L>(
      detail::pictures::watershed(detail::share(height), detail::share(markers), nullptr, connectivity));
}

}  // namespace sinter::image
