#include "sinter/sorting.hpp"

#include "api/primitives.hpp"

namespace sinter::detail {
namespace {

/// Applies `work` to the array with the axis last, and puts the axis back.
template <class Work>
Handle along_last(Term array, const Axes& axis, std::string_view caller, Work work) {
  const std::optional<size_t> named = resolve_one_axis(axis, caller, array.shape());
  if (!named) return work(array.flat());
  const size_t last = array.rank() - 1;
  return work(array.moved(*named, last)).moved(last, *named);
}

}  // namespace

Handle sort(Handle array, const Axes& axis, Descending order) {
  return along_last(std::move(array), axis, "sort",
                    [&](const Term& rows) { return order.value ? Term(flip(sorted(rows), -1)) : sorted(rows); });
}

Handle argsort(Handle array, const Axes& axis, Descending order) {
  return along_last(std::move(array), axis, "argsort", [&](const Term& rows) {
    if (!order.value) return sort_order(rows).as(DType::i64);
    // Reversed twice, equal elements keep their order.
    return (rows.shape()[rows.rank() - 1] - 1 - Term(flip(sort_order(flip(rows, -1)), -1))).as(DType::i64);
  });
}

}  // namespace sinter::detail
