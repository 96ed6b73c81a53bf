// Tones that are judged by their surroundings, as in scikit-image.

#include "image/support.hpp"
#include "ndimage/boxes.hpp"
#include "ndimage/linear.hpp"

namespace sinter::detail::pictures {
namespace {

/// How many levels of gray the equalising has.
constexpr int gray_levels = 1 << 14;

/// From 0 at the least value to 1 at the largest. A picture of one value is only clipped.
Term stretched(const Term& values) {
  const Term least = values.reduced(Reduction::min), range = values.reduced(Reduction::max) - least;
  return choose(range == 0, minimum(maximum(values, 0), 1), (values - least) / range);
}

/// For each tile, the level that each bin becomes.
Term tile_curves(const Term& binned, const Shape& tile, const Shape& tiles, double clip_limit, int64_t bins) {
  const Shape whole{tiles[0] * tile[0], tiles[1] * tile[1]};
  const std::array widths{PadWidth(0, whole[0] - binned.shape()[0]), PadWidth(0, whole[1] - binned.shape()[1])};
  const auto tile_along = [&](size_t axis) { return floor_divide(coordinate(binned, whole, axis), tile[axis]); };
  const Term places =
      ((tile_along(0) * tiles[1] + tile_along(1)) * bins + Term(pad(binned, widths, Border::reflect, 0))).flat();
  const Term one = constant_node(binned.context(), DType::i32, 1);
  const Term counts =
      scatter(Combiner::sum, one.filled({element_count(tiles), bins}, 0), places, one.broadcast({1, places.size(), 1}));

  const auto pixels = static_cast<double>(element_count(tile));
  const auto limit = static_cast<int64_t>(clip_limit > 0 ? std::max(clip_limit * pixels, 1.0) : pixels);
  const Term clipped =
      run_in_place({"clip_histograms", DType::i32, 1, element_count(tiles), 32 * bins, {bins, limit}}, {counts});
  const Term below = scan(Combiner::sum, clipped, 1).as(working_type_on(binned.context(), DType::f64));
  return floor(minimum(below * ((gray_levels - 1) / pixels), gray_levels - 1)).as(DType::f32).flat();
}

Term equalized_by_tiles(const Term& fractions, const Shape& tile, double clip_limit, int64_t bins) {
  const Term fine = round(fractions.as(working_type_on(fractions.context(), DType::f64)) * 65535);
  const Term binned = floor_divide(round(stretched(fine) * (gray_levels - 1)).as(DType::i32), 1 + gray_levels / bins);
  const Shape& shape = binned.shape();
  const Shape tiles{ceil_div(shape[0], tile[0]), ceil_div(shape[1], tile[1])};
  check_within(static_cast<double>(element_count(tiles) * bins), 1, INT32_MAX, "image::equalize_adapthist",
               "the count of all tiles' bins");
  const Term curves = tile_curves(binned, tile, tiles, clip_limit, bins);

  // A pixel blends the curves of the four tiles whose centres lie round it.
  const auto nearby = [&](size_t axis, bool is_after) {
    const Term at = coordinate(binned, shape, axis) + tile[axis] / 2;
    const Term along = (at % tile[axis]).as(fine.type()) / static_cast<double>(tile[axis]);
    const Term number = floor_divide(at, tile[axis]) - (is_after ? 0 : 1);
    return std::pair(minimum(maximum(number, 0), tiles[axis] - 1), is_after ? along : 1 - along);
  };
  Term total = curves.filled({}, 0);
  for (int corner = 0; corner < 4; ++corner) {
    const auto [row, down] = nearby(0, corner >= 2);
    const auto [column, across] = nearby(1, corner % 2 == 1);
    total = total + (gather(curves, 0, (row * tiles[1] + column) * bins + binned) * (across * down)).as(DType::f32);
  }
  return stretched(floor(total).as(fractions.type()));
}

}  // namespace

// The mean less the pixel is summed from differences, which are exactly 0 in a flat patch. A rounded mean would fall on
// either side of it.
Handle adaptive_threshold(const Handle& picture, int size, double offset, Border border) {
  constexpr const char* caller = "image::adaptive_threshold";
  const Term values = as_real(picture, caller);
  check_within(size, 1, ndimage::max_window_size, caller, "the size");
  const ndimage::Footprint square(values.rank() == 2 ? Shape{size, size} : Shape{size, size, 1}, 0, caller);
  if (values.size() == 0) return picture;
  const ndimage::Footprint column = square.along(0), row = square.along(1);
  const auto rises = [&](const ndimage::Footprint& line) {
    return ndimage::weigh_windows(padded(values, line, {border}), values.filled(line.shape, 1),
                                  {.power = 1, .base = size / 2});
  };
  const Term total = combine_in_box(Combiner::sum, rises(column), row, {border}) + 1.0 * size * rises(row);
  return choose(total / (1.0 * size * size) < offset, white_like(picture), 0);
}

Handle equalize_adapthist(const Handle& picture, const Shape& tile, double clip_limit, int bins) {
  constexpr const char* caller = "image::equalize_adapthist";
  const Term fractions = as_real(picture, caller) / white_of(picture->op.type);
  const Shape& shape = fractions.shape();
  check_within(clip_limit, 0, 1, caller, "the clip limit");
  check_within(bins, 1, gray_levels, caller, "the count of bins");
  const Shape sides = tile.empty() ? Shape{std::max<int64_t>(shape[0] / 8, 1), std::max<int64_t>(shape[1] / 8, 1)}
                                   : ndimage::whole_for_each_axis(tile, 2, 1, 1 << 15, caller, "the tile");
  if (shape.size() == 2) return as_real_result(equalized_by_tiles(fractions, sides, clip_limit, bins), picture);
  check_within(static_cast<double>(shape[2]), 1, 4, caller, "the count of channels");
  // Hue and saturation are kept.
  const Term value = fractions.along(2, slice(shape[2] < 3 ? 1 : 3)).reduced(Reduction::max, 2, keepdims);
  const Term changed = equalized_by_tiles(value.along(2, 0), sides, clip_limit, bins).extended(1);
  return as_real_result(with_alpha_of(fractions, choose(value == 0, changed, fractions / value * changed)), picture);
}

}  // namespace sinter::detail::pictures
