// PNG files, through libpng. Samples are read as they are stored, with no gamma correction.

#include <png.h>

#include <cstdlib>
#include <cstring>
#include <vector>

#include "image/codecs.hpp"

namespace sinter::detail::pictures {
namespace {

/// Deflate cannot pack more than this many bytes into one.
constexpr uint64_t max_compression = 1032;

/// libpng reports errors by a long jump, which must not pass over a destructor. So all state lives here.
struct PngSession {
  explicit PngSession(bool for_reading)
      : reads(for_reading),
        png((reads ? png_create_read_struct_2 : png_create_write_struct_2)(PNG_LIBPNG_VER_STRING, this, fail, ignore,
                                                                           this, allocate, nullptr)) {
    info = png_create_info_struct(png);
    if (info == nullptr) throw std::bad_alloc();
  }
  ~PngSession() { reads ? png_destroy_read_struct(&png, &info, nullptr) : png_destroy_write_struct(&png, &info); }
  PngSession(const PngSession&) = delete;
  PngSession& operator=(const PngSession&) = delete;

  void decode(Bitmap& bitmap, Reading reading) {
    if (setjmp(png_jmpbuf(png)) != 0) raise();
    png_set_read_fn(png, this, supply);
    png_read_info(png, info);
    bitmap.height = png_get_image_height(png, info);
    bitmap.width = png_get_image_width(png, info);
    bitmap.channels = png_get_channels(png, info);
    bitmap.bits = png_get_bit_depth(png, info);
    const bool is_mask = bitmap.bits == 1 && png_get_color_type(png, info) == PNG_COLOR_TYPE_GRAY;
    bitmap.type = is_mask ? DType::boolean : bitmap.bits == 16 ? DType::u16 : DType::u8;
    if (reading == Reading::header) return;
    check_pixel_count(bitmap);
    if (bitmap.height * png_get_rowbytes(png, info) > max_compression * rest.size()) {
      png_error(png, "the file is cut short: its header promises more pixels than it can hold");
    }
    reading == Reading::stored_values ? png_set_packing(png) : png_set_expand(png);
    reading == Reading::light ? png_set_scale_16(png) : png_set_swap(png);
    png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (reading != Reading::stored_values) {
      bitmap.channels = png_get_channels(png, info);
      bitmap.bits = png_get_bit_depth(png, info);
      bitmap.type = unsigned_of_size(bitmap.bits / 8);
    }
    bitmap.samples.resize(bitmap.height * bitmap.row_bytes());
    png_read_image(png, rows_of(bitmap));
    png_read_end(png, info);
    png_uint_32 size = 0;
    if (png_bytep exif = nullptr; png_get_eXIf_1(png, info, &size, &exif) != 0)
      bitmap.orientation = orientation_in({reinterpret_cast<const char*>(exif), size});
  }

  void encode(Bitmap& bitmap) {
    static constexpr int colours[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
    if (setjmp(png_jmpbuf(png)) != 0) raise();
    png_set_write_fn(png, this, collect, [](png_structp /*png*/) {});
    png_set_IHDR(png, info, static_cast<png_uint_32>(bitmap.width), static_cast<png_uint_32>(bitmap.height),
                 bitmap.bits, colours[bitmap.channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_rows(png, info, rows_of(bitmap));
    png_write_png(png, info, PNG_TRANSFORM_SWAP_ENDIAN, nullptr);
  }

  png_bytepp rows_of(Bitmap& bitmap) {
    for (size_t y = 0; y < bitmap.height; ++y) rows.push_back(bitmap.row(y));
    return rows.data();
  }

  static void supply(png_structp png, png_bytep data, size_t size) {
    std::string_view& rest = static_cast<PngSession*>(png_get_io_ptr(png))->rest;
    if (size > rest.size()) png_error(png, "the file is cut short");
    std::memcpy(data, rest.data(), size);
    rest.remove_prefix(size);
  }

  static void collect(png_structp png, png_bytep data, size_t size) {
    auto& session = *static_cast<PngSession*>(png_get_io_ptr(png));
    session.lacks_memory = !has_room_for([&] { session.written.append(reinterpret_cast<const char*>(data), size); });
    if (session.lacks_memory) png_error(png, "");
  }

  static png_voidp allocate(png_structp png, png_alloc_size_t size) {
    void* const block = std::malloc(size);
    static_cast<PngSession*>(png_get_mem_ptr(png))->lacks_memory = block == nullptr;
    return block;
  }

  [[noreturn]] void raise() const {
    if (lacks_memory) throw std::bad_alloc();
    throw FileError(error);
  }

  static void fail(png_structp png, png_const_charp message) {
    static_cast<PngSession*>(png_get_error_ptr(png))->error = message;
    png_longjmp(png, 1);
  }

  static void ignore(png_structp /*png*/, png_const_charp /*warning*/) {}

  bool reads, lacks_memory = false;
  std::string_view rest;
  std::string written, error;
  png_structp png;
  png_infop info = nullptr;
  std::vector<png_bytep> rows;
};

}  // namespace

Bitmap decode_png(std::string_view bytes, Reading reading) {
  Bitmap bitmap;
  PngSession session(true);
  session.rest = bytes;
  session.decode(bitmap, reading);
  return bitmap;
}

std::string encode_png(Bitmap& bitmap) {
  PngSession session(false);
  session.encode(bitmap);
  return std::move(session.written);
}

}  // namespace sinter::detail::pictures
