#pragma once

// Eigenvalues and singular values on the host, by LAPACK if the library is built with it. Each of these waits. A matrix
// that is not finite gives NaN.

#include "api/linalg/batch.hpp"
#include "sinter/linalg.hpp"

namespace sinter::detail::matrices {

bool has_lapack();

/// From the lower triangle.
Results lapack_eigh(const Batch& batch, const Term& matrices, bool with_vectors);
/// Of complex matrices.
Results lapack_eig(const Batch& batch, const Term& matrices, bool with_vectors);
Results lapack_svd(const Batch& batch, const Term& matrices, bool with_vectors, bool full_matrices);

}  // namespace sinter::detail::matrices
