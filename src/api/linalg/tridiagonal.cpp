// Elimination with partial pivoting, as two loops along the last axis. Each becomes one kernel.

#include "api/linalg/batch.hpp"
#include "sinter/linalg.hpp"
#include "sinter/loops.hpp"

namespace sinter::detail::matrices {

Handle solve_tridiagonal(Handle lower, Handle diagonal, Handle upper, Handle b) {
  constexpr const char* caller = "solve_tridiagonal";
  Shape shape;
  for (const Handle* each : {&lower, &diagonal, &upper, &b}) shape = common_shape(shape, shape_of(*each), caller);
  resolve_axis(-1, shape.size(), caller, shape);
  // Each system counts as a matrix of one row.
  const auto as_row = [&](const Handle& given) -> Term { return expand_dims(broadcast_to(given, shape), -2); };
  const Batch batch(caller, {as_row(lower), as_row(diagonal), as_row(upper), as_row(b)});
  const auto by_steps = [&](const Handle& given) { return batch.matrices(as_row(given)).along(1, 0).transposed(); };
  const Term below = by_steps(lower), middle = by_steps(diagonal), sides = by_steps(b);
  if (sides.size() == 0) return batch.restored(sides.transposed());
  const int64_t size = sides.shape()[0];
  const Term above = choose(sides.range(size).extended(1) == size - 1, 0, by_steps(upper));

  // The state is the row that is left over. With the next row, it gives a row of U, which is divided by its pivot.
  const auto eliminate = [](Handles state, Handles next) -> Scanned {
    const Term zero = Term(state[0]).filled({}, 0);
    const std::array<Term, 4> old{state[0], state[1], zero, state[2]}, fresh{next[0], next[1], next[2], next[3]};
    const Term swaps = larger_part(fresh[0]) > larger_part(old[0]);
    const Term pivot = choose(swaps, fresh[0], old[0]), share = choose(swaps, old[0], fresh[0]);
    Scanned results;
    for (size_t i = 1; i < old.size(); ++i) {
      const Term kept = choose(swaps, fresh[i], old[i]) / pivot;
      results.first.push_back(choose(swaps, old[i], fresh[i]) - share * kept);
      results.second.push_back(kept);
    }
    results.first.push_back(Term(state[3]) || pivot == 0);
    return results;
  };
  const slice later(1, none);
  const Term never = filled(sides.context(), DType::boolean, {batch.size()}, 0);
  const auto [last, rows] =
      scan(eliminate, {middle.along(0, 0), above.along(0, 0), sides.along(0, 0), never},
           {below.along(0, later), middle.along(0, later), above.along(0, later), sides.along(0, later)});

  const auto substitute = [](Handles known, Handles row) -> Scanned {
    const Term own = Term(row[2]) - Term(row[0]) * Term(known[0]) - Term(row[1]) * Term(known[1]);
    return {{own, known[0]}, {own}};
  };
  const Term end = Term(last[2]) / Term(last[0]);
  const Term others =
      scan(substitute, {end, end.filled(end.shape(), 0)}, {flip(rows[0], 0), flip(rows[1], 0), flip(rows[2], 0)})
          .second[0];
  const Term x = joined({flip(others, 0), expand_dims(end, 0)}, 0);
  return batch.checked(x.transposed(), Term(last[3]) || Term(last[0]) == 0, "is singular");
}

}  // namespace sinter::detail::matrices
