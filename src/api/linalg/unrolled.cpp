#include "api/linalg/unrolled.hpp"

#include "base/containers.hpp"
#include "sinter/manipulation.hpp"

namespace sinter::detail::matrices {
namespace {

Term constant_like(const Term& element, double value) {
  return constant_node(element.context(), element.type(), bits_of_real(element.type(), value));
}

}  // namespace

bool suits_unrolling(const Term& matrices, int64_t sides) {
  // About half of the instructions, which one kernel must hold: up to 8 x 8 with one column, and the inverse of 5 x 5.
  const int64_t size = matrices.extent(-1);
  return !is_complex(matrices.type()) && size <= 8 && size * size * (size + 3 * std::min<int64_t>(sides, 100)) <= 720;
}

Elements::Elements(const Term& matrices) : rows_(static_cast<size_t>(matrices.extent(-2))) {
  for (size_t row = 0; row < rows(); ++row) {
    for (int64_t column = 0; column < matrices.extent(-1); ++column)
      rows_[row].push_back(matrices.block(row, slice(column, column + 1)));
  }
}

Elements Elements::by_rows(const Term& matrices) {
  Elements all;
  for (int64_t row = 0; row < matrices.extent(-2); ++row) all.rows_.push_back({matrices.along(1, row)});
  return all;
}

Elements Elements::identity(const Term& element, size_t size) {
  Elements all;
  all.rows_.assign(size, std::vector(size, constant_like(element, 0).broadcast(element.shape())));
  for (size_t row = 0; row < size; ++row) all[row][row] = constant_like(element, 1).broadcast(element.shape());
  return all;
}

// Every element is read at the same place, so that their work is shared. Where the axis is written out, the masks fold.
Term listed(const std::vector<Term>& elements) {
  runtime::Context& context = elements[0].context();
  const Handle none_chosen = broadcast_to(constant_node(context, DType::boolean, 0), Shape{elements.size()});
  const Handle chosen = constant_node(context, DType::boolean, 1);
  Term all = elements[0];
  for (int64_t place = 1; place < std::ssize(elements); ++place) {
    const Term mask = update(none_chosen, chosen, {{place, 1, std::ssize(elements) - place}});
    all = choose(mask, elements[static_cast<size_t>(place)], all);
  }
  return all;
}

Term Elements::matrices() const {
  std::vector<Term> all;
  for (const std::vector<Term>& row : rows_) append(all, row);
  if (all[0].extent(-1) == 1) return listed(all).reshaped({-1, rows(), columns()});
  std::vector<Handle> whole_rows(all.begin(), all.end());
  return stack(whole_rows, 1);
}

void Elements::extend(const Elements& other) {
  for (size_t row = 0; row < rows(); ++row) append(rows_[row], other[row]);
}

Elements Elements::columns_from(size_t first, size_t end) const {
  Elements some;
  for (const std::vector<Term>& row : rows_)
    some.rows_.emplace_back(row.begin() + static_cast<std::ptrdiff_t>(first),
                            row.begin() + static_cast<std::ptrdiff_t>(end));
  return some;
}

Elements Elements::transposed() const {
  Elements turned;
  turned.rows_.resize(columns());
  for (const std::vector<Term>& row : rows_) {
    for (size_t column = 0; column < row.size(); ++column) turned[column].push_back(row[column]);
  }
  return turned;
}

Term eliminate(Elements& a) {
  Term sign = constant_like(a[0][0], 1).broadcast(a[0][0].shape());
  for (size_t step = 0; step < a.rows(); ++step) {
    std::vector<Term>& top = a[step];
    for (size_t row = step + 1; row < a.rows(); ++row) {
      const Term swaps = abs(a[row][step]) > abs(top[step]);
      sign = choose(swaps, -sign, sign);
      for (size_t column = step; column < a.columns(); ++column)
        a[row][column] =
            choose(swaps, std::exchange(top[column], choose(swaps, a[row][column], top[column])), a[row][column]);
    }
    const Term pivot = choose(top[step] == 0, 1, top[step]);
    for (size_t row = step + 1; row < a.rows(); ++row) {
      const Term share = a[row][step] / pivot;
      for (size_t column = step + 1; column < a.columns(); ++column)
        a[row][column] = a[row][column] - share * top[column];
    }
  }
  return sign;
}

Elements substitute_back(const Elements& a, bool has_unit_diagonal) {
  Elements x = a.columns_from(a.rows(), a.columns());
  for (size_t row = a.rows(); row-- > 0;) {
    for (size_t column = 0; column < x.columns(); ++column) {
      Term& own = x[row][column];
      for (size_t later = row + 1; later < a.rows(); ++later) own = own - a[row][later] * x[later][column];
      if (!has_unit_diagonal) own = own / a[row][row];
    }
  }
  return x;
}

Elements cholesky_factor(Elements a) {
  for (size_t step = 0; step < a.rows(); ++step) {
    std::vector<Term>& top = a[step];
    top[step] = sqrt(top[step]);
    for (size_t column = step + 1; column < a.rows(); ++column) top[column] = top[column] / top[step];
    for (size_t row = step + 1; row < a.rows(); ++row) {
      a[row][step] = constant_like(top[step], 0);
      for (size_t column = row; column < a.rows(); ++column) a[row][column] = a[row][column] - top[row] * top[column];
    }
  }
  return a;
}

}  // namespace sinter::detail::matrices
