#pragma once

// The Array API's extension for linear algebra, and some more. A matrix is the last two axes, and the others are a
// batch. Integers are taken as doubles. A singular or indefinite matrix is a LinAlgError when the result is read.

#include <cstdint>
#include <optional>

#include "sinter/assembly.hpp"
#include "sinter/linear_algebra.hpp"

namespace sinter::linalg {

/// Which triangle of a matrix is meant. The other is not read.
enum class Triangle : std::uint8_t { lower, upper };
/// Whether a triangle's diagonal is read, or taken for ones.
enum class Diagonal : std::uint8_t { stored, unit };
/// Whether Q has as many columns as the matrix needs, or is square.
enum class QrMode : std::uint8_t { reduced, complete };

/// Of a norm: a number, which may be infinite; `fro`; `nuc`; or `none` for the usual one.
struct Order {
  enum class Kind : std::uint8_t { usual, number, frobenius, nuclear };

  constexpr Order(None /*usual*/ = none) {}
  template <detail::Real R>
  constexpr Order(R number) : kind(Kind::number), value(static_cast<double>(number)) {}
  constexpr explicit Order(Kind named) : kind(named) {}

  Kind kind = Kind::usual;
  double value = 2;
};
inline constexpr Order fro{Order::Kind::frobenius}, nuc{Order::Kind::nuclear};

template <class T>
struct QR {
  Array<T> Q, R;
};

template <class T>
struct SVD {
  Array<T> U;
  Array<detail::PartOf<T>> S;
  Array<T> Vh;
};

/// The vectors are columns.
template <class Value, class T>
struct Eigensystem {
  Array<Value> eigenvalues;
  Array<T> eigenvectors;
};

template <class T>
struct SignedLogDeterminant {
  Array<T> sign;
  Array<detail::PartOf<T>> logabsdet;
};

template <class T>
struct LeastSquares {
  Array<T> solution;
  /// For each column, the sum of the squared residuals.
  Array<detail::PartOf<T>> residuals;
  Array<std::int64_t> rank;
  Array<detail::PartOf<T>> singular_values;
};

}  // namespace sinter::linalg

namespace sinter::detail {

template <class T, class U>
using Solution = Average<Promoted<T, U>>;

/// Each gives its results in the order of its struct. With no vectors wanted, those are null.
namespace matrices {
using Results = std::array<Handle, 4>;

Handle solve(Handle a, Handle b);
Handle solve_triangular(Handle a, Handle b, linalg::Triangle triangle, linalg::Diagonal diagonal);
Handle solve_tridiagonal(Handle lower, Handle diagonal, Handle upper, Handle b);
Handle inv(Handle a);
Handle det(Handle a);
Results slogdet(Handle a);
Handle cholesky(Handle a, linalg::Triangle triangle);
Results qr(Handle a, linalg::QrMode mode);
Results eigh(Handle a, linalg::Triangle triangle, bool with_vectors);
Results eig(Handle a, bool with_vectors);
Results svd(Handle a, bool with_vectors, bool full_matrices);
Results lstsq(Handle a, Handle b, std::optional<double> rcond);
Handle pinv(Handle a, std::optional<Operand> rtol);
Handle matrix_rank(Handle a, std::optional<Operand> rtol);
Handle matrix_power(Handle a, std::int64_t power);
Handle cross(Handle a, Handle b, std::int64_t axis);
Handle vector_norm(Handle a, const Axes& axes, linalg::Order order, KeepDims keep);
Handle matrix_norm(Handle a, linalg::Order order, KeepDims keep);
Handle norm(Handle a, linalg::Order order, const Axes& axes, KeepDims keep);
}  // namespace matrices

}  // namespace sinter::detail

namespace sinter::linalg {

using sinter::matmul, sinter::matrix_transpose, sinter::outer, sinter::tensordot, sinter::vecdot;

/// The `x` with `matmul(a, x) == b`, by elimination with partial pivoting. `b` is a vector, or matrices.
template <class T, class U>
Array<detail::Solution<T, U>> solve(Array<T> a, Array<U> b) {
  return detail::wrap<detail::Solution<T, U>>(
      detail::matrices::solve(detail::Access::take(a), detail::Access::take(b)));
}

template <class T, class U>
Array<detail::Solution<T, U>> solve_triangular(Array<T> a, Array<U> b, Triangle triangle = Triangle::upper,
                                               Diagonal diagonal = Diagonal::stored) {
  return detail::wrap<detail::Solution<T, U>>(
      detail::matrices::solve_triangular(detail::Access::take(a), detail::Access::take(b), triangle, diagonal));
}

/// Along the last axis, with partial pivoting. All four broadcast. The first of `lower` and the last of `upper` are
/// unused.
template <class L, class D, class U, class B>
auto solve_tridiagonal(Array<L> lower, Array<D> diagonal, Array<U> upper, Array<B> b) {
  return detail::wrap<detail::Solution<detail::Promoted<L, D>, detail::Promoted<U, B>>>(
      detail::matrices::solve_tridiagonal(detail::Access::take(lower), detail::Access::take(diagonal),
                                          detail::Access::take(upper), detail::Access::take(b)));
}

template <class T>
Array<detail::Average<T>> inv(Array<T> a) {
  return detail::wrap<detail::Average<T>>(detail::matrices::inv(detail::Access::take(a)));
}

template <class T>
Array<detail::Average<T>> det(Array<T> a) {
  return detail::wrap<detail::Average<T>>(detail::matrices::det(detail::Access::take(a)));
}

template <class T>
SignedLogDeterminant<detail::Average<T>> slogdet(Array<T> a) {
  const detail::matrices::Results parts = detail::matrices::slogdet(detail::Access::take(a));
  return {detail::wrap<detail::Average<T>>(parts[0]), detail::wrap<detail::Spread<T>>(parts[1])};
}

/// The factor that fills that triangle, from the same triangle of `a`.
template <class T>
Array<detail::Average<T>> cholesky(Array<T> a, Triangle triangle = Triangle::lower) {
  return detail::wrap<detail::Average<T>>(detail::matrices::cholesky(detail::Access::take(a), triangle));
}

template <class T>
QR<detail::Average<T>> qr(Array<T> a, QrMode mode = QrMode::reduced) {
  const detail::matrices::Results parts = detail::matrices::qr(detail::Access::take(a), mode);
  return {detail::wrap<detail::Average<T>>(parts[0]), detail::wrap<detail::Average<T>>(parts[1])};
}

// From here to `matrix_rank`, all but large batches of small real matrices go to LAPACK on the host, and wait.

/// Of a Hermitian matrix, with the values in rising order.
template <class T>
Eigensystem<detail::Spread<T>, detail::Average<T>> eigh(Array<T> a, Triangle triangle = Triangle::lower) {
  const detail::matrices::Results parts = detail::matrices::eigh(detail::Access::take(a), triangle, true);
  return {detail::wrap<detail::Spread<T>>(parts[0]), detail::wrap<detail::Average<T>>(parts[1])};
}

template <class T>
Array<detail::Spread<T>> eigvalsh(Array<T> a, Triangle triangle = Triangle::lower) {
  return detail::wrap<detail::Spread<T>>(detail::matrices::eigh(detail::Access::take(a), triangle, false)[0]);
}

template <class T>
Eigensystem<detail::ComplexOf<T>, detail::ComplexOf<T>> eig(Array<T> a) {
  const detail::matrices::Results parts = detail::matrices::eig(detail::Access::take(a), true);
  return {detail::wrap<detail::ComplexOf<T>>(parts[0]), detail::wrap<detail::ComplexOf<T>>(parts[1])};
}

template <class T>
Array<detail::ComplexOf<T>> eigvals(Array<T> a) {
  return detail::wrap<detail::ComplexOf<T>>(detail::matrices::eig(detail::Access::take(a), false)[0]);
}

/// With the values in falling order.
template <class T>
SVD<detail::Average<T>> svd(Array<T> a, bool full_matrices = true) {
  const detail::matrices::Results parts = detail::matrices::svd(detail::Access::take(a), true, full_matrices);
  return {detail::wrap<detail::Average<T>>(parts[0]), detail::wrap<detail::Spread<T>>(parts[1]),
          detail::wrap<detail::Average<T>>(parts[2])};
}

template <class T>
Array<detail::Spread<T>> svdvals(Array<T> a) {
  return detail::wrap<detail::Spread<T>>(detail::matrices::svd(detail::Access::take(a), false, false)[1]);
}

/// The shortest `x` that brings `matmul(a, x)` nearest to `b`. Singular values up to `rcond` times the largest count as
/// 0.
template <class T, class U>
LeastSquares<detail::Solution<T, U>> lstsq(Array<T> a, Array<U> b, std::optional<double> rcond = {}) {
  using Result = detail::Solution<T, U>;
  const detail::matrices::Results parts =
      detail::matrices::lstsq(detail::Access::take(a), detail::Access::take(b), rcond);
  return {detail::wrap<Result>(parts[0]), detail::wrap<detail::PartOf<Result>>(parts[1]),
          detail::wrap<std::int64_t>(parts[2]), detail::wrap<detail::PartOf<Result>>(parts[3])};
}

/// Singular values up to `rtol` times the largest count as 0. By default that is the longer extent times the type's
/// `eps`.
template <class T, detail::ArrayOrNumber... R>
requires(sizeof...(R) <= 1) Array<detail::Average<T>> pinv(Array<T> a, R... rtol) {
  return detail::wrap<detail::Average<T>>(
      detail::matrices::pinv(detail::Access::take(a), {detail::to_operand(rtol)...}));
}

template <class T, detail::ArrayOrNumber... R>
requires(sizeof...(R) <= 1) Array<std::int64_t> matrix_rank(Array<T> a, R... rtol) {
  return detail::wrap<std::int64_t>(
      detail::matrices::matrix_rank(detail::Access::take(a), {detail::to_operand(rtol)...}));
}

/// Integers have no negative powers.
template <class T>
Array<T> matrix_power(Array<T> a, std::int64_t power) {
  return detail::wrap<T>(detail::matrices::matrix_power(detail::Access::take(a), power));
}

template <class T, class U>
Array<detail::Promoted<T, U>> cross(Array<T> a, Array<U> b, std::int64_t axis = -1) {
  return detail::wrap<detail::Promoted<T, U>>(
      detail::matrices::cross(detail::Access::take(a), detail::Access::take(b), axis));
}

template <class T>
Array<T> diagonal(Array<T> a, std::int64_t offset = 0) {
  return sinter::diagonal(std::move(a), offset, -2, -1);
}

template <class T>
Array<detail::Total<T>> trace(Array<T> a, std::int64_t offset = 0) {
  return sinter::trace(std::move(a), offset, -2, -1);
}

template <class T>
Array<detail::Spread<T>> vector_norm(Array<T> a, const Axes& axes = none, Order order = 2, KeepDims keep = {}) {
  return detail::wrap<detail::Spread<T>>(detail::matrices::vector_norm(detail::Access::take(a), axes, order, keep));
}

/// The orders 2, -2 and `nuc` need the singular values.
template <class T>
Array<detail::Spread<T>> matrix_norm(Array<T> a, Order order = fro, KeepDims keep = {}) {
  return detail::wrap<detail::Spread<T>>(detail::matrices::matrix_norm(detail::Access::take(a), order, keep));
}

/// NumPy's: a vector's norm along one axis, and a matrix's along two.
template <class T>
Array<detail::Spread<T>> norm(Array<T> a, Order order = none, const Axes& axes = none, KeepDims keep = {}) {
  return detail::wrap<detail::Spread<T>>(detail::matrices::norm(detail::Access::take(a), order, axes, keep));
}

}  // namespace sinter::linalg

namespace sinter {
using linalg::cross;
}
