#pragma once

#include "image/support.hpp"

namespace sinter::image {

/// The most that a filter may reach across.
inline constexpr int max_filter_size = 1 << 16;
/// Up to this many taps are written out, which the compiler streams. More are a reduction over windows.
inline constexpr std::int64_t max_written_taps = 49;

/// Room for a window of `rows` by `columns`. An even one reaches further back than forwards, or the reverse if it is to
/// be mirrored. A filter pads once, before all its passes, so that each reads at fixed offsets.
template <class T>
Array<T> padded(const Array<T>& picture, std::int64_t rows, std::int64_t columns, Border border,
                bool mirrored = false) {
  std::vector<PadWidth> widths(static_cast<size_t>(picture.ndim()), {0, 0});
  for (const size_t axis : {0U, 1U}) {
    const std::int64_t size = axis == 0 ? rows : columns;
    widths[axis] = mirrored ? PadWidth((size - 1) / 2, size / 2) : PadWidth(size / 2, (size - 1) / 2);
  }
  return pad(picture, widths, border);
}

/// Element `offset` of each window of `size` along an axis.
template <class T>
Array<T> tap(const Array<T>& wide, int axis, std::int64_t offset, std::int64_t size) {
  const slice part(offset, wide.shape()[static_cast<size_t>(axis)] - size + 1 + offset);
  return axis == 0 ? wide(part) : wide(slice(), part);
}

}  // namespace sinter::image
