#pragma once

// Small real matrices, with a term for each element. All then is element-wise work along the batch, and fuses.

#include <vector>

#include "api/term.hpp"

namespace sinter::detail::matrices {

/// Whether it pays to write out the elimination of matrices with so many columns beside them.
bool suits_unrolling(const Term& matrices, int64_t sides);

/// Each has the shape of the batch, and one more axis.
class Elements {
 public:
  explicit Elements(const Term& matrices);
  /// With one element for each whole row.
  static Elements by_rows(const Term& matrices);
  static Elements identity(const Term& element, size_t size);

  size_t rows() const { return rows_.size(); }
  size_t columns() const { return rows_[0].size(); }
  std::vector<Term>& operator[](size_t row) { return rows_[row]; }
  const std::vector<Term>& operator[](size_t row) const { return rows_[row]; }

  Term matrices() const;
  /// Puts the other's columns after its own.
  void extend(const Elements& other);
  Elements columns_from(size_t first, size_t end) const;
  Elements transposed() const;

 private:
  Elements() = default;

  std::vector<std::vector<Term>> rows_;
};

/// Side by side, on the last axis.
Term listed(const std::vector<Term>& elements);

/// Leaves U, by partial pivoting, and returns the sign of the exchanges. There may be more columns than rows.
Term eliminate(Elements& a);
/// For the columns beside an upper triangle.
Elements substitute_back(const Elements& a, bool has_unit_diagonal = false);
/// The upper factor, from the upper triangle.
Elements cholesky_factor(Elements a);

}  // namespace sinter::detail::matrices
