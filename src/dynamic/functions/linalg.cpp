#include "sinter/linalg.hpp"

#include <fmt/core.h>

#include "api/term.hpp"
#include "dynamic/table.hpp"

namespace sinter::detail::dynamic {

template <>
inline constexpr std::string_view choices<linalg::QrMode> = "reduced complete";
template <>
inline constexpr std::string_view choices<linalg::Triangle> = "L U";

template <>
struct Convert<linalg::Order> {
  static constexpr Kind kind = Kind::anything;
  static linalg::Order from(const Argument& argument) {
    if (argument.value.is_none()) return none;
    if (!argument.value.get<std::string>()) return as<double>(argument);
    return choice_of(argument, "fro nuc") == 0 ? linalg::fro : linalg::nuc;
  }
};

namespace {

using Arrays = std::vector<Handle>;
using linalg::Order, linalg::Triangle;
namespace of = matrices;

/// Those that it has.
Arrays listed(const of::Results& results) {
  return {results.begin(), std::find(results.begin(), results.end(), nullptr)};
}

Triangle upper_if(bool is_upper) { return is_upper ? Triangle::upper : Triangle::lower; }

Handle contracted(Handle a, Handle b, Argument axes) {
  if (!axes.value.get<List>()) return tensordot(std::move(a), std::move(b), as<int64_t>(axes));
  List& both = *axes.value.get<List>();
  if (both.size() != 2) axes.refuse("a count, or the axes of each array");
  return tensordot(std::move(a), std::move(b), as<Shape>(axes.with(both[0])), as<Shape>(axes.with(both[1])));
}

Handle diagonal_sum(Handle x, int64_t offset, int64_t first, int64_t second, std::optional<DType> type) {
  return to_array(call("sum", {diagonal(std::move(x), offset, first, second), int64_t{-1}, type ? *type : Value()}));
}

}  // namespace

Functions linalg_functions() {
  return {
      {"matmul(x1, x2)", "`x1 @ x2`: over the last two axes, with the others broadcast.", matmul},
      {"dot(a, b)", "Sums over the last axis of `a` and the last but one, or the only one, of `b`.", dot},
      {"inner(a, b)", "Sums over the last axis of each.", inner},
      {"outer(a, b)", "Each element of `a`, down the rows, times each of `b`.", outer},
      {"vdot(a, b)", "The sum of `conj(a) * b`, with both made flat.",
       +[](Handle a, Handle b) { return vecdot(Term(std::move(a)).flat(), Term(std::move(b)).flat(), -1); }},
      {"vecdot(x1, x2, *, axis=-1)", "The sum of `conj(x1) * x2` along an axis.", vecdot},
      {"tensordot(x1, x2, axes=2)", "Sums over some axes of each.", contracted},
      {"einsum(subscripts, *operands, optimize=True)",
       "Sums of products in Einstein's notation, always in the order that needs the fewest multiplications.",
       +[](const std::string& subscripts, const Arrays& operands, Argument /*optimize*/) {
         if (operands.empty()) throw Error("einsum: there are no operands");
         return einsum(subscripts, operands);
       }},
      {"kron(a, b)", "A block for each element of `a`: that times `b`.", kron},
      {"trace(x, offset=0, axis1=0, axis2=1, dtype=None)", "The sum of a diagonal.", diagonal_sum},

      {"linalg.outer(x1, x2)", "The outer product of two vectors.",
       +[](Handle a, Handle b) {
         if (shape_of(a).size() != 1 || shape_of(b).size() != 1) throw ShapeError("outer: both must be vectors");
         return outer(std::move(a), std::move(b));
       }},
      {"linalg.diagonal(x, *, offset=0)", "A diagonal of each matrix.",
       +[](Handle x, int64_t offset) { return diagonal(std::move(x), offset, -2, -1); }},
      {"linalg.trace(x, *, offset=0, dtype=None)", "The sum of a diagonal of each matrix.",
       +[](Handle x, int64_t offset, std::optional<DType> type) {
         return diagonal_sum(std::move(x), offset, -2, -1, type);
       }},
      {"linalg.cross(x1, x2, *, axis=-1)", "The cross product of vectors of three elements.", of::cross},
      {"linalg.solve(x1, x2)", "The `x` with `x1 @ x == x2`. A singular matrix is an error when that is read.",
       of::solve},
      {"linalg.solve_triangular(a, b, *, lower=False, unit_diagonal=False)", "`solve`, with one triangle of `a`.",
       +[](Handle a, Handle b, bool is_lower, bool is_unit) {
         return of::solve_triangular(std::move(a), std::move(b), upper_if(!is_lower),
                                     is_unit ? linalg::Diagonal::unit : linalg::Diagonal::stored);
       }},
      {"linalg.solve_tridiagonal(lower, diagonal, upper, b)",
       "Along the last axis. The first of `lower` and the last of `upper` are unused.", of::solve_tridiagonal},
      {"linalg.inv(x)", "The inverse.", of::inv},
      {"linalg.det(x)", "The determinant.", of::det},
      {"linalg.slogdet(x) -> sign logabsdet", "The determinant's sign, and the logarithm of its size.",
       +[](Handle x) { return listed(of::slogdet(std::move(x))); }},
      {"linalg.cholesky(x, *, upper=False)", "The factor that fills one triangle, from the same triangle of `x`.",
       +[](Handle x, bool is_upper) { return of::cholesky(std::move(x), upper_if(is_upper)); }},
      {"linalg.qr(x, mode='reduced') -> Q R",
       "An orthonormal and a triangular factor. The mode is reduced or complete.",
       +[](Handle x, linalg::QrMode mode) { return listed(of::qr(std::move(x), mode)); }},
      {"linalg.eigh(x, UPLO='L') -> eigenvalues eigenvectors",
       "Of a Hermitian matrix, with the values in rising order. It may run on the host, and wait.",
       +[](Handle x, Triangle triangle) { return listed(of::eigh(std::move(x), triangle, true)); }},
      {"linalg.eigvalsh(x, UPLO='L')", "Only the values of `eigh`.",
       +[](Handle x, Triangle triangle) { return of::eigh(std::move(x), triangle, false)[0]; }},
      {"linalg.eig(x) -> eigenvalues eigenvectors",
       "Of any square matrix, always complex. It runs on the host, and waits.",
       +[](Handle x) { return listed(of::eig(std::move(x), true)); }},
      {"linalg.eigvals(x)", "Only the values of `eig`.", +[](Handle x) { return of::eig(std::move(x), false)[0]; }},
      {"linalg.svd(x, full_matrices=True, compute_uv=True) -> U S Vh",
       "The singular value decomposition, with the values in falling order. It may run on the host, and wait.",
       +[](Handle x, bool is_full, bool with_vectors) -> Value {
         const of::Results parts = of::svd(std::move(x), with_vectors, is_full && with_vectors);
         return with_vectors ? Value(listed(parts)) : parts[1];
       }},
      {"linalg.svdvals(x)", "Only the values of `svd`.",
       +[](Handle x) { return of::svd(std::move(x), false, false)[1]; }},
      {"linalg.lstsq(a, b, rcond=None) -> solution residuals rank singular_values",
       "The shortest `x` that brings `a @ x` nearest to `b`, by way of `svd`.",
       +[](Handle a, Handle b, std::optional<double> rcond) {
         return listed(of::lstsq(std::move(a), std::move(b), rcond));
       }},
      {"linalg.pinv(x, rtol|rcond=None)", "The pseudo-inverse, by way of `svd`.", of::pinv},
      {"linalg.matrix_rank(x, *, rtol=None)", "How many singular values exceed `rtol` times the largest.",
       of::matrix_rank},
      {"linalg.matrix_power(x, n)", "A whole power.", of::matrix_power},
      {"linalg.vector_norm(x, *, axis=None, ord=2, keepdims=False)", "The norm of vectors.", of::vector_norm},
      {"linalg.matrix_norm(x, *, ord='fro', keepdims=False)", "The norm of each matrix.", of::matrix_norm},
      {"linalg.norm(x, ord=None, axis=None, keepdims=False)",
       "A vector's norm along one axis, or a matrix's along two.", of::norm},
      {"linalg.cond(x)", "The largest singular value over the least.",
       +[](Handle x) -> Handle {
         const Term values = of::svd(std::move(x), false, false)[1];
         return values.along(values.rank() - 1, 0) / values.along(values.rank() - 1, -1);
       }},
  };
}

}  // namespace sinter::detail::dynamic
