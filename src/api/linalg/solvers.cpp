// Solutions, inverses, determinants, and the factorisations that end after a known count of steps.

#include <fmt/core.h>

#include "api/linalg/batch.hpp"
#include "api/linalg/blocked.hpp"
#include "api/linalg/derivatives.hpp"
#include "api/linalg/unrolled.hpp"
#include "sinter/creation.hpp"
#include "sinter/derivatives.hpp"
#include "sinter/error.hpp"
#include "sinter/linalg.hpp"

namespace sinter::detail::matrices {
namespace {

constexpr const char* singular = "is singular";

/// Whether `test` holds for some element of the diagonal, in the shape of the result that it goes with. Only the first
/// element of a matrix is marked, and the same kernel can then make both.
template <class Test>
Term marked(const Elements& a, const Term& result, Test test) {
  Term is_bad = test(a[0][0]);
  for (size_t row = 1; row < a.rows(); ++row) is_bad = is_bad || test(a[row][row]);
  const int64_t each = result.extent(-2) * result.extent(-1);
  const Term is_first = update(broadcast_to(constant_node(result.context(), DType::boolean, 0), {each}),
                               constant_node(result.context(), DType::boolean, 1), {{0, 1, 1}});
  return (is_bad && is_first).reshaped(result.shape());
}

Term is_zero(const Term& pivot) { return pivot == 0; }

Elements beside(const Term& a, const Term& b) {
  Elements both(a);
  both.extend(suits_unrolling(a, b.extent(-1)) ? Elements(b) : Elements::by_rows(b));
  return both;
}

Term solved(const Batch& batch, const Term& a, const Term& b) {
  if (b.size() == 0) return batch.restored(b);
  if (!suits_unrolling(a, 1)) {
    // Rows of whole vectors keep every later step aligned.
    const int64_t width = a.extent(-1) + b.extent(-1);
    const int64_t padding = a.extent(-1) > ops::Panel::max_width ? round_up(width, 4) - width : 0;
    const Elimination lu(joined({a, b, b.filled({batch.size(), b.extent(-2), padding}, 0)}, 2));
    return batch.checked(lu.solution().along(2, slice(b.extent(-1))), is_zero(lu.pivots()), singular);
  }
  Elements both = beside(a, b);
  eliminate(both);
  const Term x = substitute_back(both).matrices();
  return batch.checked(x, marked(both, x, is_zero), singular);
}

/// Calls `solve` with the batch and both operands. A vector counts as one column.
template <class Solve>
Handle solve_with(const char* caller, const Term& a, const Term& b, std::optional<Triangular> triangular, Solve solve) {
  const Term sides = b.rank() == 1 ? b.extended(1) : b;
  const Batch batch(caller, {a, sides});
  const Term squares = batch.squares(a);
  if (sides.extent(-2) != a.extent(-1)) {
    throw ShapeError(fmt::format("{}: matrices of the shape {} do not suit a right side of the shape {}", caller,
                                 to_string(a.shape()), to_string(b.shape())));
  }
  const Term x = as_solution(solve(batch, squares, batch.matrices(sides)), a, sides, triangular);
  return b.rank() == 1 ? x.reshaped(axes_between(x.shape(), 0, x.rank() - 1)) : x;
}

/// The sign of the exchanges, and the pivots on a last axis.
std::pair<Term, Term> signed_pivots(const Term& a) {
  if (a.size() == 0) return {a.filled({a.shape()[0]}, 1), a.filled({a.shape()[0], 1}, 1)};
  if (!suits_unrolling(a, 0)) {
    const Elimination lu(a);
    return {lu.sign(), lu.pivots()};
  }
  Elements u(a);
  const Term sign = eliminate(u);
  std::vector<Term> pivots;
  for (size_t row = 0; row < u.rows(); ++row) pivots.push_back(u[row][row]);
  return {sign.flat(), listed(pivots)};
}

}  // namespace

Handle solve(Handle a, Handle b) { return solve_with("solve", std::move(a), std::move(b), std::nullopt, solved); }

Handle inv(Handle a) {
  const Batch batch("inv", {a});
  const Term squares = batch.squares(a);
  return as_inverse(solved(batch, squares, identity_like(squares, squares.extent(-1), squares.extent(-1))), a);
}

Handle solve_triangular(Handle a, Handle b, linalg::Triangle triangle, linalg::Diagonal diagonal) {
  return solve_with("solve_triangular", std::move(a), std::move(b), Triangular{triangle, diagonal},
                    [&](const Batch& batch, const Term& given, const Term& sides) {
                      if (sides.size() == 0) return batch.restored(sides);
                      const bool is_unit = diagonal == linalg::Diagonal::unit;
                      const bool unrolls = suits_unrolling(given, 1);
                      // With its rows and columns reversed, one triangle is the other.
                      const bool reverses = (triangle == linalg::Triangle::upper) != unrolls;
                      const auto turned = [&](const Term& term, const Axes& axes) {
                        return reverses ? Term(flip(term, axes)) : term;
                      };
                      const Term matrices = turned(given, {1, 2}), right = turned(sides, 1);
                      const Term x = turned(unrolls ? substitute_back(beside(matrices, right), is_unit).matrices()
                                                    : solve_lower(matrices, right, is_unit),
                                            1);
                      return is_unit ? batch.restored(x) : batch.checked(x, is_zero(diagonals_of(given)), singular);
                    });
}

Handle det(Handle a) {
  const Batch batch("det", {a});
  const Term squares = batch.squares(a);
  const auto [sign, pivots] = signed_pivots(squares);
  const Term value = batch.restored(sign * pivots.reduced(Reduction::prod, 1) + 0);  // no determinant is -0
  // Unlike the rule, a small one's own ops have a derivative where it is singular.
  return suits_unrolling(squares, 0) ? Handle(value) : as_determinant(value, a, false);
}

Results slogdet(Handle a) {
  const Batch batch("slogdet", {a});
  const auto [sign, pivots] = signed_pivots(batch.squares(a));
  const Term signs = batch.restored(sign * Term(map(Opcode::sign, pivots)).reduced(Reduction::prod, 1) + 0);
  return {is_complex(signs.type()) ? Handle(signs) : stop_gradient(signs),
          as_determinant(batch.restored(log(abs(pivots)).reduced(Reduction::sum, 1)), a, true)};
}

Handle cholesky(Handle a, linalg::Triangle triangle) {
  constexpr const char* indefinite = "is not positive definite";
  const Batch batch("cholesky", {a});
  const bool is_upper = triangle == linalg::Triangle::upper;
  const Term given = batch.squares(a);
  if (given.size() == 0) return batch.restored(given);
  const Term upper = is_upper ? given : given.adjoint();
  const auto is_not_positive = [](const Term& root) { return !(Term(real(root)) > 0); };
  if (!suits_unrolling(given, 0)) {
    const Term factor = cholesky_factor(upper);
    return as_cholesky_factor(
        batch.checked(is_upper ? factor : factor.adjoint(), is_not_positive(diagonals_of(factor)), indefinite), a,
        triangle);
  }
  const Elements factor = cholesky_factor(Elements(upper));
  const Term result = (is_upper ? factor : factor.transposed()).matrices();
  return as_cholesky_factor(batch.checked(result, marked(factor, result, is_not_positive), indefinite), a, triangle);
}

Results qr(Handle a, linalg::QrMode mode) {
  const Batch batch("qr", {a});
  const Term given = batch.matrices(a);
  const int64_t rows = given.extent(-2), columns = given.extent(-1);
  const int64_t inner = mode == linalg::QrMode::complete ? rows : std::min(rows, columns);
  if (given.size() == 0)
    return {batch.restored(identity_like(given, rows, inner)),
            batch.restored(given.filled({batch.size(), inner, columns}, 0))};
  const Reflections factors(given);
  const Term zeros = given.filled({batch.size(), inner - std::min(rows, columns), columns}, 0);
  return as_qr({batch.restored(factors.orthogonal(inner)), batch.restored(joined({factors.upper(), zeros}, 1))}, a);
}

Handle matrix_power(Handle a, int64_t power) {
  Term base = std::move(a);
  Batch("matrix_power", {base}).check_squares(base);
  if (power < 0 && !is_inexact(base.type()))
    throw Error(
        fmt::format("matrix_power: the power {} of a matrix of integers has none; use astype<double> first", power));
  if (power < 0) base = inv(base);
  std::optional<Term> result;
  for (uint64_t left = power < 0 ? 0 - static_cast<uint64_t>(power) : static_cast<uint64_t>(power); left > 0;
       left /= 2) {
    if (left % 2 != 0) result = result ? product(*result, base) : base;
    if (left > 1) base = product(base, base);
  }
  const Term places = base.range(base.extent(-1));
  return result.value_or((places == places.extended(1)).as(base.type()).broadcast(base.shape()));
}

Handle cross(Handle a, Handle b, int64_t axis) {
  const auto components = [&](const Term& vectors) {
    const size_t along = resolve_axis(axis, vectors.rank(), "cross", vectors.shape());
    if (vectors.shape()[along] != 3)
      throw ShapeError(
          fmt::format("cross: axis {} of the shape {} does not have 3 elements", along, to_string(vectors.shape())));
    return std::array{vectors.along(along, 0), vectors.along(along, 1), vectors.along(along, 2)};
  };
  if (promote(a->op.type, b->op.type) == DType::boolean)
    throw Error("cross: masks cannot be subtracted; use astype first");
  const std::array<Term, 3> u = components(std::move(a)), v = components(std::move(b));
  common_shape(u[0].shape(), v[0].shape(), "cross");
  std::array<Handle, 3> parts{u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
  return stack(parts, axis);
}

}  // namespace sinter::detail::matrices
