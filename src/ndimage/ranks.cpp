// Filters that choose one of their taps by its rank.

#include "ndimage/ranks.hpp"

#include <bit>

#include "ndimage/boxes.hpp"

namespace sinter::detail::ndimage {
namespace {

/// A cube of 3, or a square of 5. A bound on a build's time.
constexpr int64_t max_network_taps = 27;

/// Batcher's merge exchange. The comparisons that the wanted element does not depend on are never computed.
Term element_in_order(std::vector<Term> values, size_t wanted) {
  const size_t top = std::bit_floor(values.size() - 1);
  for (size_t bit = top; bit > 0; bit /= 2) {
    for (size_t limit = top, phase = 0, gap = bit; gap > 0; gap = limit - bit, limit /= 2, phase = bit) {
      for (size_t i = 0; i + gap < values.size(); ++i) {
        if ((i & bit) == phase)
          std::tie(values[i], values[i + gap]) =
              std::pair(minimum(values[i], values[i + gap]), maximum(values[i], values[i + gap]));
      }
    }
  }
  return values[wanted];
}

Term rank_by_table(const Term& wide, const Footprint& footprint, int64_t rank) {
  const TapTable table = TapTable::of(wide, footprint);
  const int lanes = lanes_for(wide, table.width);
  const Combiner combiner = rank == 0 ? Combiner::min : rank == table.taps - 1 ? Combiner::max : Combiner::sum;
  const int64_t passes = combiner == Combiner::sum ? 8 * size_of(wide.type()) : 1;
  return run({"rank_in_windows",
              wide.type(),
              lanes,
              table.rows() * ceil_div(table.width, lanes),
              8 * table.taps * passes,
              {table.taps, table.axes, table.width, rank},
              {static_cast<int64_t>(combiner)}},
             wide.type(), table.shape, {wide, table.entries});
}

Term rank_in(const Term& array, const Footprint& footprint, const Frame& frame, int64_t rank) {
  if (array.type() == DType::f16) return rank_in(array.as(DType::f32), footprint, frame, rank).as(DType::f16);
  const int64_t taps = footprint.tap_count();
  if (taps == 0) throw Error("ndimage: the footprint is all false");
  const bool is_extreme = rank == 0 || rank == taps - 1;
  const Combiner extreme = rank == 0 ? Combiner::min : Combiner::max;
  if (array.size() == 0) return array;
  if (is_extreme && footprint.is_box()) return combine_in_box(extreme, array, footprint, frame);
  if (taps > max_footprint_size) {
    throw ShapeError(
        fmt::format("ndimage: a median or a rank takes at most 2^22 elements, and not a window of shape {}",
                    to_string(footprint.shape)));
  }
  const Term wide = padded(array, footprint, frame);
  if (taps > max_network_taps) return rank_by_table(wide, footprint, rank);
  if (is_extreme) return combine_taps(extreme, wide, footprint);
  std::vector<Term> values;
  footprint.for_each_tap([&](const Shape& at) { values.push_back(tap(wide, footprint.shape, at)); });
  return element_in_order(values, static_cast<size_t>(rank));
}

}  // namespace

Term extreme_in(Combiner which, const Term& array, const Footprint& footprint, const Frame& frame) {
  return rank_in(array, footprint, frame, which == Combiner::min ? 0 : footprint.tap_count() - 1);
}

Handle extreme_filter(Reduction which, Handle array, const Window& window, const Frame& frame) {
  const bool least = which == Reduction::min;
  const Term values = std::move(array);
  return extreme_in(
      least ? Combiner::min : Combiner::max, values,
      Footprint::of(window, values, frame.origin, least ? "ndimage::minimum_filter" : "ndimage::maximum_filter"),
      frame);
}

Handle rank_filter(Handle array, int64_t rank, const Window& window, const Frame& frame) {
  const Footprint footprint = Footprint::of(window, array, frame.origin, "ndimage::rank_filter");
  const int64_t taps = footprint.tap_count();
  if (rank < -taps || rank >= taps)
    throw Error(fmt::format("ndimage::rank_filter: a window of {} elements has no rank {}", taps, rank));
  return rank_in(std::move(array), footprint, frame, floor_mod(rank, taps));
}

Handle percentile_filter(Handle array, double percentile, const Window& window, const Frame& frame) {
  const char* caller = percentile == 50 ? "ndimage::median_filter" : "ndimage::percentile_filter";
  check_within(percentile, -100, 100, caller, "the percentile");
  const Footprint footprint = Footprint::of(window, array, frame.origin, caller);
  const int64_t taps = footprint.tap_count();
  const auto rank = static_cast<int64_t>(static_cast<double>(taps) * (percentile + (percentile < 0 ? 100 : 0)) / 100);
  return rank_in(std::move(array), footprint, frame, std::min(rank, taps - 1));
}

}  // namespace sinter::detail::ndimage
