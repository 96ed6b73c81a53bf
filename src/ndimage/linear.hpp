#pragma once

#include "ndimage/footprint.hpp"

namespace sinter::detail::ndimage {

using Weights = std::vector<double>;

/// Correlates along each axis in turn with an odd count of weights that read the same both ways, or the same but for
/// their sign. An axis with none is left alone. It computes in the array's own floating type.
Term correlate_each_axis(const Term& array, const std::vector<Weights>& weights, const Frame& frame);

/// Their sum along the first `axes`.
Term second_differences(const Term& array, size_t axes, const Frame& frame);

}  // namespace sinter::detail::ndimage
