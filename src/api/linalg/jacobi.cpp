#include "api/linalg/jacobi.hpp"

#include "api/linalg/batch.hpp"
#include "api/linalg/lapack.hpp"
#include "api/linalg/unrolled.hpp"
#include "sinter/loops.hpp"

namespace sinter::detail::matrices {
namespace {

/// Turns two rows in their plane.
struct Rotation {
  Term cosine, sine;

  void apply(Term& first, Term& second) const {
    second = sine * std::exchange(first, cosine * first - sine * second) + cosine * second;
  }
  void apply(Elements& a, size_t first, size_t second) const {
    for (size_t column = 0; column < a.columns(); ++column) apply(a[first][column], a[second][column]);
  }
};

/// The tangent of the lesser angle that makes a symmetric 2 x 2 matrix diagonal.
Term tangent_for(const Term& first, const Term& between, const Term& second) {
  const Term gap = 0.5 * (second - first);
  const Term reach = abs(gap) + hypot(gap, between);
  return choose(reach == 0, 0, between / copysign(reach, gap));
}

Rotation rotation_by(const Term& tangent) {
  const Term cosine = 1 / sqrt(1 + tangent * tangent);
  return {cosine, tangent * cosine};
}

/// Calls `turn` for each pair of rows, in sweep after sweep, as one loop. Each doubles the digits once there are a few.
template <class Turn>
void sweep(Elements& a, Turn turn) {
  const auto carried = [&] {
    Handles all;
    for (size_t row = 0; row < a.rows(); ++row) all.insert(all.end(), a[row].begin(), a[row].end());
    return all;
  };
  const auto carry_on = [&](const Handles& all) {
    for (size_t i = 0; i < all.size(); ++i) a[i / a.columns()][i % a.columns()] = all[i];
  };
  const auto body = [&](const Handle& /*counter*/, const Handles& state) {
    carry_on(state);
    for (size_t first = 0; first < a.rows(); ++first) {
      for (size_t second = first + 1; second < a.rows(); ++second) turn(first, second);
    }
    return carried();
  };
  const auto rows = static_cast<int64_t>(a.rows());
  carry_on(fori_loop(0, rows < 2 ? 0 : 2 * rows - (a[0][0].type() == DType::f64 ? 0 : 1), body, carried()));
}

/// Puts the rows in the rising order of their keys.
void sort_rows(std::vector<Term>& keys, Elements& a) {
  for (size_t first = 0; first < keys.size(); ++first) {
    for (size_t second = first + 1; second < keys.size(); ++second) {
      const Term swaps = keys[second] < keys[first];
      const auto exchange = [&](Term& one, Term& other) {
        other = choose(swaps, std::exchange(one, choose(swaps, other, one)), other);
      };
      exchange(keys[first], keys[second]);
      for (size_t column = 0; column < a.columns(); ++column) exchange(a[first][column], a[second][column]);
    }
  }
}

Term dot_of(const Elements& a, size_t first, size_t second, size_t length) {
  Term total = a[first][0] * a[second][0];
  for (size_t i = 1; i < length; ++i) total = total + a[first][i] * a[second][i];
  return total;
}

}  // namespace

bool suits_jacobi(const Term& matrices) {
  // A few matrices take LAPACK less time than their kernel takes to record. But a loop's body cannot wait for it.
  constexpr int64_t largest = 4, fewest = 256;
  return !is_complex(matrices.type()) && std::max(matrices.extent(-2), matrices.extent(-1)) <= largest &&
         (matrices.shape()[0] >= fewest || Handle(matrices)->symbol != 0 || !has_lapack());
}

Results jacobi_eigh(const Term& matrices, bool with_vectors) {
  // The vectors are rows, beside the matrix. Only its lower triangle is kept up to date.
  Elements a(matrices);
  const size_t size = a.rows();
  if (with_vectors) a.extend(Elements::identity(a[0][0], size));
  const auto at = [&](size_t row, size_t column) -> Term& { return a[std::max(row, column)][std::min(row, column)]; };
  sweep(a, [&](size_t p, size_t q) {
    const Term tangent = tangent_for(at(p, p), at(q, p), at(q, q));
    const Rotation rotation = rotation_by(tangent);
    const Term moved = tangent * at(q, p);
    at(p, p) = at(p, p) - moved;
    at(q, q) = at(q, q) + moved;
    at(q, p) = moved * 0;  // a NaN stays
    for (size_t column = 0; column < a.columns(); ++column) {
      if (column >= size) rotation.apply(a[p][column], a[q][column]);
      if (column < size && column != p && column != q) rotation.apply(at(p, column), at(q, column));
    }
  });
  std::vector<Term> values;
  for (size_t row = 0; row < size; ++row) values.push_back(at(row, row));
  Elements vectors = a.columns_from(size, a.columns());
  sort_rows(values, vectors);
  return {listed(values), with_vectors ? Handle(vectors.transposed().matrices()) : nullptr};
}

Results jacobi_svd(const Term& matrices, bool with_vectors) {
  if (matrices.extent(-2) < matrices.extent(-1)) {
    const Results turned = jacobi_svd(matrices.transposed(), with_vectors);
    return with_vectors ? Results{Term(turned[2]).transposed(), turned[1], Term(turned[0]).transposed()} : turned;
  }
  // The columns are turned until they are orthogonal. They are kept as rows, beside those of Vh.
  const Term scale = scale_of(matrices, {1, 2});
  Elements a((matrices / scale).transposed());
  const size_t size = a.rows(), length = a.columns();
  if (with_vectors) a.extend(Elements::identity(a[0][0], size));
  sweep(a, [&](size_t p, size_t q) {
    rotation_by(tangent_for(dot_of(a, p, p, length), dot_of(a, p, q, length), dot_of(a, q, q, length))).apply(a, p, q);
  });
  std::vector<Term> keys;
  for (size_t row = 0; row < size; ++row) keys.push_back(-sqrt(dot_of(a, row, row, length)));
  sort_rows(keys, a);
  const Term values = -listed(keys) * scale.along(1, 0);
  if (!with_vectors) return {nullptr, values};

  // Their QR factorisation gives a whole orthogonal U, though some be zeros.
  Elements both = a.columns_from(0, length).transposed();
  both.extend(Elements::identity(a[0][0], length));
  for (size_t column = 0; column < size; ++column) {
    for (size_t row = column + 1; row < length; ++row) {
      const Term reach = hypot(both[column][column], both[row][column]);
      const Term is_negligible = reach < 1e-30;
      Rotation{choose(is_negligible, 1, both[column][column] / reach),
               choose(is_negligible, 0, -both[row][column] / reach)}
          .apply(both, column, row);
    }
    const Term is_negative = both[column][column] < 0;
    for (Term& element : both[column]) element = choose(is_negative, -element, element);
  }
  return {both.columns_from(size, size + length).transposed().matrices(), values,
          a.columns_from(length, length + size).matrices()};
}

}  // namespace sinter::detail::matrices
