#include "ndimage/sampling.hpp"

#include <cmath>

#include "ndimage/linear.hpp"

namespace sinter::detail::ndimage {
namespace {

/// A bound on a build's time: a cubic spline in five dimensions.
constexpr int64_t max_spline_taps = 1024;
/// Coordinates are 32-bit integers, with room for a period and a tap.
constexpr int max_coordinate = 1 << 30;

/// A spline's coefficients come of a recursive filter. Its response dies so fast that a short one equals it.
Weights prefilter_weights(int order, DType type) {
  const double pole = order == 2 ? std::sqrt(8.0) - 3 : std::sqrt(3.0) - 2;
  const auto radius = static_cast<int>(std::log(epsilon_of(type)) / std::log(-pole));
  Weights weights;
  for (int x = -radius; x <= radius; ++x) weights.push_back((1 - pole) / (1 + pole) * std::pow(pole, std::abs(x)));
  return weights;
}

/// What one axis adds to each sum.
class AxisTaps {
 public:
  AxisTaps(Coordinates place, int64_t extent, const Spline& spline)
      : place_(std::move(place)), extent_(extent), border_(spline.border), order_(spline.order) {
    if (spline.is_on_grid || (border_ != Border::constant && border_ != Border::wrap)) {
      bring_near();
    } else {
      end_at_last_element();
    }
    if (order_ % 2 == 0) {
      place_.whole = place_.whole + place_.is_nearer_next.as(DType::i32);
      place_.share = place_.share - place_.is_nearer_next.as(place_.share.type());
    }
    for (int tap = 0; tap <= order_; ++tap) at_.push_back(place_.whole + (tap - order_ / 2));
  }

  /// The coordinate that stands for a tap.
  Term element(size_t tap) const {
    const Term& at = at_[tap];
    if (border_ <= Border::edge || extent_ == 1) return minimum(maximum(at, 0), extent_ - 1);
    const Term turned =
        period() < 4 ? at % period() : choose(at < 0, at + period(), choose(at >= period(), at - period(), at));
    return border_ == Border::wrap ? turned
                                   : minimum(turned, period() - (border_ == Border::symmetric ? 1 : 0) - turned);
  }

  /// Nothing if no tap can have the constant's value.
  std::optional<Term> is_outside(size_t tap) const {
    return border_ == Border::constant ? std::optional(at_[tap] < 0 || at_[tap] >= extent_) : std::nullopt;
  }

  Term blend(const std::vector<Term>& values, size_t other_axes, bool may_hold_nan) const {
    const Term t = place_.share.extended(other_axes);
    if (order_ == 0) return values[0];
    if (order_ == 1) {
      const Term mixed = values[0] + (values[1] - values[0]) * t;
      return may_hold_nan ? choose(t == 0 && !isfinite(mixed), values[0], mixed) : mixed;
    }
    if (weights_.empty()) weights_ = weights_at(t);
    Term total = values[0] * weights_[0];
    for (size_t tap = 1; tap < values.size(); ++tap) total = total + values[tap] * weights_[tap];
    return total;
  }

  /// Where the whole result is the constant.
  std::optional<Term> is_beyond_ends;

 private:
  int64_t period() const {
    return border_ == Border::wrap ? extent_ : 2 * extent_ - (border_ == Border::reflect ? 2 : 0);
  }

  void bring_near() {
    if (border_ <= Border::edge || extent_ == 1) return;
    place_.whole = place_.whole % period();
    // In a mirror image, a tie goes the other way.
    if (order_ == 0 && border_ != Border::wrap)
      place_.is_nearer_next = place_.is_nearer_next && (place_.whole < extent_ - 1 || place_.share != 0.5);
  }

  /// SciPy's `constant` and `wrap`, in which the array ends at the centre of its last element.
  void end_at_last_element() {
    const Term& whole = place_.whole;
    const Term is_before = whole < 0, is_after = whole + (place_.share != 0).as(DType::i32) >= extent_;
    if (std::exchange(border_, Border::reflect) == Border::constant) {
      is_beyond_ends = is_before || is_after;
      place_.whole = minimum(maximum(whole, 0), extent_ - 1);
    } else if (extent_ > 1) {
      const Term turned = whole % (extent_ - 1);
      place_.whole = choose(is_before && turned == 0 && place_.share == 0, extent_ - 1,
                            choose(is_before || is_after, turned, whole));
    }
  }

  std::vector<Term> weights_at(const Term& t) const {
    if (order_ == 2) return {(0.5 - t) * (0.5 - t) * 0.5, 0.75 - t * t, (0.5 + t) * (0.5 + t) * 0.5};
    const auto near = [](const Term& x) { return x * x * (x * 0.5 - 1) + 2.0 / 3; };
    const auto far = [](const Term& x) { return x * x * x * (1.0 / 6); };
    const Term rest = 1 - t;
    return {far(rest), near(t), near(rest), far(t)};
  }

  Coordinates place_;
  int64_t extent_;
  Border border_;
  int order_;
  std::vector<Term> at_;
  mutable std::vector<Term> weights_;
};

/// Turns the array into the spline's coefficients, and moves the places if it has to grow for that.
void prefilter(Term& array, std::vector<Coordinates>& places, const Spline& spline) {
  Border border = spline.border == Border::symmetric || spline.is_on_grid ? spline.border : Border::reflect;
  if (spline.border == Border::edge || border == Border::constant) {
    constexpr int margin = 12;  // SciPy's
    std::vector<PadWidth> widths(array.rank(), {0, 0});
    std::fill_n(widths.begin(), places.size(), PadWidth(margin, margin));
    array = pad(array, widths, spline.border, spline.constant);
    for (Coordinates& place : places) place.whole = place.whole + margin;
    border = spline.border == Border::edge ? Border::symmetric : Border::reflect;
  }
  std::vector<Weights> weights(array.rank());
  for (size_t axis = 0; axis < places.size(); ++axis) {
    if (array.shape()[axis] > 1) weights[axis] = prefilter_weights(spline.order, array.type());
  }
  array = correlate_each_axis(array, weights, {border});
}

}  // namespace

Coordinates Coordinates::of_reals(const Term& reals, DType type) {
  const Term below = floor(reals), share = reals - below;
  const Term whole = choose(below >= -max_coordinate, minimum(below, max_coordinate), -max_coordinate);
  return {whole.as(DType::i32), share.as(type), share >= 0.5};
}

Coordinates Coordinates::of_fractions(const Term& numerators, int64_t denominator, DType type) {
  const Term whole = floor_divide(numerators, denominator), rest = numerators - whole * denominator;
  return {minimum(maximum(whole, -max_coordinate), max_coordinate).as(DType::i32),
          rest.as(type) / static_cast<double>(denominator), rest >= (denominator + 1) / 2};
}

Coordinates Coordinates::stretched(const Term& array, const Shape& shape, size_t axis, bool aligns_edges) {
  const int64_t old_count = array.shape()[axis], count = shape[axis];
  // Dividing in 32 bits is several times as fast.
  const Term at = coordinate(array, shape, axis).as(2 * count * old_count <= INT32_MAX ? DType::i32 : DType::i64);
  if (aligns_edges)
    return of_fractions((2 * at + 1) * old_count - count, std::max<int64_t>(2 * count, 1), real_type_of(array));
  return of_fractions(at * (old_count - 1), std::max<int64_t>(count - 1, 1), real_type_of(array));
}

Term sample(Term array, std::vector<Coordinates> places, const Spline& spline, std::string_view caller) {
  check_within(spline.order, 0, 3, caller, "the order");
  check_within(std::pow(spline.order + 1, places.size()), 1, max_spline_taps, caller,
               "the count of elements under the spline");
  const size_t rank = places.size(), other_axes = array.rank() - rank;
  for (size_t axis = 0; axis < rank; ++axis)
    check_within(static_cast<double>(array.shape()[axis]), 1, max_coordinate - 32, caller, "an extent");
  const bool may_hold_nan = is_inexact(array.type()) || !std::isfinite(spline.constant);
  const DType type = spline.order == 0 ? array.type() : real_type_of(array);
  const Term constant =
      array.as(type).filled({}, number_in(type, is_inexact(type) ? spline.constant : std::round(spline.constant)));
  if (spline.order > 1 && spline.prefilters) prefilter(array = array.as(type), places, spline);

  const Shape sampled = axes_between(array.shape(), 0, rank), strides = strides_of(sampled);
  const Term rows = array.reshaped(Shape{element_count(sampled)} + axes_between(array.shape(), rank));
  const DType index_type = element_count(sampled) <= INT32_MAX ? DType::i32 : DType::i64;
  std::vector<AxisTaps> axes;
  std::vector<std::vector<Term>> offsets(rank);
  for (size_t axis = 0; axis < rank; ++axis) {
    axes.emplace_back(places[axis], sampled[axis], spline);
    for (size_t tap = 0; tap <= static_cast<size_t>(spline.order); ++tap)
      offsets[axis].push_back(axes[axis].element(tap).as(index_type) * strides[axis]);
  }
  const auto unless = [&](const std::optional<Term>& is_outside, const Term& values) {
    return is_outside ? choose(is_outside->extended(other_axes), constant, values) : values;
  };
  const std::function<Term(size_t, const Term&)> along = [&](size_t axis, const Term& offset) {
    if (axis == rank) return gather(rows, 0, offset).as(type);
    std::vector<Term> values;
    for (size_t tap = 0; tap < offsets[axis].size(); ++tap)
      values.push_back(unless(axes[axis].is_outside(tap), along(axis + 1, offset + offsets[axis][tap])));
    return axes[axis].blend(values, other_axes, may_hold_nan);
  };
  Term result = along(0, constant_node(array.context(), index_type, 0));
  for (const AxisTaps& axis : axes) result = unless(axis.is_beyond_ends, result);
  return result;
}

}  // namespace sinter::detail::ndimage
