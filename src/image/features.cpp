#include "image/support.hpp"
#include "ndimage/components.hpp"
#include "ndimage/linear.hpp"
#include "ndimage/ranks.hpp"

namespace sinter::detail::pictures {
namespace {

using ndimage::Footprint;
using ndimage::Grid;

/// Whether the gradient's size is at least that on either side along its direction, where it is interpolated.
Term is_on_ridge(const Term& size, const Term& down, const Term& across) {
  const Footprint square({3, 3}, 0, "");
  const Term wide = padded(size, square, {Border::edge});
  const auto at = [&](int row, int column) { return ndimage::tap(wide, square.shape, {1 + row, 1 + column}); };
  const Term falls_right = (down >= 0 && across >= 0) || (down <= 0 && across <= 0), is_steep = abs(down) > abs(across);
  const Term lean = minimum(abs(down), abs(across)) / maximum(abs(down), abs(across));
  const auto is_above = [&](int side) {
    const Term straight = choose(is_steep, choose(falls_right, at(side, 0), at(-side, 0)), at(0, side));
    return choose(falls_right, at(side, side), at(-side, side)) * lean + straight * (1 - lean) <= size;
  };
  return is_above(1) && is_above(-1);
}

/// Of candidates that are nearer than `distance` along every axis, keeps the first.
Term thinned(const Term& candidates, int64_t distance, std::string_view caller) {
  Shape sides;
  for (const int64_t extent : candidates.shape()) sides.push_back(2 * std::min(distance, extent) - 1);
  const Footprint near(sides, 0, caller);
  if (near.tap_count() == 1) return candidates;
  check_within(static_cast<double>(near.tap_count()), 1, ndimage::max_footprint_size, caller,
               "the count of elements within min_distance");
  const Grid grid(candidates, near, caller);
  const Term offsets = ndimage::upload_beside(candidates, grid.earlier_offsets());
  const auto step = [&](const Term& states) {
    return run_in_place({"thin_peaks", DType::u8, 1, grid.size(), 8, {offsets.size()}}, {states, offsets});
  };
  return grid.cut_out(ndimage::settle(grid.laid_out(candidates.as(DType::u8)), step,
                                      [](const Term& states) { return states == 1; })) != 0;
}

}  // namespace

Handle canny(const Handle& gray, double sigma, std::optional<double> low, std::optional<double> high) {
  constexpr const char* caller = "image::canny";
  const Term values = as_real(gray, caller);
  if (values.rank() != 2)
    throw ShapeError(fmt::format("{}: the shape {} is not that of a gray picture", caller, to_string(values.shape())));
  check_within(sigma, 0, ndimage::max_window_size / 8.0, caller, "sigma");
  const double white = white_of(gray->op.type);
  const double strong = high.value_or(0.2 * white), weak = low.value_or(0.1 * white);
  check_within(weak, -infinity, strong, caller, "the low threshold");

  // Near the border, the weights that fall within the picture must add up to 1.
  const auto blurred = [&](const Term& each) -> Term {
    return ndimage::gaussian_filter(each, sigma, 0, {Border::constant}, 4);
  };
  const auto cover = [&](size_t axis) { return blurred(values.filled({values.shape()[axis]}, 1)); };
  const Term smooth = blurred(values) / (cover(0).extended(1) * cover(1));
  const Term down = ndimage::slope(smooth, 0, 2, {}), across = ndimage::slope(smooth, 1, 2, {});
  const Term size = sqrt(down * down + across * across);
  const Term is_weak =
      is_on_ridge(size, down, across) && size >= weak && size > 0 && !ndimage::is_near_border(size, {1, 1});
  const Grid grid(values, ndimage::Window(3), caller);
  return ndimage::Components(grid, is_weak).touching(size >= strong);
}

Handle peak_local_max(const Handle& array, int64_t min_distance, const image::PeakOptions& options) {
  constexpr const char* caller = "image::peak_local_max";
  const Term values = array;
  if (values.rank() == 0) throw ShapeError(fmt::format("{}: the array has no axes", caller));
  check_within(static_cast<double>(min_distance), 1, ndimage::max_window_size / 2.0 - 1, caller, "min_distance");
  const int64_t margin = options.exclude_border.value_or(min_distance), most = options.num_peaks.value_or(max_elements);
  check_within(static_cast<double>(margin), 0, infinity, caller, "exclude_border");
  check_within(static_cast<double>(most), 0, infinity, caller, "num_peaks");
  if (values.size() == 0) return values.range(0).as(DType::i64).filled({0, values.rank()}, 0);

  const Footprint near(std::vector(values.rank(), 2 * min_distance + 1), 0, caller);
  const Term least = values.reduced(Reduction::min), largest = values.reduced(Reduction::max);
  const Term reals = values.as(real_type_of(values));
  Term is_peak = values == extreme_in(Combiner::max, values, near, {Border::edge}) &&
                 (options.threshold_abs ? reals > *options.threshold_abs : values > least);
  if (options.threshold_rel) is_peak = is_peak && reals > largest.as(reals.type()) * *options.threshold_rel;
  if (values.size() > 1) is_peak = is_peak && least != largest;
  is_peak = is_peak && !ndimage::is_near_border(values, std::vector(values.rank(), margin));

  const Term places = Compactor(thinned(is_peak, min_distance, caller).flat()).places();
  const Term order = Term(argsort(gather(values.flat(), 0, places), 0, descending)).along(0, slice(most));
  std::vector<Handle> coordinates = unravel_index(gather(places, 0, order), values.shape());
  return stack(coordinates, 1);
}

// Each part is measured from its first element, so that a flat one has exactly no variance, and no sum cancels.
Handle match_template(const Handle& array, const Handle& pattern, bool pads) {
  constexpr const char* caller = "image::match_template";
  Term values = Term(array).as(real_type_of(array));
  const Shape window = shape_of(pattern);
  const bool fits = std::equal(window.begin(), window.end(), values.shape().begin(), values.shape().end(),
                               [](int64_t own, int64_t room) { return own >= 1 && own <= room; });
  if (!fits)
    throw ShapeError(fmt::format("{}: a pattern of shape {} does not fit within {}", caller, to_string(window),
                                 to_string(values.shape())));
  check_within(static_cast<double>(size_of(pattern)), 1, ndimage::max_footprint_size, caller,
               "the count of the pattern's elements");
  if (pads) values = padded(values, Footprint(window, 0, caller), {Border::constant});

  const Term given = astype(pattern, values.type());
  const Term wanted = given - given.reduced(Reduction::mean), ones = given.filled(window, 1);
  const auto sums = [&](const Term& weights, int power) {
    return ndimage::weigh_windows(values, weights, {.power = power});
  };
  const Term total = sums(ones, 1);
  const Term variance = maximum(sums(ones, 2) - total * total / static_cast<double>(wanted.size()), 0);
  const Term scale = sqrt(variance) * sqrt((wanted * wanted).reduced(Reduction::sum));
  return as_real_result(choose(scale == 0, 0, sums(wanted, 1) / scale), array);
}

}  // namespace sinter::detail::pictures
