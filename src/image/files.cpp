#include <atomic>
#include <cctype>

#include "base/containers.hpp"
#include "base/files.hpp"
#include "base/host_memory.hpp"
#include "image/codecs.hpp"
#include "image/support.hpp"

namespace sinter::detail::pictures {
namespace {

constexpr int64_t max_side = 1000000, max_channels = 65535;

std::atomic<int64_t> most_pixels = int64_t{1} << 29;

enum class Format : std::uint8_t { png, jpeg, tiff };

Format format_of(const std::string& path) {
  InputFile file(path);
  const std::string signature = file.read_string(4, "the signature");
  using namespace std::string_view_literals;
  if (signature == "\x89PNG") return Format::png;
  if (signature.starts_with("\xff\xd8\xff")) return Format::jpeg;
  if (!contains(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, signature))
    file.fail("it is not a PNG file, nor a JPEG or TIFF file");
  return Format::tiff;
}

Format format_named_by(const std::string& path) {
  std::string ending = path.substr(std::min(path.rfind('.'), path.size()));
  for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return ending == ".jpg" || ending == ".jpeg"   ? Format::jpeg
         : ending == ".tif" || ending == ".tiff" ? Format::tiff
                                                 : Format::png;
}

Bitmap decode(const std::string& path, Reading reading, std::optional<int64_t> page) {
  const Format format = format_of(path);
  InputFile file(path);
  if (format != Format::tiff && page.value_or(0) != 0)
    file.fail(fmt::format("it has one page, and so no page {}", page.value_or(0)));
  const std::string bytes = format == Format::tiff ? "" : file.read_string(file.remaining(), "the picture");
  try {
    return with_host_memory("the pixels of " + path, [&] {
      return format == Format::tiff ? decode_tiff(path, reading, page)
                                    : (format == Format::png ? decode_png : decode_jpeg)(bytes, reading);
    });
  } catch (const FileError& error) {
    file.fail(error.what());
  }
}

/// Without the axes for a single page or channel.
Shape plain_shape(const Shape& four) { return axes_between(four, four[0] > 1 ? 0 : 1, four[3] > 1 ? 4 : 3); }

Shape four_axes(const Bitmap& bitmap) { return {bitmap.pages, bitmap.height, bitmap.width, bitmap.channels}; }

Term uploaded(const Bitmap& bitmap, const Shape& shape) {
  return upload(bitmap.type, bitmap.samples.data(), static_cast<size_t>(element_count(shape)), shape);
}

/// Of samples with four axes.
Term as_light(const Term& samples, const Bitmap& bitmap, DType type) {
  if (bitmap.meaning == Bitmap::Meaning::palette) {
    // Some writers put bytes in a palette's words, and others put them in the words' upper halves.
    const bool has_bytes = all_of(bitmap.palette, [](std::uint16_t value) { return value < 256; });
    std::vector<std::uint16_t> words = bitmap.palette;
    const bool has_upper_bytes = all_of(words, [](std::uint16_t value) { return value % 256 == 0; });
    for (std::uint16_t& word : words)
      word = static_cast<std::uint16_t>(has_bytes ? word * 257 : has_upper_bytes ? word / 256 * 257 : word);
    return gather(reshape(convert(ndimage::upload_beside(samples, words), type), {-1, 3}), 0,
                  samples.along(3, 0).as(DType::i32));
  }
  const int bits = bitmap.bits - (is_signed(bitmap.type) ? 1 : 0);
  const double white = is_inexact(bitmap.type) ? 1 : std::max(std::ldexp(1, bits) - 1, 1.0);
  if (bitmap.meaning == Bitmap::Meaning::light && bitmap.type == type && white == white_of(type)) return samples;
  Term light = Term(astype(samples, DType::f32)) * (1 / white);
  if (bitmap.meaning == Bitmap::Meaning::darkness) light = choose(light.range(light.extent(-1)) == 0, 1 - light, light);
  if (bitmap.meaning == Bitmap::Meaning::inks) {
    const Term colours = (1 - light.along(3, slice(3))) * (1 - light.along(3, slice(3, 4)));
    light = joined({colours, light.along(3, slice(4, none))}, 3);
  }
  return convert(light, type);
}

Term upright(Term pages, int orientation) {
  if (orientation >= 5 && orientation <= 8) pages = pages.moved(1, 2);
  if (orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7) pages = flip(pages, 2);
  if (orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8) pages = flip(pages, 1);
  return pages;
}

/// It waits.
bool keeps_values(const Term& array, DType type) {
  if (promote(array.type(), type) == type || array.size() == 0) return true;
  const Term changed = array.as(type);
  return (changed.as(array.type()) == array && (changed < 0) == (array < 0))
             .reduced(Reduction::all)
             .read<std::uint8_t>()[0] != 0;
}

/// PNG and JPEG hold only bytes, or words.
Term in_stored_type(const std::string& path, const Term& picture, Format format) {
  const DType type = picture.type();
  if (format == Format::tiff || type == DType::u8) return picture;
  if (type == DType::boolean) return convert(picture, DType::u8);
  if (format == Format::jpeg)
    throw FileError(fmt::format("cannot write {}: JPEG has 8 bits a sample; write PNG or TIFF, or convert", path));
  const DType stored = size_of(type) == 1 ? DType::u8 : DType::u16;
  if (is_inexact(type) || !keeps_values(picture, stored))
    throw FileError(
        fmt::format("cannot write {}: PNG holds only integers from 0 to 65535, and not these of type {}; write TIFF, "
                    "or convert or colorize",
                    path, name_of(type)));
  return picture.as(stored);
}

void write_pages(const std::string& path, const Term& array, Format format, bool has_pages, int quality = 90) {
  Shape shape = has_pages ? array.shape() : Shape{1} + array.shape();
  if (shape.size() == 3) shape.push_back(1);
  if (shape.size() != 4 || array.size() == 0 || shape[3] > (format == Format::tiff ? max_channels : 4) ||
      std::max(shape[1], shape[2]) > max_side) {
    throw ShapeError(fmt::format(
        "image::write: the shape {} is not ({}height, width) with or without 1 to {} channels, and with sides from 1 "
        "to {}",
        to_string(array.shape()), has_pages ? "pages, " : "", format == Format::tiff ? max_channels : 4, max_side));
  }
  if (format == Format::jpeg && has_alpha(array.shape()))
    throw FileError(fmt::format("cannot write {}: JPEG has no alpha; write PNG, or leave out the last channel", path));
  const Handle stored = in_stored_type(path, array, format);
  const DType type = stored->op.type;
  const auto extent = [&](size_t axis) { return static_cast<size_t>(shape[axis]); };
  Bitmap bitmap{extent(1),
                extent(2),
                extent(3),
                type,
                extent(0),
                type == DType::boolean ? 1 : 8 * size_of(type),
                download_bytes(stored)};
  std::string bytes;
  try {
    bytes = with_host_memory("the pixels of " + path, [&] {
      return format == Format::jpeg ? encode_jpeg(bitmap, quality)
                                    : (format == Format::png ? encode_png : encode_tiff)(bitmap);
    });
  } catch (const FileError& error) {
    throw FileError(fmt::format("cannot write {}: {}", path, error.what()));
  }
  write_whole_file(path, {bytes});
}

}  // namespace

void check_pixel_count(const Bitmap& bitmap) {
  const size_t layers = bitmap.pages * std::max<size_t>((bitmap.channels + 3) / 4, 1);
  if (bitmap.height * bitmap.width <= static_cast<uint64_t>(most_pixels) / layers) return;
  throw FileError(fmt::format("its {} by {} pixels{} are more than the limit of {}; see set_pixel_limit", bitmap.width,
                              bitmap.height, layers > 1 ? fmt::format(", {} times over,", layers) : "",
                              most_pixels.load()));
}

Handle read(DType type, const Path& path, std::optional<int64_t> page) {
  const Bitmap bitmap = decode(path.text, type == DType::u8 ? Reading::light : Reading::deep_light, page);
  const Shape shape = four_axes(bitmap);
  // Most files need no kernel.
  if (bitmap.meaning == Bitmap::Meaning::light && bitmap.type == type && bitmap.bits == 8 * size_of(type) &&
      bitmap.orientation == 1)
    return uploaded(bitmap, plain_shape(shape));
  const Term pages = upright(as_light(uploaded(bitmap, shape), bitmap, type), bitmap.orientation);
  return pages.reshaped(plain_shape(pages.shape()));
}

Handle read_as(std::optional<DType> type, const Path& path, std::optional<int64_t> page) {
  const Bitmap bitmap = decode(path.text, Reading::stored_values, page);
  const Term values = uploaded(bitmap, plain_shape(four_axes(bitmap)));
  if (type && !is_inexact(*type) && !keeps_values(values, *type))
    InputFile(path.text).fail(
        fmt::format("it holds {}, with values that {} does not have", name_of(bitmap.type), name_of(*type)));
  return astype(values, type.value_or(bitmap.type));
}

void write(const Path& path, const Handle& picture) {
  const Format format = format_named_by(path.text);
  const Shape& shape = shape_of(picture);
  write_pages(path.text, picture, format,
              format == Format::tiff && (shape.size() > 3 || (shape.size() == 3 && shape[2] > 4)));
}

void write_stack(const Path& path, const Handle& pages) {
  if (format_named_by(path.text) != Format::tiff)
    throw FileError(
        fmt::format("cannot write {}: only TIFF has pages, so the name must end in .tif or .tiff", path.text));
  write_pages(path.text, pages, Format::tiff, true);
}

}  // namespace sinter::detail::pictures

namespace sinter::image {

namespace pictures = detail::pictures;

int64_t pixel_limit() { return pictures::most_pixels; }

void set_pixel_limit(int64_t pixels) {
  if (pixels < 1) throw Error(fmt::format("image::set_pixel_limit: {} is not a count of pixels", pixels));
  pictures::most_pixels = pixels;
}

Array<std::uint8_t> read(const detail::Path& path) {
  return detail::wrap<std::uint8_t>(pictures::read(DType::u8, path, std::nullopt));
}
Array<std::uint8_t> read(const detail::Path& path, int64_t page) {
  return detail::wrap<std::uint8_t>(pictures::read(DType::u8, path, page));
}
Array<std::uint16_t> read16(const detail::Path& path) {
  return detail::wrap<std::uint16_t>(pictures::read(DType::u16, path, std::nullopt));
}
Array<std::uint16_t> read16(const detail::Path& path, int64_t page) {
  return detail::wrap<std::uint16_t>(pictures::read(DType::u16, path, page));
}

FileInfo inspect(const detail::Path& path) {
  const pictures::Bitmap bitmap = pictures::decode(path.text, pictures::Reading::header, std::nullopt);
  const Shape shape = pictures::four_axes(bitmap);
  return {std::array{"PNG", "JPEG", "TIFF"}[static_cast<size_t>(pictures::format_of(path.text))],
          pictures::plain_shape(shape),
          std::string(name_of(bitmap.type)),
          shape[0],
          shape[3],
          bitmap.bits};
}

void write(const detail::Path& path, const Array<std::uint8_t>& picture) {
  pictures::write(path, detail::share(picture));
}
void write16(const detail::Path& path, const Array<std::uint16_t>& picture) {
  pictures::write(path, detail::share(picture));
}

void write_jpeg(const detail::Path& path, const Array<std::uint8_t>& picture, int quality) {
  pictures::check_within(quality, 1, 100, "image::write_jpeg", "the quality");
  pictures::write_pages(path.text, detail::share(picture), pictures::Format::jpeg, false, quality);
}

}  // namespace sinter::image
