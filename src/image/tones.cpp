// What is worked out from a picture's histogram, as in scikit-image.

#include "image/neighbours.hpp"
#include "sinter/image/colour.hpp"
#include "sinter/image/filters.hpp"
#include "sinter/opencl/devices.hpp"

namespace sinter::image {
namespace {

template <Pixel T>
Array<T> without_alpha(const Array<T>& picture, std::string_view caller) {
  check_picture(picture.shape(), caller);
  return has_alpha(picture.shape()) ? picture(ellipsis, slice(-1)) : picture;
}

/// Integers have a bin for each value, and floats 256 between their extremes.
template <Pixel T>
struct Tones {
  explicit Tones(const Array<T>& picture) {
    const DeviceScope scope(picture.device());
    origin = zeros<T>({});
    if constexpr (std::is_integral_v<T>) {
      counts = bincount(ravel(picture), std::numeric_limits<T>::max() + 1);
      levels = arange<T>(counts.size());
    } else {
      // The type cannot hold the edges in a range that is narrow beside its values, so those are measured from the
      // least.
      const Array<T> least = min(picture);
      origin = where(max(picture) - least <= abs(least) * (1024 * std::numeric_limits<T>::epsilon()), least, 0);
      const auto [found, edges] = sinter::histogram(picture - origin, 256);
      counts = found;
      levels = edges(slice(-1)) / 2 + edges(slice(1, none)) / 2;
    }
  }

  Array<std::int64_t> counts;
  Array<T> levels;
  /// What the levels count from.
  Array<T> origin;
};

/// The place of the best split, by Otsu's measure or else by the halfway rule. Bins are evenly spaced, so their numbers
/// can stand for their levels, and the sums are exact.
template <class F>
Array<std::int64_t> best_split(const Array<std::int64_t>& counts, bool by_variance) {
  const DeviceScope scope(counts.device());
  const auto numbers = arange<std::int64_t>(counts.size());
  const auto below = cumsum(counts);
  const auto moment = cumsum(counts * numbers);
  const auto above = below(-1) - below;
  const auto low_mean = astype<F>(moment) / astype<F>(below);
  const auto high_mean = astype<F>(moment(-1) - moment) / astype<F>(above);
  const auto splits = below > 0 && above > 0;
  if (by_variance) return argmax(where(splits, astype<F>(below) * astype<F>(above) * square(low_mean - high_mean), -1));
  return argmax(splits && (low_mean + high_mean) / 2 - astype<F>(numbers) < 1);
}

template <Pixel T>
Array<T> chosen_level(const Array<T>& picture, bool by_variance) {
  const Tones<T> tones(picture);
  const auto place = properties(picture.device()).has_fp64 ? best_split<double>(tones.counts, by_variance)
                                                           : best_split<float>(tones.counts, by_variance);
  // A picture of one tone has no split.
  return where(count_nonzero(tones.counts) > 1, tones.origin + tones.levels(place), ravel(picture)(0));
}

/// Along an axis, the sum of how far each window's elements lie above its level.
template <class F>
Array<F> window_sums(const Array<F>& wide, int axis, int size, const Array<F>& levels) {
  if (size > max_written_taps) return sum(sliding_window_view(wide, size, axis) - levels(ellipsis, newaxis), -1);
  Array<F> total = tap(wide, axis, 0, size) - levels;
  for (int i = 1; i < size; ++i) total += tap(wide, axis, i, size) - levels;
  return total;
}

}  // namespace

template <Pixel T>
Array<std::int64_t> histogram(const Array<T>& picture, int bins) {
  return sinter::histogram(without_alpha(picture, "histogram"), bins, {{0, white<T> + (std::is_integral_v<T> ? 1 : 0)}})
      .counts;
}

template <Pixel T>
Array<T> equalize(const Array<T>& picture) {
  const Array<T> colours = without_alpha(picture, "equalize");
  const Tones<T> tones(colours);
  const auto shares = astype<Real<T>>(cumsum(tones.counts)) / colours.size();
  if constexpr (std::is_integral_v<T>) {
    return with_alpha_of(picture, saturate<T>(shares * white<T>)(picture));
  } else {
    const auto place =
        clip((picture - tones.origin - tones.levels(0)) / (tones.levels(-1) - tones.levels(0)) * 255, 0, 255);
    const auto low = minimum(astype<int>(place), 254);
    return with_alpha_of(picture, shares(low) + (shares(low + 1) - shares(low)) * (place - astype<T>(low)));
  }
}

template <Pixel T>
Array<T> otsu_threshold(const Array<T>& picture) {
  return chosen_level(without_alpha(picture, "otsu_threshold"), true);
}

template <Pixel T>
Array<T> iterative_threshold(const Array<T>& picture) {
  return chosen_level(without_alpha(picture, "iterative_threshold"), false);
}

// The mean less the pixel is summed from differences, which are exactly 0 in a flat patch. A rounded mean would fall on
// either side of it.
template <Pixel T>
Array<T> adaptive_threshold(const Array<T>& picture, int size, double offset, Border border) {
  check_within(size, 1, max_filter_size, "adaptive_threshold", "the size");
  const auto wide = padded(as_real(picture, "adaptive_threshold"), size, size, border);
  const auto rises = [&](const auto& values, int axis) {
    return window_sums(values, axis, size, tap(values, axis, size / 2, size));
  };
  const auto down = rises(wide, 0);
  const auto total =
      window_sums(down, 1, size, zeros_like(tap(down, 1, 0, size))) + size * rises(tap(wide, 0, size / 2, size), 1);
  return where(total / (1.0 * size * size) < offset, full_like(picture, white<T>), 0);
}

#define SINTER_BUILD(T)                                         \
  template Array<std::int64_t> histogram(const Array<T>&, int); \
  template Array<T> equalize(const Array<T>&);                  \
  template Array<T> otsu_threshold(const Array<T>&);            \
  template Array<T> iterative_threshold(const Array<T>&);       \
  template Array<T> adaptive_threshold(const Array<T>&, int, double, Border);
SINTER_FOR_EACH_PIXEL(SINTER_BUILD)
#undef SINTER_BUILD

}  // namespace sinter::image
