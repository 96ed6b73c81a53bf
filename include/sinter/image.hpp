#pragma once

// Pictures. Link `sinter::image`.

#include <cstdint>

#include "sinter/sinter.hpp"

namespace sinter::image {

/// Reads a PNG file as `{height, width}` if it is gray, else as `{height, width, channels}`: gray and alpha, RGB or
/// RGBA. Palettes and transparent colours are expanded, and other depths are scaled to 8 bits.
Array<std::uint8_t> read(const detail::Path& path);

/// Writes `{height, width}` or `{height, width, channels}`, with 1 to 4 channels, as PNG: whole or not at all.
void write(const detail::Path& path, const Array<std::uint8_t>& picture);

}  // namespace sinter::image
