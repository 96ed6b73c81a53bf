#pragma once

// Records gathers and primitives, for any element type and device. Places are taken to be in range.

#include <functional>

#include "api/term.hpp"

namespace sinter::detail {

/// `take`: the axes of `places` stand where `axis` stood.
Term gather(const Term& source, size_t axis, const Term& places);
/// `take_along_axis`: `places` has the source's rank, and the other axes broadcast.
Term gather_along(const Term& source, size_t axis, const Term& places);

/// Running sums, products or extremes, in the array's own type.
Term scan(Combiner combiner, const Term& array, size_t axis);

/// The elements of `values` where a mask of its size is true. Both wait for the count, which a second call can reuse.
struct Compactor {
  explicit Compactor(const Term& selection);
  Term operator()(const Term& values) const;
  /// The row-major positions of the true elements.
  Term places() const { return (*this)(mask.range(mask.size())); }

  Term mask;
  int64_t count;
};

/// `base`, seen as three axes, with `values` combined into it at `places` along the middle one. `values` has three
/// axes, and `places` is as long as its second. A negative place is skipped. The combiner is `sum`, `last`, or `any`
/// where it does not matter which of the values for one place is kept.
Term scatter(Combiner combiner, const Term& base, const Term& places, const Term& values);

/// The same for the largest or the least of real values, with just one line. No place is skipped.
Term scatter_extremes(Reduction reduction, const Term& base, const Term& places, const Term& values);

/// For each of `count` places, the sum of the values that name it, as precise as their type. `places` is flat.
Term totals_at(const Term& places, const Term& values, int64_t count);

/// The result of a routine. One that works in place has its first input's type and shape.
Term run(ops::Routine routine, DType type, const Shape& shape, std::vector<Handle> inputs);
Term run_in_place(ops::Routine routine, std::vector<Handle> inputs);

/// Unsigned numbers of the same size and in the same order, with NaN the largest. The values have 4 or 8 bytes.
Term ordered_bits(const Term& values);

/// Along the last axis, with NaN last. The order is stable, and is a 32-bit integer.
Term sorted(const Term& array);
Term sort_order(const Term& array);

/// `value`, which now raises an error when anything made from it is read, if an element of `assertions` is not 0.
/// `raise` gets one such element. `value` must be a new node.
Term with_check(Term value, const Term& assertions, std::function<void(Bits)> raise);

/// Indices that may count from the end, as places on `axis` of `shape`. One out of range is an IndexError when read.
Term checked_places(const Term& indices, const Shape& shape, size_t axis);

}  // namespace sinter::detail
