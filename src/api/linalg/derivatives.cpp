#include "api/linalg/derivatives.hpp"

#include "api/derivatives/rules.hpp"
#include "sinter/creation.hpp"
#include "sinter/linear_algebra.hpp"

namespace sinter::detail::matrices {
namespace {

using linalg::Triangle;

Term times(const Term& a, const Term& b) {
  const DType type = promote(a.type(), b.type());
  return matmul(a.as(type), b.as(type));
}

template <class Rule>
Handle of_one(Handle value, const Handle& a, const char* name, Rule rule) {
  return with_derivative(std::move(value), {a}, [&] {
    return Derivative{name, [rule](const Handles& operands, const Term& result, const Handles& tangents) -> Handle {
                        return rule(Term(operands[0]), result, Term(tangents[0]));
                      }};
  });
}

Term part_of_triangle(const Term& a, Triangle which, bool with_diagonal) {
  return triangle(a, with_diagonal ? 0 : which == Triangle::upper ? 1 : -1, which == Triangle::upper);
}

/// The matrix that one triangle stands for.
Term symmetric(const Term& a, Triangle which) {
  return part_of_triangle(a, which, true) + part_of_triangle(a, which, false).transposed();
}

Term as_row(const Term& values) { return expand_dims(values, -2); }

/// `1 / (values[j] - values[i])`, and 0 on the diagonal.
Term inverse_gaps(const Term& values) {
  const Term places = values.range(values.extent(-1)), is_diagonal = places == places.extended(1);
  return choose(is_diagonal, 0, 1 / choose(is_diagonal, 1, as_row(values) - values.extended(1)));
}

Term solved_by(const Term& a, const Term& b, const std::optional<Triangular>& shape) {
  return shape ? solve_triangular(a, b, shape->triangle, shape->diagonal) : solve(a, b);
}

/// Of the pseudo-inverse `p` times `b`, while the rank stays the same. Nothing of the size of `a` times its transpose
/// is made.
Term tangent_of_pseudo_solution(const Term& a, const Term& p, const Term& da, const Term& b) {
  const Term x = times(p, b), back = times(da.transposed(), times(p.transposed(), x));
  const Term by_residual = times(times(p, p.transposed()), times(da.transposed(), b - times(a, x)));
  return by_residual - times(p, times(da, x)) + back - times(p, times(a, back));
}

}  // namespace

Handle as_solution(Handle x, const Handle& a, const Handle& b, std::optional<Triangular> triangular) {
  const auto forward = [=](const Handles& operands, const Term& result, const Handles& tangents) -> Handle {
    Handle da = tangents[0];
    if (da && triangular)
      da = part_of_triangle(da, triangular->triangle, triangular->diagonal == linalg::Diagonal::stored);
    return solved_by(operands[0], sum_of(tangents[1], da ? Handle(-times(da, result)) : nullptr), triangular);
  };
  const auto transposed = [=](const Handles& operands, size_t /*which*/, const Term& cotangent) -> Handle {
    std::optional<Triangular> turned = triangular;
    if (turned) turned->triangle = turned->triangle == Triangle::upper ? Triangle::lower : Triangle::upper;
    return derivatives::unbroadcast(solved_by(Term(operands[0]).transposed(), cotangent, turned), cotangent.shape(),
                                    shape_of(operands[1]));
  };
  return with_derivative(std::move(x), {a, b}, [&] { return Derivative{"solve", forward, transposed}; });
}

Handle as_inverse(Handle inverse, const Handle& a) {
  return of_one(std::move(inverse), a, "inv",
                [](const Term& /*a*/, const Term& x, const Term& da) { return -times(x, times(da, x)); });
}

Handle as_determinant(Handle value, const Handle& a, bool is_logarithm) {
  return of_one(std::move(value), a, "det", [=](const Term& given, const Term& result, const Term& da) {
    const Term trace = (Term(inv(given)).transposed() * da).reduced(Reduction::sum, {-2, -1});
    return is_logarithm ? trace : result * trace;
  });
}

Handle as_cholesky_factor(Handle factor, const Handle& a, Triangle which) {
  return of_one(std::move(factor), a, "cholesky", [=](const Term& /*a*/, const Term& result, const Term& da) {
    const Term lower = which == Triangle::lower ? result : result.transposed();
    const Triangular shape{Triangle::lower, linalg::Diagonal::stored};
    const Term inner = solved_by(lower, solved_by(lower, symmetric(da, which), shape).transposed(), shape);
    const Term tangent =
        times(lower,
              (part_of_triangle(inner, Triangle::lower, true) + part_of_triangle(inner, Triangle::lower, false)) * 0.5);
    return which == Triangle::lower ? tangent : tangent.transposed();
  });
}

Handle as_pseudo_inverse(Handle inverse, const Handle& a) {
  return of_one(std::move(inverse), a, "pinv", [](const Term& given, const Term& p, const Term& da) {
    const Term rows = given.range(given.extent(-2));
    return tangent_of_pseudo_solution(given, p, da, (rows == rows.extended(1)).as(p.type()));
  });
}

Handle as_least_squares(Handle x, const Handle& a, const Handle& b, double rcond) {
  const auto forward = [=](const Handles& operands, const Term& /*result*/, const Handles& tangents) {
    const Term p = pinv(operands[0], Scalar(rcond));
    return sum_of(tangents[0] ? Handle(tangent_of_pseudo_solution(operands[0], p, tangents[0], operands[1])) : nullptr,
                  tangents[1] ? Handle(times(p, tangents[1])) : nullptr);
  };
  return with_derivative(std::move(x), {a, b}, [&] { return Derivative{"lstsq", forward}; });
}

Results as_qr(Results parts, const Handle& a) {
  const int64_t inner = Term(parts[0]).extent(-1);
  for (const size_t which : {0U, 1U}) {
    parts[which] =
        of_one(std::move(parts[which]), a, "qr", [=](const Term& given, const Term& /*result*/, const Term& da) {
          if (inner > given.extent(-1)) throw_no_derivative("the complete qr of a tall matrix");
          const Results own = qr(given, linalg::QrMode::reduced);
          const Term q = own[0], r = own[1];
          const auto first_columns = [&](const Term& matrix) {
            return matrix.block(slice(), slice(inner)).transposed();
          };
          const Term x =
              solved_by(first_columns(r), first_columns(da), Triangular{Triangle::lower, linalg::Diagonal::stored})
                  .transposed();
          const Term within = times(q.transposed(), x), below = part_of_triangle(within, Triangle::lower, false),
                     turn = below - below.transposed();
          return which == 0 ? times(q, turn - within) + x
                            : Term(triangle(times(q.transposed(), da) - times(turn, r), 0, true));
        });
  }
  return parts;
}

Results as_eigensystem(Results parts, const Handle& a, Triangle read) {
  for (const size_t which : {0U, 1U}) {
    parts[which] =
        of_one(std::move(parts[which]), a, "eigh", [=](const Term& given, const Term& /*result*/, const Term& da) {
          const Results own = eigh(given, read, true);
          const Term v = own[1], moved = times(symmetric(da, read), v);
          return which == 0 ? (v * moved).reduced(Reduction::sum, -2)
                            : times(v, inverse_gaps(own[0]) * times(v.transposed(), moved));
        });
  }
  return parts;
}

Results as_svd(Results parts, const Handle& a) {
  for (const size_t which : {0U, 1U, 2U}) {
    parts[which] =
        of_one(std::move(parts[which]), a, "svd", [=](const Term& given, const Term& result, const Term& da) {
          const Results own = svd(given, true, false);
          if (result.shape() != shape_of(own[which]))
            throw_no_derivative("the full matrices of svd, unless they are square");
          const Term s = own[1], u = own[0], v = Term(own[2]).transposed();
          if (which == 1) return (u * times(da, v)).reduced(Reduction::sum, -2);
          // The two sides mirror each other.
          const Term near = which == 0 ? u : v, moved = which == 0 ? times(da, v) : times(da.transposed(), u);
          const Term within = times(near.transposed(), moved), scaled = within * as_row(s);
          Term tangent = times(near, inverse_gaps(s * s) * (scaled + scaled.transposed()));
          if (near.extent(-2) > near.extent(-1)) tangent = tangent + (moved - times(near, within)) / as_row(s);
          return which == 0 ? tangent : tangent.transposed();
        });
  }
  return parts;
}

}  // namespace sinter::detail::matrices
