#pragma once

#include "api/term.hpp"

namespace sinter::detail {

/// The full convolution of two floating vectors of one type. A result that meets a NaN or an infinity is NaN.
Term convolve_by_transforms(const Term& a, const Term& b);

}  // namespace sinter::detail
