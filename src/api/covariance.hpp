#pragma once

#include <vector>

#include "base/types.hpp"

namespace sinter::detail {

/// A matrix L whose L L' is the covariance, as nearly as the rounding of `type` allows. Both are row-major. Throws
/// unless the covariance is symmetric and positive semidefinite.
std::vector<double> covariance_factor(const std::vector<double>& covariance, size_t size, DType type);

}  // namespace sinter::detail
