#include "sinter/sorting.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "api/primitives.hpp"
#include "sinter/error.hpp"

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

/// Reversed twice, equal elements keep their order.
Term falling_order(const Term& rows) { return rows.extent(-1) - 1 - Term(flip(sort_order(flip(rows, -1)), -1)); }

/// The places of the `count` largest in each row of a matrix, the largest first.
///
/// They all lie in the `count` blocks that have the largest maxima. So one pass over a row leaves two short ones.
Term places_of_largest(const Term& rows, int64_t count) {
  const int64_t length = rows.extent(-1);
  if (count == 1) return rows.reduced(Reduction::argmax, 1, keepdims).as(DType::i32);
  const auto block = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::sqrt(2 * length / count))));
  const bool is_sorted_at_once =
      length <= 128 || (length <= 2048 && rows.size() <= rows.context().target().large_kernel_elements);
  if (block < 4 || is_sorted_at_once) return falling_order(rows).along(1, slice(count));

  // The padding comes last, and so loses every tie.
  const int64_t blocks = ceil_div(length, block);
  const Term least = broadcast_to(scalar_node(rows.context(), rows.type(), lowest_value(rows.type())),
                                  {rows.extent(-2), blocks * block - length});
  const Term cut = joined({rows, least}, 1).reshaped({-1, blocks, block});
  const Term chosen = sorted(places_of_largest(cut.reduced(Reduction::max, 2), count));
  const Term best = places_of_largest(gather_along(cut, 1, chosen.extended(1)).reshaped({-1, count * block}), count);
  return gather_along(chosen, 1, floor_divide(best, block)) * block + best % block;
}

}  // namespace

Handle sort(Handle array, const Axes& axis, Descending order) {
  return along_last(std::move(array), axis, "sort",
                    [&](const Term& rows) { return order.value ? Term(flip(sorted(rows), -1)) : sorted(rows); });
}

Handle argsort(Handle array, const Axes& axis, Descending order) {
  return along_last(std::move(array), axis, "argsort", [&](const Term& rows) {
    return (order.value ? falling_order(rows) : sort_order(rows)).as(DType::i64);
  });
}

std::array<Handle, 2> top_k(Handle array, int64_t count, int64_t axis) {
  const size_t along = resolve_axis(axis, array->op.shape.size(), "top_k", array->op.shape);
  const size_t last = array->op.shape.size() - 1;
  const Term rows = Term(std::move(array)).moved(along, last);
  if (count < 0 || count > rows.extent(-1) || rows.extent(-1) > INT32_MAX / 2) {
    throw ShapeError(fmt::format("top_k: cannot take {} from an axis of {} elements, which may have at most 2^30",
                                 count, rows.extent(-1)));
  }
  const Shape shape = axes_between(rows.shape(), 0, last) + Shape{count};
  const Term flat = rows.as(rows.type() == DType::f16 ? DType::f32 : rows.type());
  const Term places = element_count(shape) == 0
                          ? rows.range(0).filled(shape, 0)
                          : places_of_largest(flat.reshaped({-1, rows.extent(-1)}), count).reshaped(shape);
  return {gather_along(rows, last, places).moved(last, along), places.as(DType::i64).moved(last, along)};
}

void check_ranks(const Handle& array, const Axes& ranks, const Axes& axis) {
  const std::optional<size_t> along = resolve_one_axis(axis, "partition", array->op.shape);
  const int64_t length = along ? array->op.shape[*along] : array->op.size();
  for (const int64_t rank : ranks.list()) {
    if (length > 0 && (rank < -length || rank >= length))
      throw IndexError(fmt::format("partition: {} is out of range for an axis of {} elements", rank, length));
  }
}

}  // namespace sinter::detail
