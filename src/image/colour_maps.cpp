// Colours for values that are not light.

#include <cmath>

#include "image/support.hpp"

namespace sinter::detail::pictures {
namespace {

/// Every fifteenth of the 256 colours of viridis, by Nathaniel Smith, Stéfan van der Walt and Eric Firing (CC0).
constexpr size_t knot_distance = 15;
constexpr std::array<std::array<int, 3>, 18> viridis{{{68, 1, 84},
                                                      {72, 23, 105},
                                                      {71, 42, 122},
                                                      {67, 61, 132},
                                                      {61, 78, 138},
                                                      {53, 94, 141},
                                                      {46, 109, 142},
                                                      {41, 123, 142},
                                                      {35, 137, 142},
                                                      {31, 151, 139},
                                                      {33, 165, 133},
                                                      {46, 179, 124},
                                                      {70, 192, 111},
                                                      {101, 203, 94},
                                                      {137, 213, 72},
                                                      {176, 221, 47},
                                                      {216, 226, 25},
                                                      {253, 231, 37}}};

/// With black at the end.
std::vector<std::uint8_t> viridis_table() {
  std::vector<std::uint8_t> table;
  for (size_t level = 0; level < 256; ++level) {
    const size_t knot = std::min(level / knot_distance, viridis.size() - 2);
    const double along = static_cast<double>(level - knot * knot_distance) / knot_distance;
    for (size_t channel = 0; channel < 3; ++channel)
      table.push_back(
          static_cast<std::uint8_t>(std::lround(std::lerp(viridis[knot][channel], viridis[knot + 1][channel], along))));
  }
  table.resize(table.size() + 3);
  return table;
}

}  // namespace

Handle colorize(const Handle& field, std::optional<double> low, std::optional<double> high) {
  const Term values = astype(field, real_type_of(field));
  if (values.size() == 0) return values.as(DType::u8).filled(values.shape() + Shape{3}, 0);
  const auto end = [&](std::optional<double> given, Reduction extreme, double absent) {
    if (given && !std::isfinite(*given)) throw Error(fmt::format("image::colorize: an end of the range is {}", *given));
    return given ? values.filled({}, *given) : choose(isfinite(values), values, absent).reduced(extreme);
  };
  // In halves, so that the range cannot overflow.
  const Term start = end(low, Reduction::min, infinity) * 0.5,
             range = end(high, Reduction::max, -infinity) * 0.5 - start;
  const Term fraction = (values * 0.5 - start) / choose(range == 0, 1, range);
  const Term level = minimum(maximum((fraction * 256).as(DType::i32), 0), 255);
  return gather(ndimage::upload_beside(values, viridis_table()).reshaped({-1, 3}), 0,
                choose(is_nan(values), 256, level));
}

// A colour is three digits in base 192. Each label adds a step that shares no factor with the count of colours, and
// that moves every digit far.
Handle label_colours(const Handle& labels) {
  constexpr int base = 192;
  const Term given = Term(labels).extended(1);
  const Term number = given.as(DType::u32) % (base * base * base), channel = given.range(3);
  const Term low = number * 107, middle = number * 129 + floor_divide(low, base),
             high = number * 157 + floor_divide(middle, base);
  const Term digit = choose(channel == 0, high, choose(channel == 1, middle, low)) % base;
  return choose(given == 0, 0, digit + (256 - base)).as(DType::u8);
}

}  // namespace sinter::detail::pictures
