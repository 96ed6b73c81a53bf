// Weighted sums of neighbours. As in SciPy, integers are summed in doubles, and are cut to their type after each axis.

#include "ndimage/linear.hpp"
#include "api/derivatives/marks.hpp"

#include <cmath>
#include <numeric>

#include "api/searching.hpp"
#include "ndimage/boxes.hpp"

namespace sinter::detail::ndimage {
namespace {

/// Up to this many taps are written out, which fuses with other filters. A bound on a build's time.
constexpr int64_t max_written_taps = 33;
/// A bound on memory, and on the work that is thrown away.
constexpr double max_growth = 2;
constexpr int64_t max_order = 32;

DType summing_type(const Term& array) { return working_type_on(array.context(), to_quotient(array.type())); }

/// Towards 0, and round the ends of an integer type.
Term cut_to(DType type, const Term& sums) {
  if (is_inexact(type) || size_of(type) == 8) return sums.as(type);
  return sums.as(size_of(type) < 4 ? DType::i32 : DType::i64).as(type);
}

/// NumPy's order of adding, on which it depends whether an even patch of integers keeps its value.
double sum_in_lanes(const Weights& terms) {
  std::array<double, 8> lanes{};
  const size_t whole = terms.size() / lanes.size() * lanes.size();
  for (size_t i = 0; i < whole; ++i) lanes[i % lanes.size()] += terms[i];
  const double total =
      ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
  return std::accumulate(terms.begin() + static_cast<std::ptrdiff_t>(whole), terms.end(), total);
}

Weights gaussian_weights(double sigma, int64_t order, double truncate, std::string_view caller) {
  if (sigma <= 1e-15) return {};
  check_within(truncate * sigma, 0, static_cast<double>(max_window_size) / 2, caller, "truncate times sigma");
  const auto radius = static_cast<int>(std::lround(truncate * sigma));
  const double variance = sigma * sigma;
  Weights weights;
  for (int x = -radius; x <= radius; ++x) weights.push_back(std::exp(-0.5 / variance * (x * x)));
  const double total = sum_in_lanes(weights);
  double x = -radius;
  for (double& weight : weights) {
    // A derivative is the Gaussian times a Hermite polynomial.
    double earlier = 0, hermite = 1;
    for (int n = 0; n < order; ++n) earlier = std::exchange(hermite, (x * hermite - n * earlier) / variance);
    weight = weight / total * hermite;
    ++x;
  }
  return weights;
}

Shape on_axis(size_t rank, size_t axis, int64_t own, int64_t others) {
  Shape shape = std::vector(rank, others);
  shape[axis] = own;
  return shape;
}

/// `weights` has the shape of the window.
Term weighted_sums(const Term& wide, const Term& weights, bool skips_zeros) {
  const Shape& window = weights.shape();
  const auto product = [&](const Term& values, const Term& factors) {
    return skips_zeros ? choose(factors == 0, 0, values * factors) : values * factors;
  };
  if (weights.size() > max_written_taps) return weigh_windows(wide, weights, {.skips_zeros = skips_zeros});
  std::optional<Term> total;
  Footprint(window, 0, "").for_each_tap([&](const Shape& at) {
    const Term term = product(tap(wide, window, at), tap(weights, window, at));
    total = total ? *total + term : term;
  });
  return *total;
}

Handle tangent_of_sums(const Handles& operands, const Term& /*result*/, const Handles& tangents) {
  return sum_of(tangents[0] ? Handle(weigh_windows(tangents[0], operands[1], {})) : nullptr,
                tangents[1] ? Handle(weigh_windows(operands[0], tangents[1], {})) : nullptr);
}

Handle sums_transposed(const Handles& operands, size_t which, const Term& cotangent) {
  const Shape& window = shape_of(operands[1]);
  std::vector<PadWidth> widths;
  Shape later_axes;
  for (const int64_t side : window) {
    later_axes.push_back(std::ssize(window) + std::ssize(widths));
    widths.emplace_back(side - 1, side - 1);
  }
  if (which == 0) return weigh_windows(pad(cotangent, widths, Border::constant, 0), flip(operands[1], none), {});
  return (Term(sliding_window_view(operands[0], cotangent.shape(), none)) * cotangent)
      .reduced(Reduction::sum, later_axes);
}

/// Pairs the taps, which halves the multiplications.
Term paired_sums(const Term& wide, size_t axis, const Weights& weights) {
  const int64_t size = std::ssize(weights);
  const Shape window = on_axis(wide.rank(), axis, size, 1);
  if (size > max_written_taps)
    return weighted_sums(wide, upload_reals(device_of(wide), wide.type(), weights, window), false);
  const auto at = [&](int64_t place) { return tap(wide, window, on_axis(wide.rank(), axis, place, 0)); };
  const auto times = [&](const Term& values, int64_t place) {
    const double weight = weights[static_cast<size_t>(place)];
    return weight == 1 ? values : values * weight;
  };
  const bool is_even = std::equal(weights.begin(), weights.end(), weights.rbegin());
  std::optional<Term> total;
  if (is_even) total = times(at(size / 2), size / 2);
  for (int64_t back = 0, front = size - 1; back < front; ++back, --front) {
    const Term term = times(is_even ? at(front) + at(back) : at(front) - at(back), front);
    total = total ? *total + term : term;
  }
  return *total;
}

/// As `correlate_each_axis`, for any type.
Term filter_each_axis(const Term& array, const std::vector<Weights>& weights, const Frame& frame) {
  if (array.size() == 0) return array;
  const DType sums = summing_type(array);
  if (is_inexact(array.type())) return correlate_each_axis(array.as(sums), weights, frame).as(array.type());
  Term result = array;
  for (size_t axis = 0; axis < array.rank(); ++axis) {
    if (weights[axis].empty()) continue;
    std::vector<Weights> one(array.rank());
    one[axis] = weights[axis];
    result = cut_to(array.type(), correlate_each_axis(result.as(sums), one, frame));
  }
  return result;
}

/// The sum over the axes of what `filter` gives for each.
Term summed_over_axes(const Term& array, size_t axes, const std::function<Term(size_t axis)>& filter) {
  if (axes == 0) return array;
  Term total = filter(0);
  for (size_t axis = 1; axis < axes; ++axis) total = total + filter(axis);
  return total;
}

Term correlate_with(const Term& array, const Term& weights, const Frame& frame, bool mirrored, bool skips_zeros,
                    std::string_view caller) {
  check_within(static_cast<double>(weights.size()), 1, max_footprint_size, caller, "the count of weights");
  const Footprint box(weights.shape(), frame.origin, caller);
  if (array.size() == 0) return array;
  const DType type = summing_type(array);
  const Term factors = astype(mirrored ? flip(weights, none) : Handle(weights), type);
  return cut_to(array.type(), weighted_sums(padded(array.as(type), mirrored ? box.mirrored() : box, frame), factors,
                                            skips_zeros && is_inexact(array.type())));
}

}  // namespace

Term weigh_windows(const Term& wide, const Term& weights, const Weighing& how) {
  const TapTable table = TapTable::of(wide, {weights.shape(), 0, ""});
  const int lanes = lanes_for(wide, table.width);
  // Neighbours along the last axis that is filtered read the same lines of the cache. A warp reads side by side.
  const int64_t gap = std::max<int64_t>(strides_of(wide.shape()).begin()[table.axes],
                                        wide.context().target().gpu_schedules ? 32 : lanes);
  const int64_t pieces = table.rows() * ceil_div(table.width, 4 * gap) * ceil_div(gap, lanes);
  Term sums = run({"weigh_windows",
                   wide.type(),
                   lanes,
                   pieces,
                   20 * table.taps,
                   {table.taps, table.axes, table.width, gap, how.base},
                   {how.skips_zeros ? 1 : 0, how.power}},
                  wide.type(), table.shape, {wide, weights, table.entries});
  if (how.power > 0) return sums;
  return with_derivative(sums, {wide, weights}, [] {
    return Derivative{"correlate", tangent_of_sums, sums_transposed};
  });
}

Term correlate_each_axis(const Term& array, const std::vector<Weights>& weights, const Frame& frame) {
  Shape sizes;
  Term result = array;
  for (const Weights& each : weights) {
    sizes.push_back(std::max<int64_t>(std::ssize(each), 1));
    if (each.size() == 1 && each[0] != 1) result = result * each[0];
  }
  // With one border for all, the passes read at fixed offsets, and fuse. But they then work on the border too, and a
  // constant other than 0 would not come through them as it is.
  double growth = 1;
  for (size_t axis = 0; axis < array.rank(); ++axis)
    growth *= 1 + static_cast<double>(sizes[axis] - 1) / static_cast<double>(std::max<int64_t>(array.shape()[axis], 1));
  const bool pads_once = (frame.border != Border::constant || frame.constant == 0) && growth <= max_growth;
  const Footprint box(sizes, 0, "");
  if (pads_once) result = padded(result, box, frame);
  for (size_t axis = 0; axis < array.rank(); ++axis) {
    if (sizes[axis] > 1)
      result = paired_sums(pads_once ? result : padded(result, box.along(axis), frame), axis, weights[axis]);
  }
  return result;
}

Handle correlate(Handle array, Handle weights, const Frame& frame, bool mirrored) {
  const char* caller = mirrored ? "ndimage::convolve" : "ndimage::correlate";
  if (shape_of(weights).size() != shape_of(array).size()) {
    throw ShapeError(fmt::format("{}: the weights' shape {} has another rank than {}", caller,
                                 to_string(shape_of(weights)), to_string(shape_of(array))));
  }
  return correlate_with(std::move(array), std::move(weights), frame, mirrored, true, caller);
}

Handle correlate1d(Handle array, Handle weights, int64_t axis, const Frame& frame, bool mirrored) {
  const char* caller = mirrored ? "ndimage::convolve1d" : "ndimage::correlate1d";
  const Term values = std::move(array);
  check_is_vector(weights, caller, "the weights");
  const size_t along = resolve_axis(axis, values.rank(), caller, values.shape());
  const int64_t origin =
      whole_for_each_axis(frame.origin, 1, -max_window_size, max_window_size, caller, "the origin")[0];
  const Shape window = on_axis(values.rank(), along, size_of(weights), 1);
  return correlate_with(values, reshape(std::move(weights), window),
                        {frame.border, frame.constant, on_axis(values.rank(), along, origin, 0)}, mirrored, false,
                        caller);
}

Handle gaussian_filter(Handle array, const PerAxis& sigma, const PerAxis& order, const Frame& frame, double truncate) {
  constexpr const char* caller = "ndimage::gaussian_filter";
  const Term values = std::move(array);
  const std::vector<double> sigmas = for_each_axis(sigma, values.rank(), 0, max_window_size, caller, "sigma");
  const Shape orders = whole_for_each_axis(order, values.rank(), 0, max_order, caller, "the order");
  std::vector<Weights> weights(values.rank());
  for (size_t axis = 0; axis < values.rank(); ++axis)
    weights[axis] = gaussian_weights(sigmas[axis], orders[axis], truncate, caller);
  return filter_each_axis(values, weights, frame);
}

Handle gaussian_filter1d(Handle array, double sigma, int64_t axis, int order, const Frame& frame, double truncate) {
  const Shape shape = shape_of(array);
  std::vector<double> sigmas(shape.size());
  sigmas[resolve_axis(axis, shape.size(), "ndimage::gaussian_filter1d", shape)] = sigma;
  return gaussian_filter(std::move(array), sigmas, order, frame, truncate);
}

Handle gaussian_laplace(const Handle& array, const PerAxis& sigma, const Frame& frame, double truncate) {
  return summed_over_axes(array, shape_of(array).size(), [&](size_t axis) {
    return gaussian_filter(array, sigma, on_axis(shape_of(array).size(), axis, 2, 0), frame, truncate);
  });
}

Handle gaussian_gradient_magnitude(const Handle& array, const PerAxis& sigma, const Frame& frame, double truncate) {
  const Term squares = summed_over_axes(array, shape_of(array).size(), [&](size_t axis) {
    const Term slopes = gaussian_filter(array, sigma, on_axis(shape_of(array).size(), axis, 1, 0), frame, truncate);
    return slopes * slopes;
  });
  return squares.rank() == 0 ? squares : sqrt(squares.as(summing_type(squares))).as(squares.type());
}

Handle uniform_filter(Handle array, const PerAxis& size, const Frame& frame) {
  constexpr const char* caller = "ndimage::uniform_filter";
  Term values = std::move(array);
  const Footprint box(whole_for_each_axis(size, values.rank(), 1, max_window_size, caller, "the size"), frame.origin,
                      caller);
  const DType type = values.type();
  const auto mean = [&](const Footprint& part) {
    double count = 1;
    for (const int64_t extent : part.shape) count *= static_cast<double>(extent);
    return cut_to(type, combine_in_box(Combiner::sum, values.as(summing_type(values)), part, frame) / count);
  };
  if (is_inexact(type)) return mean(box);
  for (size_t axis = 0; axis < values.rank(); ++axis) {
    if (box.shape[axis] > 1) values = mean(box.along(axis));
  }
  return values;
}

Handle slope(Handle array, int64_t axis, int middle, const Frame& frame) {
  const Term values = std::move(array);
  const size_t along =
      resolve_axis(axis, values.rank(), middle == 2 ? "ndimage::sobel" : "ndimage::prewitt", values.shape());
  std::vector<Weights> difference(values.rank()), smoothing(values.rank(), {1, 1.0 * middle, 1});
  difference[along] = {-1, 0, 1};
  // The order matters only where a constant border is met.
  const bool in_any_order = frame.border != Border::constant || frame.constant == 0;
  smoothing[along] = in_any_order && is_inexact(values.type()) ? std::exchange(difference[along], {}) : Weights();
  return filter_each_axis(filter_each_axis(values, difference, frame), smoothing, frame);
}

Handle laplace(const Handle& array, const Frame& frame) {
  return second_differences(array, shape_of(array).size(), frame);
}

Term second_differences(const Term& array, size_t axes, const Frame& frame) {
  return summed_over_axes(array, axes, [&](size_t axis) {
    std::vector<Weights> weights(array.rank());
    weights[axis] = {1, -2, 1};
    return filter_each_axis(array, weights, frame);
  });
}

}  // namespace sinter::detail::ndimage
