#include <fmt/core.h>

#include <cmath>

#include "api/host.hpp"
#include "api/primitives.hpp"
#include "api/searching.hpp"
#include "sinter/error.hpp"
#include "sinter/statistics.hpp"

namespace sinter::detail {
namespace {

constexpr int64_t max_bins = 1 << 30;

/// For each bin, how many places name it, or the sum of their weights. A place outside the bins is skipped.
Term tally(const Term& places, const Handle& weights, int64_t bins) {
  const Term flat = places.flat();
  if (weights) return totals_at(flat, weights, bins);
  // Counters have 32 bits, so more places than those hold are counted in parts.
  constexpr int64_t part = (int64_t{1} << 31) - (1 << 25);
  const Term one = constant_node(places.context(), DType::u32, 1);
  std::optional<Term> total;
  for (int64_t first = 0; first < flat.size() || !total; first += part) {
    const Term some = flat.along(0, slice(first, first + part));
    const Term counts =
        scatter(Combiner::sum, one.filled({bins}, 0), some, one.broadcast({1, some.size(), 1})).as(DType::i64);
    total = total ? *total + counts : counts;
  }
  return *total;
}

/// The values to put in bins, with their weights. Bytes are counted first, so that only 256 values need a bin.
struct Sample {
  Sample(const Term& array, Handle given, bool may_count = true) : values(array.flat()), weights(std::move(given)) {
    if (weights && shape_of(weights) != array.shape()) {
      throw ShapeError(fmt::format("histogram: weights of shape {} do not match the shape {}",
                                   to_string(shape_of(weights)), to_string(array.shape())));
    }
    if (!may_count || weights || size_of(array.type()) > 1 || array.size() <= 256) return;
    const int64_t count = array.type() == DType::boolean ? 2 : 256;
    weights = tally(values.as(DType::u8).as(DType::i32), nullptr, count);
    values = values.range(count).as(array.type());
    is_counted = true;
  }

  Interval extremes(DType working) const {
    const auto extreme = [&](Reduction which, double absent) {
      const Term present = is_counted ? choose(Term(weights) > 0, values.as(working), absent) : values;
      return present.reduced(which, 0, keepdims).as(working);
    };
    const std::vector<double> ends =
        joined({extreme(Reduction::min, infinity), extreme(Reduction::max, -infinity)}, 0).read<double>();
    return {ends[0], ends[1]};
  }

  Term values;
  Handle weights;
  bool is_counted = false;
};

/// `numpy.linspace`, with each operation rounded to `arithmetic` and the results to `type`.
class EvenEdges {
 public:
  EvenEdges(Interval range, int64_t bins, DType arithmetic, DType type)
      : range_(range), bins_(bins), arithmetic_(arithmetic), type_(type) {
    step_ = in(arithmetic, in(arithmetic, range.high - range.low) / static_cast<double>(bins));
    // The type is coarsest at the ends, so bins that are too many show there at once.
    for (int64_t i = 0; i < std::min<int64_t>(bins, 256); ++i) {
      for (const int64_t bin : {i, bins - 1 - i}) check_bin((*this)[bin], (*this)[bin + 1]);
    }
  }

  double operator[](int64_t i) const {
    return in(type_,
              i == bins_ ? range_.high : in(arithmetic_, in(arithmetic_, static_cast<double>(i) * step_) + range_.low));
  }

  template <class T>
  Term upload(const Device& device) const {
    std::vector<T> edges = host_vector<T>(bins_ + 1);
    for (size_t i = 0; i < edges.size(); ++i) {
      edges[i] = static_cast<T>((*this)[static_cast<int64_t>(i)]);
      if (i > 0) check_bin(edges[i - 1], edges[i]);
    }
    return upload_to(device, dtype_of<T>, edges.data(), {bins_ + 1});
  }

 private:
  static double in(DType precision, double value) {
    return precision == DType::f64 ? value : precision == DType::f32 ? static_cast<float>(value) : float(half(value));
  }

  void check_bin(double low, double high) const {
    if (std::isfinite(low) && std::isfinite(high) && low < high) return;
    throw Error(fmt::format("histogram: {} cannot hold the edges of {} bins in [{}, {}]", name_of(type_), bins_,
                            range_.low, range_.high));
  }

  Interval range_;
  int64_t bins_;
  DType arithmetic_, type_;
  double step_;
};

void check_bins(int64_t bins, const Handle& array, const Handle& weights) {
  if (bins < 1 || bins > max_bins)
    throw Error(fmt::format("histogram: the count of bins is {}, and must lie in [1, 2^30]", bins));
  array->context.check_fits(bins * size_of(weights ? weights->op.type : DType::i64));
}

struct Placed {
  /// Each value's bin, or -1.
  Term bins;
  Term edges;
};

Placed place_in_bins(const Sample& sample, int64_t bins, std::optional<Interval> range) {
  const DType type = to_quotient(sample.values.type());
  const DType working = working_type_on(sample.values.context(), type);
  if (!range && sample.values.size() == 0) range = {0, 1};
  Interval ends = range ? *range : sample.extremes(working);
  if (!std::isfinite(ends.low) || !std::isfinite(ends.high) || ends.low > ends.high) {
    throw Error(fmt::format("histogram: [{}, {}] is not a finite range{}", ends.low, ends.high,
                            range ? "" : ", so one must be given"));
  }
  if (ends.low == ends.high) ends = {ends.low - 0.5, ends.high + 0.5};

  const EvenEdges list(ends, bins, range ? DType::f64 : type, type == DType::f64 ? working : type);
  const Device device = device_of(sample.values);
  const Term edges = working == DType::f64 ? list.upload<double>(device) : list.upload<float>(device);
  // The edges decide. Arithmetic finds the nearest one, and a single comparison then finds the side.
  const Term x = sample.values.as(working);
  const double scale = static_cast<double>(bins) / (list[bins] - list[0]);
  const bool arithmetic_is_exact_enough = bins <= 1 << 20 && std::isfinite(static_cast<float>(scale)) &&
                                          std::isfinite(static_cast<float>(list[bins] - list[0]));
  Term bin =
      arithmetic_is_exact_enough ? ((x - list[0]) * scale + 0.5).as(DType::i32) : rank_among(edges, x, Side::left);
  bin = minimum(bin - (x < gather(edges, 0, bin)), bins - 1);
  return {choose(x >= list[0] && x <= list[bins], bin, -1), edges.as(type)};
}

}  // namespace

Binned histogram(Handle array, int64_t bins, std::optional<Interval> range, Handle weights) {
  check_bins(bins, array, weights);
  const Sample sample(std::move(array), std::move(weights));
  const Placed placed = place_in_bins(sample, bins, range);
  return {tally(placed.bins, sample.weights, bins), placed.edges};
}

std::array<Handle, 3> histogram2d(Handle x, Handle y, const Shape& bins, std::optional<Interval> x_range,
                                  std::optional<Interval> y_range, Handle weights) {
  check_is_vector(x, "histogram2d", "x");
  if (shape_of(x) != shape_of(y) || bins.empty() || bins.size() > 2) {
    throw ShapeError(
        fmt::format("histogram2d: x and y have the shapes {} and {}, and the bins are {}: they must have one shape, "
                    "and those be one count or two",
                    to_string(shape_of(x)), to_string(shape_of(y)), to_string(bins)));
  }
  const int64_t rows = bins[0], columns = bins[bins.size() - 1];
  for (const int64_t count : {rows, columns}) check_bins(count, x, weights);
  check_bins(rows * columns, x, weights);
  const Placed down = place_in_bins(Sample(x, weights, false), rows, x_range);
  const Placed across = place_in_bins(Sample(y, weights, false), columns, y_range);
  const Term places = choose(down.bins < 0 || across.bins < 0, -1, down.bins * columns + across.bins);
  return {tally(places, weights, rows * columns).reshaped({rows, columns}), down.edges, across.edges};
}

Handle histogram_between(Handle array, Handle edges, Handle weights) {
  check_is_vector(edges, "histogram", "the edges");
  const int64_t bins = size_of(edges) - 1;
  if (bins < 1) throw ShapeError(fmt::format("histogram: {} edges make no bin", bins + 1));
  const Sample sample(std::move(array), std::move(weights));
  const Term bounds =
      Term(edges).as(working_type_on(sample.values.context(), promote(sample.values.type(), edges->op.type)));
  const Term x = sample.values.as(bounds.type());
  const Term bin = minimum(rank_among(bounds, x, Side::right) - 1, bins - 1);
  Term counts = tally(choose(x <= bounds.along(0, -1), bin, -1), sample.weights, bins);
  return with_check(
      std::move(counts), !(bounds.along(0, slice(none, -1)) <= bounds.along(0, slice(1, none))),
      [](Bits /*value*/) { throw Error("histogram: an edge is less than the one before it, or is NaN"); });
}

Handle bincount(Handle array, Handle weights, int64_t least_length) {
  check_is_vector(array, "bincount", "the array");
  const Term values = std::move(array);
  if (least_length < 0) throw Error(fmt::format("bincount: the least length {} is negative", least_length));
  if (weights && shape_of(weights) != values.shape()) {
    throw ShapeError(fmt::format("bincount: weights of shape {} do not match the shape {}",
                                 to_string(shape_of(weights)), to_string(values.shape())));
  }
  int64_t bins = least_length;
  if (values.size() > 0 && (is_signed(values.type()) || highest_value(values.type()) >= static_cast<uint64_t>(bins))) {
    const auto extreme = [&](Reduction which) { return values.reduced(which, 0, keepdims).as(DType::i64); };
    const std::vector<int64_t> ends = joined({extreme(Reduction::min), extreme(Reduction::max)}, 0).read<int64_t>();
    if (ends[0] < 0 && is_signed(values.type()))
      throw Error(fmt::format("bincount: the element {} is negative", ends[0]));
    if (ends[1] < 0 || ends[1] >= max_elements)
      throw ShapeError("bincount: an element is larger than an array can be long");
    bins = std::max(bins, ends[1] + 1);
  }
  check_shape({bins}, "bincount");
  const Term places = values.as(bins <= INT32_MAX ? DType::i32 : DType::i64);
  if (!weights) return tally(places, nullptr, bins);
  return tally(places, cast(std::move(weights), working_type_on(values.context(), DType::f64)), bins).as(DType::f64);
}

}  // namespace sinter::detail
