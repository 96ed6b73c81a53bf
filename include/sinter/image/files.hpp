#pragma once

// PNG and JPEG files. A file is known by its contents, whatever its name.

#include "sinter/image/pixels.hpp"

namespace sinter::image {

/// Palettes and transparent colours are expanded, CMYK becomes RGB, other depths are scaled to 8 bits, and the picture
/// is turned as its EXIF orientation says.
Array<std::uint8_t> read(const detail::Path& path);
/// The same, with other depths scaled to 16 bits.
Array<std::uint16_t> read16(const detail::Path& path);

/// Writes JPEG if the name ends in .jpg or .jpeg, and else PNG: whole or not at all. JPEG has no alpha.
void write(const detail::Path& path, const Array<std::uint8_t>& picture);
void write_jpeg(const detail::Path& path, const Array<std::uint8_t>& picture, int quality = 90);
/// A PNG file of 16 bits a sample.
void write16(const detail::Path& path, const Array<std::uint16_t>& picture);

/// A file that claims more pixels is refused before any memory is taken for them. It starts at 2^29, for all threads.
std::int64_t pixel_limit();
void set_pixel_limit(std::int64_t pixels);

}  // namespace sinter::image
