#pragma once

// Eigenvalues and singular values of small real matrices on the device, by a fixed count of Jacobi's sweeps.

#include "api/term.hpp"
#include "sinter/linalg.hpp"

namespace sinter::detail::matrices {

bool suits_jacobi(const Term& matrices);

/// From the lower triangle.
Results jacobi_eigh(const Term& matrices, bool with_vectors);
/// With full matrices.
Results jacobi_svd(const Term& matrices, bool with_vectors);

}  // namespace sinter::detail::matrices
