#pragma once

// Each marks a result of `linalg` with its derivative, in terms of the other functions. The operands have their own
// axes.

#include "api/derivatives/marks.hpp"
#include "sinter/linalg.hpp"

namespace sinter::detail::matrices {

struct Triangular {
  linalg::Triangle triangle;
  linalg::Diagonal diagonal;
};

/// `b` has matrices.
Handle as_solution(Handle x, const Handle& a, const Handle& b, std::optional<Triangular> triangular);
Handle as_inverse(Handle inverse, const Handle& a);
Handle as_determinant(Handle value, const Handle& a, bool is_logarithm);
Handle as_cholesky_factor(Handle factor, const Handle& a, linalg::Triangle which);
Handle as_pseudo_inverse(Handle inverse, const Handle& a);
Handle as_least_squares(Handle x, const Handle& a, const Handle& b, double rcond);
Results as_qr(Results parts, const Handle& a);
Results as_eigensystem(Results parts, const Handle& a, linalg::Triangle read);
Results as_svd(Results parts, const Handle& a);

}  // namespace sinter::detail::matrices
