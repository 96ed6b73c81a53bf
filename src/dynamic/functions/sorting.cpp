#include "sinter/sorting.hpp"

#include <fmt/core.h>

#include "api/term.hpp"
#include "dynamic/table.hpp"
#include "sinter/searching.hpp"
#include "sinter/sets.hpp"

namespace sinter::detail::dynamic {

template <>
inline constexpr std::string_view choices<Side> = "left right";

namespace {

using Arrays = std::vector<Handle>;
using Sorter = Handle (*)(Handle, const Axes&, Descending);

/// Every sort is stable, so any kind is granted.
template <Sorter sorter>
Handle ordered(Handle x, const Axes& axis, std::optional<std::string> /*kind*/, bool is_descending,
               std::optional<bool> /*stable*/) {
  return sorter(std::move(x), axis, {is_descending});
}

template <Sorter sorter>
Handle partitioned(Handle x, const Axes& ranks, const Axes& axis) {
  check_ranks(x, ranks, axis);
  return sorter(std::move(x), axis, {});
}

Handle order_by_keys(Arrays keys) {
  if (keys.empty()) throw Error("lexsort: there are no keys");
  Handle order = argsort(keys[0], -1, {});
  for (const Handle& key : std::span(keys).subspan(1))
    order = take_along_axis(order, argsort(take_along_axis(key, order, -1), -1, {}), -1);
  return order;
}

Value uniques(Handle x, bool with_indices, bool with_inverse, bool with_counts, std::optional<int64_t> axis,
              bool equal_nan) {
  const bool is_alone = !with_indices && !with_inverse && !with_counts;
  if (axis && is_alone) return distinct_along(std::move(x), *axis);
  if (axis && shape_of(x).size() != 1) throw Error("unique: along an axis it gives only the values");
  const Distinct found = distinct(std::move(x), with_indices || with_inverse, with_counts, equal_nan);
  if (is_alone) return found.values;
  Arrays wanted{found.values};
  if (with_indices) wanted.push_back(found.indices);
  if (with_inverse) wanted.push_back(found.inverse);
  if (with_counts) wanted.push_back(found.counts);
  return wanted;
}

Handle members(const Handle& elements, TypedOperand set, bool is_inverted) {
  const DType type = common_type(std::array{OperandType{type_of(elements), true}, set.type});
  const Term found = isin(type, elements, set.settled());
  return is_inverted ? !found : found;
}

Handle values_of(Handle x) { return distinct(std::move(x), false, false, true).values; }

template <bool is_inverted>
Handle kept_by(Handle first, const Handle& second) {
  const Term values = values_of(std::move(first));
  return values.along(0, Subscript(members(values, {second, {type_of(second), true}}, is_inverted)));
}

}  // namespace

Functions sorting_functions() {
  return {
      {"sort(x, axis=-1, kind=None, *, descending=False, stable=True)", "Sorted along an axis. NaN is the largest.",
       ordered<sort>},
      {"argsort(x, axis=-1, kind=None, *, descending=False, stable=True)",
       "The places that would sort it. Equal elements keep their order.", ordered<argsort>},
      {"lexsort(keys)", "The places that would sort by the last key, and then by those before it.", order_by_keys},
      {"partition(x, kth, axis=-1)", "With the elements at `kth` where they would stand if sorted.", partitioned<sort>},
      {"argpartition(x, kth, axis=-1)", "The places that would partition it.", partitioned<argsort>},
      {"top_k(x, k, axis=-1) -> values indices", "The `k` largest, the largest first. Ties go by position.",
       +[](RealArray x, int64_t count, int64_t axis) {
         const auto [values, places] = top_k(x.array, count, axis);
         return Arrays{values, places};
       }},
      {"searchsorted(x1, x2, side='left', sorter=None)", "Where each of `x2` would go in the sorted vector `x1`.",
       +[](Handle sorted, TypedOperand values, Side side, std::optional<WholeArray> order) {
         const DType type = common_type(std::array{OperandType{type_of(sorted), true}, values.type});
         return searchsorted(type, order ? take(sorted, *order, 0) : sorted, values.settled(), side);
       }},
      {"unique(x, return_index=False, return_inverse=False, return_counts=False, axis=None, *, equal_nan=True)",
       "The distinct elements, in order. It waits for their count, as the other `unique` functions do.", uniques},
      {"unique_values(x)", "The distinct elements. Each NaN is distinct.",
       +[](Handle x) { return distinct(std::move(x), false, false).values; }},
      {"unique_counts(x) -> values counts", "The distinct elements, and how many there are of each.",
       +[](Handle x) {
         const Distinct found = distinct(std::move(x), false, true);
         return Arrays{found.values, found.counts};
       }},
      {"unique_inverse(x) -> values inverse_indices", "The distinct elements, and which of them each element is.",
       +[](Handle x) {
         const Distinct found = distinct(std::move(x), true, false);
         return Arrays{found.values, found.inverse};
       }},
      {"unique_all(x) -> values indices inverse_indices counts", "The distinct elements, with their places and counts.",
       +[](Handle x) {
         const Distinct found = distinct(std::move(x), true, true);
         return Arrays{found.values, found.indices, found.inverse, found.counts};
       }},
      {"isin(x1, x2, *, invert=False)", "Where an element of `x1` equals any of `x2`.", members},
      {"union1d(x1, x2)", "The distinct elements of either. It waits.",
       +[](Handle first, Handle second) {
         return values_of(to_array(call("append", {first, second})));
       }},
      {"intersect1d(x1, x2)", "The distinct elements of both. It waits.", kept_by<false>},
      {"setdiff1d(x1, x2)", "The distinct elements of `x1` that are not in `x2`. It waits.", kept_by<true>},
  };
}

}  // namespace sinter::detail::dynamic
