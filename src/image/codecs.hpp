#pragma once

// Pictures on the host, to and from the bytes of files. A failure is a FileError with just its cause, or
// std::bad_alloc.

#include <new>
#include <string>
#include <string_view>

#include "base/types.hpp"
#include "sinter/error.hpp"

namespace sinter::image {

struct Bitmap {
  size_t height = 0, width = 0, channels = 0;
  size_t sample_bytes = 1;
  std::string samples{};
  /// EXIF data from its TIFF header on, if the file has any.
  std::string exif{};

  size_t row_bytes() const { return width * channels * sample_bytes; }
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

/// Throws if it is past the limit.
void check_pixel_count(uint64_t height, uint64_t width);

/// Samples have two bytes if the file's do and `keeps_depth`.
Bitmap decode_png(std::string_view bytes, bool keeps_depth);
std::string encode_png(Bitmap& bitmap);

Bitmap decode_jpeg(std::string_view bytes);
std::string encode_jpeg(Bitmap& bitmap, int quality);
/// 1 to 8, as EXIF numbers them.
int orientation_in(std::string_view exif);

}  // namespace sinter::image
