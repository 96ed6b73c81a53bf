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

/// By a routine that walks a table of the taps, and so has one text for every footprint.
Term rank_by_table(const Term& array, const Footprint& footprint, const Frame& frame, int64_t rank) {
  const Term wide = padded(array, footprint, frame);
  const Shape strides = strides_of(wide.shape());
  std::vector<int64_t> table;
  footprint.for_each_tap([&](const Shape& at) { table.push_back(offset_of(at, strides)); });
  const int64_t taps = std::ssize(table);

  // The axes after the last that is filtered, such as a picture's channels, are part of each row.
  size_t axes = array.rank() - 1;
  while (footprint.shape[axes] == 1) --axes;
  for (size_t axis = axes; axis-- > 0;) table.insert(table.end(), {array.shape()[axis], strides[axis]});
  const int64_t width = element_count(axes_between(array.shape(), axes));
  const int lanes = lanes_for(array, width);
  const Combiner combiner = rank == 0 ? Combiner::min : rank == taps - 1 ? Combiner::max : Combiner::sum;
  const int64_t passes = combiner == Combiner::sum ? 8 * size_of(array.type()) : 1;
  return run({"rank_in_windows",
              array.type(),
              lanes,
              array.size() / width * ceil_div(width, lanes),
              8 * taps * passes,
              {static_cast<int64_t>(axes), width, taps, rank},
              {static_cast<int64_t>(combiner)}},
             array.type(), array.shape(), {wide, upload_beside(array, table)});
}

Term rank_in(const Term& array, const Footprint& footprint, const Frame& frame, int64_t rank) {
  if (array.type() == DType::f16) return rank_in(array.as(DType::f32), footprint, frame, rank).as(DType::f16);
  const int64_t taps = footprint.tap_count();
  const bool is_extreme = rank == 0 || rank == taps - 1;
  const Combiner extreme = rank == 0 ? Combiner::min : Combiner::max;
  if (array.size() == 0) return array;
  if (is_extreme && footprint.is_box()) return combine_in_box(extreme, array, footprint, frame);
  if (taps > max_footprint_size) {
    throw ShapeError(
        fmt::format("ndimage: a median or a rank takes at most 2^22 elements, and not a window of shape {}",
                    to_string(footprint.shape)));
  }
  if (taps > max_network_taps) return rank_by_table(array, footprint, frame, rank);
  const Term wide = padded(array, footprint, frame);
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
