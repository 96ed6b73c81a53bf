#pragma once

// Pictures on the host, to and from files. A failure is a FileError with just its cause, or std::bad_alloc.

#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.hpp"
#include "sinter/error.hpp"

namespace sinter::detail::pictures {

/// What a decoder is asked for. Light of 8 bits may come with more.
enum class Reading : std::uint8_t { header, stored_values, light, deep_light };

struct Bitmap {
  /// What the samples stand for.
  enum class Meaning : std::uint8_t { light, darkness, inks, palette };

  size_t height = 0, width = 0, channels = 0;
  DType type = DType::u8;
  size_t pages = 1;
  /// How many of the type's bits are used.
  int bits = 8;
  std::string samples{};
  Meaning meaning = Meaning::light;
  /// Red, green and blue of 16 bits, for each index.
  std::vector<std::uint16_t> palette{};
  /// 1 to 8, as EXIF and TIFF number them.
  int orientation = 1;

  size_t row_bytes() const { return width * channels * static_cast<size_t>(size_of(type)); }
  /// Rows count on from page to page.
  unsigned char* row(size_t y) { return reinterpret_cast<unsigned char*>(&samples[y * row_bytes()]); }
};

/// For a library's callback, which no exception may leave.
template <class Work>
bool has_room_for(const Work& work) noexcept try {
  work();
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

/// Throws if it is past the limit. A pixel counts once for every four of its channels.
void check_pixel_count(const Bitmap& bitmap);

Bitmap decode_png(std::string_view bytes, Reading reading);
std::string encode_png(Bitmap& bitmap);

Bitmap decode_jpeg(std::string_view bytes, Reading reading);
std::string encode_jpeg(Bitmap& bitmap, int quality);
/// Of EXIF data, from its TIFF header on.
int orientation_in(std::string_view exif);

/// It takes a path, so that it need not read the pages that are not wanted.
Bitmap decode_tiff(const std::string& path, Reading reading, std::optional<int64_t> page);
std::string encode_tiff(Bitmap& bitmap);

}  // namespace sinter::detail::pictures
