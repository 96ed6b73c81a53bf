#pragma once

#include "ndimage/support.hpp"

namespace sinter::detail::ndimage {

/// As `rotate`, in the plane of the first two axes, and in the type that `sample` gives.
Term rotated(const Term& array, double degrees, bool reshapes, const Spline& spline, std::string_view caller);

}  // namespace sinter::detail::ndimage
