#pragma once

// Factorisations of batches of any matrices, a panel of columns at a time. A group of items factors the panel, and a
// product then brings the rest up to date. What is left of a matrix is a new array at each step.

#include <vector>

#include "api/term.hpp"

namespace sinter::detail::matrices {

/// Gaussian elimination with partial pivoting, of square matrices that may have more columns beside them.
class Elimination {
 public:
  explicit Elimination(Term matrices);

  /// The diagonal of U.
  Term pivots() const;
  /// Of the exchanges of rows.
  Term sign() const { return sign_; }
  /// For the columns beside the matrix.
  Term solution() const;

 private:
  /// Some rows of U: a factored panel, and all to the right of it.
  struct Rows {
    Term panel, rest;
  };

  std::vector<Rows> rows_;
  Term sign_;
};

Term solve_lower(const Term& lower, Term sides, bool has_unit_diagonal);

/// The upper factor, from the upper triangle.
Term cholesky_factor(const Term& matrices);

/// Householder's QR.
class Reflections {
 public:
  explicit Reflections(const Term& matrices);

  /// With as many rows as the matrices have columns, or rows if those are fewer.
  Term upper() const { return upper_; }
  /// That many of the columns of Q.
  Term orthogonal(int64_t columns) const;

 private:
  /// They make 1 - V F V*.
  struct Block {
    Term vectors, factor;
  };

  std::vector<Block> blocks_;
  Term upper_;
};

/// The same R, but for its signs. Tall matrices are cut into bands, which are factored side by side.
Term upper_factor(const Term& matrices);

}  // namespace sinter::detail::matrices
