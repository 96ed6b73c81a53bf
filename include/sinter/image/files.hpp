#pragma once

// PNG, JPEG and TIFF files. A file is known by its contents, whatever its name. If it has several pages, they lie along
// a first axis, unless one is asked for.

#include <optional>

#include "sinter/image/pixels.hpp"

namespace sinter::detail::pictures {
/// As light, with the type's white.
Handle read(DType type, const Path& path, std::optional<std::int64_t> page);
/// With no type, the file's own.
Handle read_as(std::optional<DType> type, const Path& path, std::optional<std::int64_t> page);
void write(const Path& path, const Handle& picture);
void write_stack(const Path& path, const Handle& pages);
}  // namespace sinter::detail::pictures

namespace sinter::image {

/// Palettes and transparent colours are expanded, CMYK becomes RGB, other depths are scaled to 8 bits, and the picture
/// is turned as its orientation says.
Array<std::uint8_t> read(const detail::Path& path);
Array<std::uint8_t> read(const detail::Path& path, std::int64_t page);
/// The same, with other depths scaled to 16 bits.
Array<std::uint16_t> read16(const detail::Path& path);
Array<std::uint16_t> read16(const detail::Path& path, std::int64_t page);

/// The values as they are stored, such as a palette's indices: not scaled, and not turned. An integer type that would
/// change one of them is an error.
template <detail::Real T>
Array<T> read_as(const detail::Path& path, std::optional<std::int64_t> page = std::nullopt) {
  return detail::wrap<T>(detail::pictures::read_as(detail::dtype_of<T>, path, page));
}

struct FileInfo {
  /// "PNG", "JPEG" or "TIFF".
  std::string format;
  /// What `read_as` gives, and NumPy's name for the stored type.
  Shape shape;
  std::string dtype;
  std::int64_t pages, channels;
  /// Of each stored value.
  int bits;
};

/// It decodes nothing, so the pixel limit does not apply.
FileInfo inspect(const detail::Path& path);

/// Writes JPEG if the name ends in .jpg or .jpeg, TIFF if in .tif or .tiff, and else PNG: whole or not at all.
/// TIFF holds every type; PNG masks, and integers up to 65535; JPEG masks and bytes, with no alpha. In TIFF, three axes
/// are pages if the last is longer than 4.
void write(const detail::Path& path, const Array<std::uint8_t>& picture);
template <detail::Real T>
void write(const detail::Path& path, const Array<T>& picture) {
  detail::pictures::write(path, detail::share(picture));
}

/// A TIFF file, with a page for each index of the first axis.
template <detail::Real T>
void write_stack(const detail::Path& path, const Array<T>& pages) {
  detail::pictures::write_stack(path, detail::share(pages));
}

void write_jpeg(const detail::Path& path, const Array<std::uint8_t>& picture, int quality = 90);
/// As `write`.
void write16(const detail::Path& path, const Array<std::uint16_t>& picture);

/// A file that claims more pixels, over all its pages, is refused before any memory is taken for them. It starts at
/// 2^29, for all threads.
std::int64_t pixel_limit();
void set_pixel_limit(std::int64_t pixels);

}  // namespace sinter::image
