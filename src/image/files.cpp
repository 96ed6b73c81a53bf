#include "sinter/image/files.hpp"

#include <atomic>
#include <cctype>

#include "base/files.hpp"
#include "base/host_memory.hpp"
#include "image/codecs.hpp"
#include "image/support.hpp"

namespace sinter::image {
namespace {

constexpr int64_t max_side = 1000000;

std::atomic<int64_t> most_pixels = int64_t{1} << 29;

Bitmap decode(const std::string& path, bool keeps_depth) {
  InputFile file(path);
  const std::string signature = InputFile(path).read_string(4, "the signature");
  const bool is_png = signature == "\x89PNG";
  if (!is_png && !signature.starts_with("\xff\xd8\xff")) file.fail("it is not a PNG file, nor a JPEG file");
  const std::string bytes = file.read_string(file.remaining(), "the picture");
  try {
    return with_host_memory("the pixels of " + path,
                            [&] { return is_png ? decode_png(bytes, keeps_depth) : decode_jpeg(bytes); });
  } catch (const FileError& error) {
    file.fail(error.what());
  }
}

template <class T>
Array<T> upright(const Bitmap& bitmap) {
  Shape shape{bitmap.height, bitmap.width};
  if (bitmap.channels > 1) shape.push_back(static_cast<int64_t>(bitmap.channels));
  Array<T> picture =
      array(std::span(reinterpret_cast<const T*>(bitmap.samples.data()), bitmap.samples.size() / sizeof(T)), shape);
  const int orientation = bitmap.exif.empty() ? 1 : orientation_in(bitmap.exif);
  if (orientation >= 5 && orientation <= 8) picture = swapaxes(picture, 0, 1);
  if (orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7) picture = flip(picture, 1);
  if (orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8) picture = flip(picture, 0);
  return picture;
}

bool is_named_jpeg(const std::string& path) {
  std::string ending = path.substr(std::min(path.rfind('.'), path.size()));
  for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return ending == ".jpg" || ending == ".jpeg";
}

template <class T, class Encode>
void write_encoded(const std::string& path, const Array<T>& picture, Encode encode) {
  const Shape shape = picture.shape();
  const int64_t channels = shape.size() == 3 ? shape[2] : 1;
  if (shape.size() < 2 || shape.size() > 3 || channels > 4 || picture.size() == 0 ||
      std::max(shape[0], shape[1]) > max_side) {
    throw ShapeError(
        fmt::format("image::write: the shape {} is not (height, width) or (height, width, 1 to 4 channels), with sides "
                    "from 1 to {}",
                    to_string(shape), max_side));
  }
  eval(picture);
  Bitmap bitmap{static_cast<size_t>(shape[0]), static_cast<size_t>(shape[1]), static_cast<size_t>(channels), sizeof(T)};
  const std::string what = "the pixels of " + path;
  with_host_memory(what, [&] { bitmap.samples.resize(bitmap.height * bitmap.row_bytes()); });
  picture.copy_to({reinterpret_cast<T*>(bitmap.samples.data()), static_cast<size_t>(picture.size())});
  std::string bytes;
  try {
    bytes = with_host_memory(what, [&] { return encode(bitmap); });
  } catch (const FileError& error) {
    throw FileError(fmt::format("cannot write {}: {}", path, error.what()));
  }
  write_whole_file(path, {bytes});
}

}  // namespace

int64_t pixel_limit() { return most_pixels; }

void set_pixel_limit(int64_t pixels) {
  if (pixels < 1) throw Error(fmt::format("image::set_pixel_limit: {} is not a count of pixels", pixels));
  most_pixels = pixels;
}

void check_pixel_count(uint64_t height, uint64_t width) {
  if (height * width > static_cast<uint64_t>(pixel_limit()))
    throw FileError(fmt::format("its {} by {} pixels are more than the limit of {}; see set_pixel_limit", width, height,
                                pixel_limit()));
}

Array<std::uint8_t> read(const detail::Path& path) { return upright<std::uint8_t>(decode(path.text, false)); }

Array<std::uint16_t> read16(const detail::Path& path) {
  const Bitmap bitmap = decode(path.text, true);
  return bitmap.sample_bytes == 2 ? upright<std::uint16_t>(bitmap)
                                  : astype<std::uint16_t>(upright<std::uint8_t>(bitmap)) * 257;
}

void write(const detail::Path& path, const Array<std::uint8_t>& picture) {
  is_named_jpeg(path.text) ? write_jpeg(path, picture) : write_encoded(path.text, picture, encode_png);
}

void write_jpeg(const detail::Path& path, const Array<std::uint8_t>& picture, int quality) {
  check_within(quality, 1, 100, "write_jpeg", "the quality");
  if (has_alpha(picture.shape()))
    throw FileError(
        fmt::format("cannot write {}: JPEG has no alpha; write PNG, or leave out the last channel", path.text));
  write_encoded(path.text, picture, [&](Bitmap& bitmap) { return encode_jpeg(bitmap, quality); });
}

void write16(const detail::Path& path, const Array<std::uint16_t>& picture) {
  if (is_named_jpeg(path.text))
    throw FileError(fmt::format("cannot write {}: JPEG has 8 bits a sample; write PNG, or convert", path.text));
  write_encoded(path.text, picture, encode_png);
}

}  // namespace sinter::image
