#include "ndimage/footprint.hpp"

#include <algorithm>

#include "base/containers.hpp"

namespace sinter::detail::ndimage {

Footprint::Footprint(const Shape& extents, const PerAxis& origin, std::string_view caller)
    : shape(whole_for_each_axis(extents, extents.size(), 1, max_footprint_size, caller, "the size")),
      centre(whole_for_each_axis(origin, extents.size(), -max_window_size, max_window_size, caller, "the origin")) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    centre[axis] += shape[axis] / 2;
    if (centre[axis] < 0 || centre[axis] >= shape[axis])
      throw Error(fmt::format("{}: the origin lies outside the window of shape {}", caller, to_string(shape)));
  }
}

Footprint Footprint::of(const Window& window, const Term& array, const PerAxis& origin, std::string_view caller) {
  if (!window.footprint && !window.sizes.empty())
    return {whole_for_each_axis(window.sizes, array.rank(), 1, max_window_size, caller, "the size"), origin, caller};
  if (!window.footprint) {
    Footprint cross = neighbours(array.rank(), 1, caller);
    cross.centre = Footprint(cross.shape, origin, caller).centre;
    return cross;
  }
  const Term given = window.footprint;
  if (given.rank() != array.rank() || given.size() > max_footprint_size) {
    throw ShapeError(fmt::format("{}: the footprint's shape {} must have the {} axes of {}, and at most 2^22 elements",
                                 caller, to_string(given.shape()), array.rank(), to_string(array.shape())));
  }
  Footprint footprint(given.shape(), origin, caller);
  const std::string bytes = download_bytes(given.as(DType::boolean));
  if (contains(bytes, '\0')) footprint.mask.assign(bytes.begin(), bytes.end());
  return footprint;
}

Footprint Footprint::neighbours(size_t rank, int64_t connectivity, std::string_view caller) {
  check_within(static_cast<double>(rank), 0, 13, caller, "the rank");  // 3^13 is within the limit of a footprint
  Footprint footprint(std::vector(rank, 3), 0, caller);
  if (connectivity >= static_cast<int64_t>(rank)) return footprint;
  std::vector<std::uint8_t> mask;
  footprint.for_each_tap([&](const Shape& at) {
    mask.push_back(std::count_if(at.begin(), at.end(), [](int64_t x) { return x != 1; }) <= connectivity ? 1 : 0);
  });
  footprint.mask = std::move(mask);
  return footprint;
}

Footprint Footprint::mirrored() const {
  Footprint turned = *this;
  std::reverse(turned.mask.begin(), turned.mask.end());
  for (size_t axis = 0; axis < shape.size(); ++axis) turned.centre[axis] = shape[axis] - 1 - centre[axis];
  return turned;
}

Footprint Footprint::along(size_t axis) const {
  Footprint line(std::vector(shape.size(), 1), 0, "");
  line.shape[axis] = shape[axis];
  line.centre[axis] = centre[axis];
  return line;
}

int64_t Footprint::tap_count() const {
  if (!is_box()) return std::ssize(mask) - std::count(mask.begin(), mask.end(), 0);
  int64_t count = 1;
  for (const int64_t extent : shape) count = std::min(count * extent, int64_t{1} << 40);
  return count;
}

void Footprint::for_each_tap(const std::function<void(const Shape&)>& take) const {
  Shape at = std::vector(shape.size(), 0);
  for (size_t place = 0; place < static_cast<size_t>(element_count(shape)); ++place) {
    if (is_box() || mask[place] != 0) take(at);
    for (size_t axis = at.size(); axis-- > 0 && ++at[axis] == shape[axis];) at[axis] = 0;
  }
}

Term padded(const Term& array, const Footprint& footprint, const Frame& frame) {
  std::vector<PadWidth> widths;
  for (size_t axis = 0; axis < array.rank(); ++axis)
    widths.emplace_back(footprint.centre[axis], footprint.shape[axis] - 1 - footprint.centre[axis]);
  return pad(array, widths, frame.border, number_in(array.type(), frame.constant));
}

Term tap(const Term& wide, const Shape& window, const Shape& at) {
  std::vector<AxisRule> rules = identity_rules(window);
  Shape shape = wide.shape();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    rules[axis].start = at[axis];
    shape[axis] -= window[axis] - 1;
  }
  return view(wide, shape, std::move(rules));
}

TapTable TapTable::of(const Term& wide, const Footprint& footprint) {
  const Shape strides = strides_of(wide.shape());
  const Shape shape = tap(wide, footprint.shape, footprint.centre).shape();
  std::vector<int64_t> entries;
  footprint.for_each_tap([&](const Shape& at) { entries.push_back(offset_of(at, strides)); });
  size_t axes = shape.empty() ? 0 : shape.size() - 1;
  while (axes > 0 && footprint.shape[axes] == 1) --axes;
  for (size_t axis = axes; axis-- > 0;) entries.insert(entries.end(), {shape[axis], strides[axis]});
  return {shape, static_cast<int64_t>(axes), element_count(axes_between(shape, axes)), footprint.tap_count(),
          upload_beside(wide, entries)};
}

}  // namespace sinter::detail::ndimage
