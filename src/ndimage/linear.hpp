#pragma once

#include "ndimage/footprint.hpp"

namespace sinter::detail::ndimage {

using Weights = std::vector<double>;

struct Weighing {
  /// So that a tap with no weight does not spread its NaN.
  bool skips_zeros = false;
  /// If it is 1 or 2, each tap is measured from the one numbered `base`, and raised to this. In a flat patch that is
  /// exactly 0.
  int power = 0;
  int64_t base = 0;
};

/// The sum of each window of a padded array, by weights that have the window's shape.
Term weigh_windows(const Term& wide, const Term& weights, const Weighing& how);

/// Correlates along each axis in turn with an odd count of weights that read the same both ways, or the same but for
/// their sign. An axis with none is left alone. It computes in the array's own floating type.
Term correlate_each_axis(const Term& array, const std::vector<Weights>& weights, const Frame& frame);

/// Their sum along the first `axes`.
Term second_differences(const Term& array, size_t axes, const Frame& frame);

}  // namespace sinter::detail::ndimage
