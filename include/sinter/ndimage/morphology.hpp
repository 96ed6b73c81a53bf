#pragma once

#include "sinter/ndimage/arguments.hpp"

namespace sinter {

namespace detail::ndimage {
enum class Morphing : std::uint8_t { erosion, dilation, opening, closing, white_tophat, black_tophat, gradient };

Handle binary_structure(int rank, int connectivity);
Handle grey_morphology(Morphing how, const Handle& array, const Window& window, const Frame& frame);
Handle binary_morphology(Morphing how, Handle mask, const Window& structure, int iterations, const Frame& frame);
Handle binary_fill_holes(Handle mask, const Window& structure);
}  // namespace detail::ndimage

namespace ndimage {

/// A footprint of size 3: the centre, and the neighbours that lie off it along at most `connectivity` axes.
inline Array<bool> generate_binary_structure(int rank, int connectivity) {
  return detail::wrap<bool>(detail::ndimage::binary_structure(rank, connectivity));
}

#define SINTER_GREY(name, how)                                                                                        \
  template <detail::Real T>                                                                                           \
  Array<T> name(const Array<T>& a, const Window& window, Border border = Border::symmetric, double constant = 0) {    \
    return detail::wrap<T>(detail::ndimage::grey_morphology(detail::ndimage::Morphing::how, detail::share(a), window, \
                                                            {border, constant}));                                     \
  }
SINTER_GREY(grey_erosion, erosion)
SINTER_GREY(grey_dilation, dilation)
SINTER_GREY(grey_opening, opening)
SINTER_GREY(grey_closing, closing)
SINTER_GREY(white_tophat, white_tophat)
SINTER_GREY(black_tophat, black_tophat)
SINTER_GREY(morphological_gradient, gradient)
#undef SINTER_GREY

// An element is true if it is not 0. With no structure, an element's neighbours are those that share a face with it.
// Fewer than one iteration means as many as change anything, and waits.
#define SINTER_BINARY(name, how)                                                                                      \
  template <detail::Real T>                                                                                           \
  Array<bool> name(const Array<T>& mask, const Window& structure = {}, int iterations = 1, bool outside = false) {    \
    return detail::wrap<bool>(detail::ndimage::binary_morphology(detail::ndimage::Morphing::how, detail::share(mask), \
                                                                 structure, iterations,                               \
                                                                 {Border::constant, outside ? 1.0 : 0.0}));           \
  }
SINTER_BINARY(binary_erosion, erosion)
SINTER_BINARY(binary_dilation, dilation)
SINTER_BINARY(binary_opening, opening)
SINTER_BINARY(binary_closing, closing)
#undef SINTER_BINARY

/// Sets what cannot be reached from outside. The structure is as for `label`.
template <detail::Real T>
Array<bool> binary_fill_holes(const Array<T>& mask, const Window& structure = {}) {
  return detail::wrap<bool>(detail::ndimage::binary_fill_holes(detail::share(mask), structure));
}

}  // namespace ndimage
}  // namespace sinter
