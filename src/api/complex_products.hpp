#pragma once

// Products of complex numbers mix their parts, which a reduction or a scan cannot. These take a step for each doubling.

#include "api/term.hpp"

namespace sinter::detail {

/// Along the last axis, which keeps an extent of 1.
Term complex_product(const Term& factors);
Term complex_running_product(const Term& factors, size_t axis);

}  // namespace sinter::detail
