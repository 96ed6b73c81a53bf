// What is worked out from a picture's histogram, as in scikit-image.

#include "image/support.hpp"

namespace sinter::detail::pictures {
namespace {

constexpr int64_t max_whole_tones = 1 << 24;

Term without_alpha(const Term& picture, std::string_view caller) {
  check_picture(picture.shape(), caller);
  return has_alpha(picture.shape()) ? picture.along(2, slice(-1)) : picture;
}

/// Integers have a bin for each value, unless there are too many. Floats have 256 between their extremes.
struct Tones {
  static Tones of(const Term& picture) {
    const DType type = picture.type();
    if (is_inexact(type)) return of_reals(picture);
    if (size_of(type) <= 2) {
      const int64_t least = is_signed(type) ? signed_value(type, lowest_value(type)) : 0;
      return of_wholes(picture, picture.filled({}, least), static_cast<int64_t>(highest_value(type)) - least + 1);
    }
    const Term least = picture.reduced(Reduction::min);
    const uint64_t range =
        (picture.reduced(Reduction::max) - least).as(unsigned_of_size(size_of(type))).read<uint64_t>()[0];
    return range < max_whole_tones ? of_wholes(picture, least, static_cast<int64_t>(range) + 1)
                                   : of_reals(picture.as(real_type_of(picture)));
  }

  static Tones of_wholes(const Term& picture, const Term& least, int64_t count) {
    const Term numbers = bins_from(least, picture);
    return {bincount(numbers.flat(), nullptr, count), picture.range(count).as(picture.type()), least};
  }

  static Tones of_reals(const Term& picture) {
    // The type cannot hold the edges in a range that is narrow beside its values, so those are measured from the least.
    const Term least = picture.reduced(Reduction::min);
    const Term origin =
        choose(picture.reduced(Reduction::max) - least <= abs(least) * (1024 * epsilon_of(picture.type())), least, 0);
    const Binned binned = detail::histogram(picture - origin, 256, std::nullopt, nullptr);
    const Term edges = binned.edges;
    return {binned.counts, edges.along(0, slice(-1)) / 2 + edges.along(0, slice(1, none)) / 2, origin};
  }

  static Term bins_from(const Term& least, const Term& picture) {
    return is_signed(picture.type()) || size_of(picture.type()) > 2
               ? (picture - least).as(unsigned_of_size(size_of(picture.type())))
               : picture;
  }

  Term counts, levels;
  /// What the levels count from.
  Term origin;
};

/// The place of the best split, by Otsu's measure or else by the halfway rule. Bins are evenly spaced, so their numbers
/// can stand for their levels, and the sums are exact.
Term best_split(const Term& counts, bool by_variance) {
  const DType type = working_type_on(counts.context(), DType::f64);
  const Term numbers = counts.range(counts.size());
  const Term below = scan(Combiner::sum, counts, 0), moment = scan(Combiner::sum, counts * numbers, 0);
  const Term above = below.along(0, -1) - below;
  const Term low_mean = moment.as(type) / below.as(type),
             high_mean = (moment.along(0, -1) - moment).as(type) / above.as(type);
  const Term splits = below > 0 && above > 0, gap = low_mean - high_mean;
  if (by_variance) return choose(splits, below.as(type) * above.as(type) * (gap * gap), -1).reduced(Reduction::argmax);
  return (splits && (low_mean + high_mean) / 2 - numbers.as(type) < 1).reduced(Reduction::argmax);
}

Term chosen_level(const Term& picture, bool by_variance) {
  const Tones tones = Tones::of(picture);
  const Term level = (tones.origin + gather(tones.levels, 0, best_split(tones.counts, by_variance))).as(picture.type());
  // A picture of one tone has no split.
  return choose((tones.counts != 0).reduced(Reduction::sum) > 1, level, picture.flat().along(0, 0));
}

}  // namespace

Handle histogram(const Handle& picture, int bins) {
  const DType type = picture->op.type;
  const Interval range{0, white_of(type) + (is_inexact(type) ? 0 : 1)};
  return detail::histogram(without_alpha(picture, "image::histogram"), bins, range, nullptr).counts;
}

Handle equalize(const Handle& picture) {
  const Term values = picture, colours = without_alpha(values, "image::equalize");
  const Tones tones = Tones::of(colours);
  const DType type = values.type(), real = real_type_of(values);
  const Term shares = scan(Combiner::sum, tones.counts, 0).as(real) / static_cast<double>(colours.size());
  if (!is_inexact(tones.levels.type()))
    return with_alpha_of(values, gather(saturated(shares * white_of(type), type), 0,
                                        Tones::bins_from(tones.origin, values).as(DType::i32)));
  const Term first = tones.levels.along(0, 0);
  const Term place =
      minimum(maximum((values.as(real) - tones.origin - first) / (tones.levels.along(0, -1) - first) * 255, 0), 255);
  const Term low = minimum(place.as(DType::i32), 254), below = gather(shares, 0, low);
  const Term share = below + (gather(shares, 0, low + 1) - below) * (place - low.as(real));
  return with_alpha_of(values, saturated(share * white_of(type), type));
}

Handle otsu_threshold(const Handle& picture) {
  return chosen_level(without_alpha(picture, "image::otsu_threshold"), true);
}

Handle iterative_threshold(const Handle& picture) {
  return chosen_level(without_alpha(picture, "image::iterative_threshold"), false);
}

}  // namespace sinter::detail::pictures
