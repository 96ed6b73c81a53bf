// PNG files, through libpng. Samples are read as they are stored, with no gamma correction.

#include <fmt/core.h>
#include <png.h>

#include <cstring>
#include <vector>

#include "base/files.hpp"
#include "sinter/image.hpp"

namespace sinter::image {
namespace {

constexpr size_t signature_bytes = 8;
constexpr std::uint64_t max_pixels = std::uint64_t{1} << 29;
/// Deflate cannot pack more than this many bytes into one.
constexpr std::uint64_t max_compression = 1032;

/// libpng reports errors by a long jump, which must not pass over a destructor. So all state lives here.
struct Decoder {
  explicit Decoder(std::string_view bytes)
      : rest(bytes), png(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, ignore)) {
    info = png_create_info_struct(png);
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, this, supply);
  }
  ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  /// Returns false, with `error` set, if the file is bad.
  bool decode() {
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    png_read_info(png, info);
    height = png_get_image_height(png, info);
    width = png_get_image_width(png, info);
    if (height * width > max_pixels) png_error(png, "the picture has more than the limit of 2^29 pixels");
    if (height * png_get_rowbytes(png, info) > max_compression * rest.size()) {
      png_error(png, "the file is cut short: its header promises more pixels than it can hold");
    }
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_interlace_handling(png);
    png_read_update_info(png, info);
    channels = png_get_channels(png, info);
    pixels.resize(height * width * channels);
    for (size_t row = 0; row < height; ++row) rows.push_back(&pixels[row * width * channels]);
    png_read_image(png, rows.data());
    png_read_end(png, nullptr);
    return true;
  }

  static void supply(png_structp png, png_bytep data, size_t size) {
    std::string_view& rest = static_cast<Decoder*>(png_get_io_ptr(png))->rest;
    if (size > rest.size()) png_error(png, "the file is cut short");
    std::memcpy(data, rest.data(), size);
    rest.remove_prefix(size);
  }

  static void fail(png_structp png, png_const_charp message) {
    static_cast<Decoder*>(png_get_error_ptr(png))->error = message;
    png_longjmp(png, 1);
  }

  static void ignore(png_structp /*png*/, png_const_charp /*warning*/) {}

  std::string_view rest;
  std::string error;
  png_structp png;
  png_infop info = nullptr;
  size_t height = 0, width = 0, channels = 0;
  std::vector<std::uint8_t> pixels;
  std::vector<png_bytep> rows;
};

}  // namespace

Array<std::uint8_t> read(const detail::Path& path) {
  InputFile file(path.text);
  std::string bytes = file.read_string(signature_bytes, "the signature");
  if (png_sig_cmp(reinterpret_cast<png_const_bytep>(bytes.data()), 0, signature_bytes) != 0)
    file.fail("it is not a PNG file");
  bytes += file.read_string(file.remaining(), "the picture");
  Decoder decoder(bytes);
  if (!decoder.decode()) file.fail(decoder.error);
  Shape shape{decoder.height, decoder.width};
  if (decoder.channels > 1) shape.push_back(static_cast<std::int64_t>(decoder.channels));
  return array(decoder.pixels, shape);
}

void write(const detail::Path& path, const Array<std::uint8_t>& picture) {
  const Shape shape = picture.shape();
  const std::int64_t channels = shape.size() == 3 ? shape[2] : 1;
  if (shape.size() < 2 || shape.size() > 3 || channels > 4 || picture.size() == 0 ||
      std::max(shape[0], shape[1]) > PNG_USER_WIDTH_MAX) {
    throw ShapeError(
        fmt::format("image::write: the shape {} is not (height, width) or (height, width, 1 to 4 channels), "
                    "with sides from 1 to {}",
                    to_string(shape), PNG_USER_WIDTH_MAX));
  }
  static constexpr std::array<png_uint_32, 4> formats = {PNG_FORMAT_GRAY, PNG_FORMAT_GA, PNG_FORMAT_RGB,
                                                         PNG_FORMAT_RGBA};
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.height = static_cast<png_uint_32>(shape[0]);
  header.width = static_cast<png_uint_32>(shape[1]);
  header.format = formats[static_cast<size_t>(channels - 1)];

  const std::vector<std::uint8_t> pixels = picture.to_vector();
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(header);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&header, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0) {
    throw FileError(fmt::format("cannot write {}: {}", path.text, header.message));
  }
  write_whole_file(path.text, {std::string_view(bytes).substr(0, size)});
}

}  // namespace sinter::image
