#include "ndimage/grid.hpp"

#include "base/containers.hpp"

namespace sinter::detail::ndimage {
namespace {

Footprint checked_structure(const Term& array, const Window& structure, std::string_view caller) {
  Footprint footprint = Footprint::of(structure, array, 0, caller);
  if (!all_of(footprint.shape, [](int64_t size) { return size == 3; }) || footprint.mask != footprint.mirrored().mask) {
    throw ShapeError(fmt::format("{}: the structure, of shape {}, must have a size of 3 and read the same both ways",
                                 caller, to_string(footprint.shape)));
  }
  return footprint;
}

}  // namespace

Grid::Grid(const Term& array, const Window& structure, std::string_view caller)
    : Grid(array, checked_structure(array, structure, caller), caller) {}

Grid::Grid(Term array, Footprint neighbours, std::string_view caller)
    : array_(std::move(array)), neighbours_(std::move(neighbours)), wide_(array_.shape()) {
  double size = 1;
  for (size_t axis = 0; axis < wide_.size(); ++axis)
    size *= static_cast<double>(wide_[axis] += neighbours_.shape[axis] - 1);
  if (size > 0x1p31 - 0x1p24) {
    throw ShapeError(fmt::format("{}: the shape {} has, with a margin, more than the limit of 2^31 - 2^24 elements",
                                 caller, to_string(array_.shape())));
  }
  const Shape strides = strides_of(wide_);
  const int64_t centre = offset_of(neighbours_.centre, strides);
  neighbours_.for_each_tap([&](const Shape& at) {
    if (at != neighbours_.centre) offsets_.push_back(static_cast<int>(offset_of(at, strides) - centre));
  });
}

Term Grid::laid_out(const Term& array, const Scalar& margin) const {
  std::vector<PadWidth> widths;
  for (const int64_t reach : neighbours_.centre) widths.emplace_back(reach, reach);
  return Term(pad(array.broadcast(array_.shape()), widths, Border::constant, margin)).flat();
}

Term Grid::cut_out(const Term& flat) const { return tap(flat.reshaped(wide_), neighbours_.shape, neighbours_.centre); }

std::vector<int> Grid::earlier_offsets() const {
  return {offsets_.begin(), offsets_.begin() + std::ssize(offsets_) / 2};
}

Term Grid::borders_on_outside() const {
  Shape margins = std::vector(array_.rank(), 0);
  neighbours_.for_each_tap([&](const Shape& at) {
    for (size_t axis = 0; axis < at.size(); ++axis)
      margins[axis] = std::max(margins[axis], at[axis] - neighbours_.centre[axis]);
  });
  return is_near_border(array_, margins);
}

}  // namespace sinter::detail::ndimage
