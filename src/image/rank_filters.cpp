// The median, and morphology.

#include <bit>

#include "image/neighbours.hpp"
#include "sinter/image/filters.hpp"

namespace sinter::image {
namespace {

constexpr int max_network_size = 5;
constexpr int max_written_extremes = 15;

/// Batcher's merge exchange. The comparisons that the wanted element does not depend on are never computed.
template <class T>
Array<T> element_in_order(std::vector<Array<T>> values, size_t wanted) {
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

template <class T>
Array<T> extreme_of_square(const Array<T>& picture, int size, Border border, bool largest) {
  check_picture(picture.shape(), largest ? "dilate" : "erode");
  check_within(size, 1, max_filter_size, largest ? "dilate" : "erode", "the size");
  Array<T> result = padded(picture, size, size, border, largest);
  for (const int axis : {0, 1}) {
    const Array<T> wide = result;
    if (size > max_written_extremes) {
      const auto windows = sliding_window_view(wide, size, axis);
      result = largest ? max(windows, -1) : min(windows, -1);
      continue;
    }
    result = tap(wide, axis, 0, size);
    for (int i = 1; i < size; ++i)
      result = largest ? maximum(result, tap(wide, axis, i, size)) : minimum(result, tap(wide, axis, i, size));
  }
  return result;
}

}  // namespace

template <Pixel T>
Array<T> median(const Array<T>& picture, int size, Border border) {
  check_picture(picture.shape(), "median");
  check_within(size, 1, 1000, "median", "the size");
  const Array<T> wide = padded(picture, size, size, border);
  if (size > max_network_size) {
    Shape rows = picture.shape();
    rows.push_back(size * size);
    return sort(reshape(sliding_window_view(wide, {size, size}, {0, 1}), rows))(ellipsis, size * size / 2);
  }
  std::vector<Array<T>> values;
  for (int i = 0; i < size * size; ++i) values.push_back(tap(tap(wide, 0, i / size, size), 1, i % size, size));
  return element_in_order(values, values.size() / 2);
}

template <PixelOrMask T>
Array<T> erode(const Array<T>& picture, int size, Border border) {
  return extreme_of_square(picture, size, border, false);
}

template <PixelOrMask T>
Array<T> dilate(const Array<T>& picture, int size, Border border) {
  return extreme_of_square(picture, size, border, true);
}

#define SINTER_BUILD(T) template Array<T> median(const Array<T>&, int, Border);
SINTER_FOR_EACH_PIXEL(SINTER_BUILD)
#undef SINTER_BUILD
#define SINTER_BUILD(T)                                  \
  template Array<T> erode(const Array<T>&, int, Border); \
  template Array<T> dilate(const Array<T>&, int, Border);
SINTER_FOR_EACH_PIXEL(SINTER_BUILD)
SINTER_BUILD(bool)
#undef SINTER_BUILD

}  // namespace sinter::image
