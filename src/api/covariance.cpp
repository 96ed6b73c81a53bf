#include "api/covariance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

/// Cholesky's factorisation, a column at a time. Sizes are relative to the variances, so that units do not matter.
class Cholesky {
 public:
  Cholesky(const std::vector<double>& covariance, size_t size)
      : factor(covariance.size()), covariance_(covariance), size_(size), left_(size) {
    std::iota(left_.begin(), left_.end(), 0);
    for (const size_t row : left_) unexplained_.push_back(covariance[row * size + row]);
  }

  /// A variable that the earlier ones explain gets a column of zeros.
  void eliminate_in_order(double noise) {
    for (size_t pivot = 0; pivot < size_; ++pivot) {
      if (share_unexplained(pivot) > noise) eliminate(pivot, pivot + 1);
    }
  }

  /// Stable for a singular matrix too. What is left unexplained can be negative only through rounding, and so shows how
  /// much of the rest is noise.
  void eliminate_largest_first(double noise) {
    const auto is_less = [&](size_t a, size_t b) { return share_unexplained(a) < share_unexplained(b); };
    while (!left_.empty()) {
      const auto [least, most] = std::minmax_element(left_.begin(), left_.end(), is_less);
      if (share_unexplained(*most) <= std::max(noise, -share_unexplained(*least))) return;
      eliminate(*most, 0);
    }
  }

  /// Whether L L' is the covariance. Only the variables that have no column can be wrong.
  bool is_within(double tolerance) const {
    for (const size_t row : left_) {
      for (size_t column = 0; column < size_; ++column) {
        if (!(std::abs(rest(row, column, size_)) <= tolerance * scale(row, column))) return false;
      }
    }
    return true;
  }

  bool is_symmetric(double tolerance) const {
    for (size_t row = 0; row < size_; ++row) {
      for (size_t column = 0; column <= row; ++column) {
        const double gap = covariance_[row * size_ + column] - covariance_[column * size_ + row];
        if (!(std::abs(gap) <= tolerance * scale(row, column))) return false;
      }
    }
    return true;
  }

  std::vector<double> factor;

 private:
  double deviation(size_t row) const { return std::sqrt(covariance_[row * size_ + row]); }
  double scale(size_t row, size_t column) const { return deviation(row) * deviation(column); }
  double share_unexplained(size_t row) const { return deviation(row) > 0 ? unexplained_[row] / scale(row, row) : 0; }

  /// What the factor's first `columns` leave of an element.
  double rest(size_t row, size_t column, size_t columns) const {
    double value = covariance_[row * size_ + column];
    for (size_t k = 0; k < columns; ++k) value -= factor[row * size_ + k] * factor[column * size_ + k];
    return value;
  }

  void eliminate(size_t pivot, size_t first_row) {
    std::erase(left_, pivot);
    columns_used_ = std::max(columns_used_, pivot + 1);
    const double root = std::sqrt(unexplained_[pivot]);
    for (const size_t row : left_) {
      if (row < first_row) continue;
      const double element = factor[row * size_ + pivot] = rest(row, pivot, columns_used_) / root;
      unexplained_[row] -= element * element;
    }
    factor[pivot * size_ + pivot] = root;
  }

  const std::vector<double>& covariance_;
  size_t size_, columns_used_ = 0;
  std::vector<size_t> left_;         // the variables that have no column
  std::vector<double> unexplained_;  // of each variance
};

}  // namespace

std::vector<double> covariance_factor(const std::vector<double>& covariance, size_t size, DType type) {
  const double rounding = type == DType::f32 ? 0x1p-24 : 0x1p-53;
  const double noise = 4 * rounding;
  const double tolerance = 8 * static_cast<double>(size) * rounding;

  // Seeded draws depend on the factor, so it is the plain one wherever that is right.
  Cholesky plain(covariance, size);
  if (!plain.is_symmetric(tolerance))
    throw Error("multivariate_normal: the covariance is not symmetric, or a variance is negative or not finite");
  plain.eliminate_in_order(noise);
  if (plain.is_within(tolerance)) return plain.factor;

  Cholesky pivoted(covariance, size);
  pivoted.eliminate_largest_first(noise);
  // Half the digits, as NumPy asks.
  if (pivoted.is_within(std::max(tolerance, std::sqrt(rounding)))) return pivoted.factor;
  throw Error("multivariate_normal: the covariance is not positive semidefinite");
}

}  // namespace sinter::detail
