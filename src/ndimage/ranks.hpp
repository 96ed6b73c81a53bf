#pragma once

#include "ndimage/footprint.hpp"

namespace sinter::detail::ndimage {

/// The least or the largest of the taps round each element.
Term extreme_in(Combiner which, const Term& array, const Footprint& footprint, const Frame& frame);

}  // namespace sinter::detail::ndimage
