// Eigenvalues, singular values, and what is made of those.

#include <fmt/core.h>

#include "api/complex.hpp"
#include "api/linalg/batch.hpp"
#include "api/linalg/blocked.hpp"
#include "api/linalg/derivatives.hpp"
#include "api/linalg/jacobi.hpp"
#include "api/linalg/lapack.hpp"
#include "sinter/error.hpp"

namespace sinter::detail::matrices {
namespace {

Results all_restored(const Batch& batch, Results results) {
  for (Handle& result : results) result = result ? Handle(batch.restored(result)) : nullptr;
  return results;
}

/// Of empty matrices, which are their own vectors.
Results no_eigenvalues(const Term& matrices, DType type) {
  return {matrices.as(type).filled(axes_between(matrices.shape(), 0, 2), 0), matrices};
}

Results decomposed(const Batch& batch, const Term& a, bool with_vectors, bool full_matrices = false) {
  const int64_t rows = a.extent(-2), columns = a.extent(-1), count = std::min(rows, columns);
  if (a.size() > 0 && !suits_jacobi(a)) return lapack_svd(batch, a, with_vectors, full_matrices);
  Results parts = a.size() > 0 ? jacobi_svd(a, with_vectors)
                               : Results{identity_like(a, rows, rows), Term(real(a)).filled({batch.size(), count}, 0),
                                         identity_like(a, columns, columns)};
  if (with_vectors && !full_matrices)
    parts = {Term(parts[0]).along(2, slice(count)), parts[1], Term(parts[2]).along(1, slice(count))};
  return parts;
}

/// Whether each singular value counts. The tolerance has an axis for the batch.
Term is_significant(const Term& values, const Term& tolerance) {
  return values > tolerance.extended(1) * values.along(1, slice(1));
}

Term inverse_of(const Results& parts, const Term& tolerance) {
  const Term values = parts[1];
  const Term inverses = choose(is_significant(values, tolerance) || is_nan(values), 1 / values, 0);
  return product(each_part(Opcode::multiply, Term(parts[2]).adjoint(), expand_dims(inverses, 1)),
                 Term(parts[0]).adjoint());
}

Term tolerance_for(const char* caller, const Term& given, const Batch& batch, const Term& a,
                   std::optional<Operand>& rtol) {
  const double usual = static_cast<double>(std::max(a.extent(-2), a.extent(-1))) * epsilon_of(batch.type());
  Operand tolerance = rtol.value_or(Scalar(usual));
  const Term each = as_type(tolerance, part_of(a.type()), a.context(), caller);
  return each.broadcast(axes_between(given.shape(), 0, given.rank() - 2)).flat();
}

}  // namespace

Results eigh(Handle a, linalg::Triangle triangle, bool with_vectors) {
  const Batch batch("eigh", {a});
  Term lower = batch.squares(a);
  if (triangle == linalg::Triangle::upper) lower = lower.adjoint();
  const Results parts = all_restored(batch, lower.size() == 0     ? no_eigenvalues(lower, part_of(lower.type()))
                                            : suits_jacobi(lower) ? jacobi_eigh(lower, with_vectors)
                                                                  : lapack_eigh(batch, lower, with_vectors));
  return as_eigensystem(parts, a, triangle);
}

Results eig(Handle a, bool with_vectors) {
  const Batch batch("eig", {a});
  Term squares = batch.squares(a);
  squares = squares.as(to_complex(squares.type()));
  Results parts = all_restored(
      batch, squares.size() == 0 ? no_eigenvalues(squares, squares.type()) : lapack_eig(batch, squares, with_vectors));
  for (Handle& part : parts) part = without_derivative(std::move(part), {a}, "eig");
  return parts;
}

Results svd(Handle a, bool with_vectors, bool full_matrices) {
  const Batch batch("svd", {a});
  return as_svd(all_restored(batch, decomposed(batch, batch.matrices(a), with_vectors, full_matrices)), a);
}

Handle pinv(Handle a, std::optional<Operand> rtol) {
  const Batch batch("pinv", {a});
  const Term matrices = batch.matrices(a);
  const Term tolerance = tolerance_for("pinv", a, batch, matrices, rtol);
  return as_pseudo_inverse(
      batch.restored(matrices.size() == 0 ? matrices.transposed()
                                          : inverse_of(decomposed(batch, matrices, true), tolerance)),
      a);
}

Handle matrix_rank(Handle a, std::optional<Operand> rtol) {
  const Batch batch("matrix_rank", {a});
  const Term matrices = batch.matrices(a);
  const Term tolerance = tolerance_for("matrix_rank", a, batch, matrices, rtol);
  return batch.restored(is_significant(decomposed(batch, matrices, false)[1], tolerance).reduced(Reduction::sum, 1));
}

Results lstsq(Handle a, Handle b, std::optional<double> rcond) {
  const bool is_vector = shape_of(b).size() == 1;
  const Term given = is_vector ? Term(b).extended(1) : Term(b);
  Batch batch("lstsq", {a, given});
  batch.work_in_doubles(a->context);  // as NumPy does
  const Term matrices = batch.matrices(a), sides = batch.matrices(given);
  const int64_t rows = matrices.extent(-2), columns = matrices.extent(-1);
  if (sides.extent(-2) != rows) {
    throw ShapeError(fmt::format("lstsq: matrices of the shape {} do not suit a right side of the shape {}",
                                 to_string(shape_of(a)), to_string(shape_of(b))));
  }
  // The device brings tall matrices down to square ones, with the same singular values and the same solution.
  Term square = matrices, right = sides;
  if (rows > 2 * (columns + sides.extent(-1)) && matrices.size() > 0) {
    const Term both = upper_factor(joined({matrices, sides}, 2));
    square = both.block(slice(columns), slice(columns));
    right = both.block(slice(columns), slice(columns, none));
  }
  const Results parts = decomposed(batch, square, true);
  // In floats, that many rows would leave no singular value.
  const int64_t extent = part_of(matrices.type()) == DType::f64 ? std::max(rows, columns) : 4 * columns;
  const double least = rcond.value_or(static_cast<double>(extent) * epsilon_of(matrices.type()));
  const Term tolerance = Term(parts[1]).filled({1}, least);
  const Term x = as_least_squares(product(inverse_of(parts, tolerance), right), matrices, sides, least);
  const Term misses = abs(sides - product(matrices, x));
  return all_restored(batch, {is_vector ? x.along(2, 0) : x, (misses * misses).reduced(Reduction::sum, 1),
                              is_significant(parts[1], tolerance).reduced(Reduction::sum, 1),
                              as_svd({nullptr, parts[1]}, matrices)[1]});
}

}  // namespace sinter::detail::matrices
