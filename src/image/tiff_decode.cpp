#include <bit>

#include "image/tiff_file.hpp"

namespace sinter::detail::pictures {

#ifdef SINTER_HAS_TIFF

namespace {

DType type_for(int bits, int format, bool is_index) {
  const auto bytes = static_cast<int>(std::bit_ceil(static_cast<unsigned>(bits + 7) / 8));
  if (format == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32 || bits == 64))
    return bits == 16 ? DType::f16 : bits == 32 ? DType::f32 : DType::f64;
  const bool is_whole = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID || format == SAMPLEFORMAT_INT;
  if (!is_whole || bits < 1 || (bits > 32 && bits != 64))
    throw FileError(fmt::format("its samples, of {} bits in format {}, are neither integers nor floats that sinter has",
                                bits, format));
  if (format == SAMPLEFORMAT_INT) return signed_of_size(bytes);
  return bits == 1 && !is_index ? DType::boolean : unsigned_of_size(bytes);
}

/// Sample `index` of a row whose samples do not fill their type.
uint64_t unpacked(const unsigned char* row, size_t index, int bits, bool has_sign) {
  const size_t first = index * static_cast<size_t>(bits), end = first + static_cast<size_t>(bits);
  uint64_t word = 0;
  if (bits == 24) {
    std::memcpy(&word, row + first / 8, 3);  // libtiff has put these in the host's order
  } else {
    for (size_t byte = first / 8; 8 * byte < end; ++byte) word = word << 8 | row[byte];
    word >>= -end % 8;
  }
  word <<= 64 - bits;
  return has_sign ? static_cast<uint64_t>(static_cast<int64_t>(word) >> (64 - bits)) : word >> (64 - bits);
}

/// The page that libtiff is at.
class Page {
 public:
  Page(Tiff& file, Reading reading) : file_(file) {
    auto photometric = file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    if (photometric == PHOTOMETRIC_YCBCR && file.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG) {
      TIFFSetField(file, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
      photometric = PHOTOMETRIC_RGB;
    }
    if (file.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) > 1)
      throw FileError("its pages have a depth, which sinter does not read");
    layout.height = file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
    layout.width = file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
    layout.channels = file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    layout.bits = file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    layout.type =
        type_for(layout.bits, file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT), photometric == PHOTOMETRIC_PALETTE);
    layout.orientation = file.field<std::uint16_t>(TIFFTAG_ORIENTATION);
    std::uint16_t across = 1, down = 1;
    if (photometric == PHOTOMETRIC_YCBCR) TIFFGetFieldDefaulted(file, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    const bool wants_light = reading >= Reading::light;
    if (wants_light) note_meaning(photometric);
    const bool is_other_space = photometric >= PHOTOMETRIC_YCBCR && photometric < PHOTOMETRIC_LOGL;
    is_converted_ = (wants_light && is_other_space) || across * down > 1;
    if (is_converted_)
      layout = {.height = layout.height, .width = layout.width, .channels = 3, .orientation = layout.orientation};
  }

  bool is_thumbnail() const {
    return (file_.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
  }

  void check_is_whole() const {
    const std::uint32_t parts = TIFFIsTiled(file_) != 0 ? TIFFNumberOfTiles(file_) : TIFFNumberOfStrips(file_);
    for (std::uint32_t part = 0; part < parts; ++part) {
      const uint64_t offset = TIFFGetStrileOffset(file_, part), bytes = TIFFGetStrileByteCount(file_, part);
      if (bytes == 0 || offset > file_.size() || bytes > file_.size() - offset)
        throw FileError("the file is cut short");
    }
  }

  /// Memory grows with the rows that are there, so a header alone takes none.
  void append_to(Bitmap& bitmap) const {
    const size_t top = bitmap.samples.size() / bitmap.row_bytes();
    file_.forget_complaint();
    if (is_converted_) return append_converted(bitmap, top);
    const bool is_tiled = TIFFIsTiled(file_) != 0;
    const size_t planes =
        file_.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? layout.channels : 1;
    const size_t rows = is_tiled ? file_.field<std::uint32_t>(TIFFTAG_TILELENGTH)
                                 : std::min<size_t>(file_.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), layout.height);
    const size_t columns = is_tiled ? file_.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : layout.width;
    if (rows * columns > 1 << 22) check_pixel_count({rows, columns, layout.channels});
    const size_t pitch = (columns * (layout.channels / planes) * static_cast<size_t>(layout.bits) + 7) / 8;
    const auto part = std::make_unique_for_overwrite<unsigned char[]>(rows * pitch);
    for (size_t y = 0; y < layout.height; y += rows) {
      const size_t count = std::min(rows, layout.height - y);
      for (size_t x = 0; x < layout.width; x += columns) {
        for (size_t plane = 0; plane < planes; ++plane) {
          read_part(part.get(), (is_tiled ? rows : count) * pitch, y, x, plane);
          bitmap.samples.resize((top + y + count) * bitmap.row_bytes());
          for (size_t row = 0; row < count; ++row) {
            place(&part[row * pitch], std::min(columns, layout.width - x) * (layout.channels / planes),
                  bitmap.row(top + y + row), x * layout.channels + plane, planes);
          }
        }
      }
    }
  }

  /// With no samples.
  Bitmap layout;

 private:
  void note_meaning(int photometric) {
    if (photometric == PHOTOMETRIC_MINISWHITE) layout.meaning = Bitmap::Meaning::darkness;
    if (photometric == PHOTOMETRIC_SEPARATED && layout.channels >= 4) layout.meaning = Bitmap::Meaning::inks;
    std::uint16_t *red = nullptr, *green = nullptr, *blue = nullptr;
    if (photometric != PHOTOMETRIC_PALETTE || layout.bits > 16 ||
        TIFFGetField(file_, TIFFTAG_COLORMAP, &red, &green, &blue) == 0)
      return;
    layout.meaning = Bitmap::Meaning::palette;
    for (size_t i = 0; i < size_t{1} << layout.bits; ++i)
      layout.palette.insert(layout.palette.end(), {red[i], green[i], blue[i]});
  }

  void read_part(unsigned char* part, size_t bytes, size_t y, size_t x, size_t plane) const {
    const auto row = static_cast<std::uint32_t>(y);
    const auto sample = static_cast<std::uint16_t>(plane);
    const auto wanted = static_cast<tmsize_t>(bytes);
    const tmsize_t found =
        TIFFIsTiled(file_) != 0
            ? TIFFReadEncodedTile(file_, TIFFComputeTile(file_, static_cast<std::uint32_t>(x), row, 0, sample), part,
                                  wanted)
            : TIFFReadEncodedStrip(file_, TIFFComputeStrip(file_, row, sample), part, wanted);
    file_.require_no_complaint(found == wanted, "its pixels cannot be decoded");
  }

  /// Copies samples into every `stride`th place of a row.
  void place(const unsigned char* from, size_t count, unsigned char* row, size_t first, size_t stride) const {
    const auto bytes = static_cast<size_t>(size_of(layout.type));
    const bool is_packed = layout.bits != 8 * size_of(layout.type);
    if (!is_packed && stride == 1) std::memcpy(row + first * bytes, from, count * bytes);
    for (size_t i = 0; i < count && (is_packed || stride > 1); ++i) {
      const uint64_t value = is_packed ? unpacked(from, i, layout.bits, is_signed(layout.type)) : 0;
      std::memcpy(row + (first + i * stride) * bytes, is_packed ? static_cast<const void*>(&value) : from + i * bytes,
                  bytes);
    }
  }

  /// libtiff turns other colour spaces into RGB.
  void append_converted(Bitmap& bitmap, size_t top) const {
    const size_t pixels = layout.height * layout.width;
    const auto raster = std::make_unique_for_overwrite<std::uint32_t[]>(pixels);
    const int done =
        TIFFReadRGBAImageOriented(file_, static_cast<std::uint32_t>(layout.width),
                                  static_cast<std::uint32_t>(layout.height), raster.get(), layout.orientation, 1);
    file_.require_no_complaint(done != 0, "its pixels cannot be decoded");
    bitmap.samples.resize((top + layout.height) * bitmap.row_bytes());
    for (size_t pixel = 0; pixel < pixels; ++pixel) std::memcpy(bitmap.row(top) + 3 * pixel, &raster[pixel], 3);
  }

  Tiff& file_;
  bool is_converted_;
};

/// Calls `take` with each page and its number, for as long as it returns true. Thumbnails after a first page are no
/// pages.
void for_each_page(const std::string& path, Reading reading,
                   const std::function<bool(Tiff&, const Page&, int64_t)>& take) {
  Tiff file(path);
  for (int64_t number = 0;;) {
    const Page page(file, reading);
    if ((number == 0 || !page.is_thumbnail()) && !take(file, page, number++)) return;
    if (TIFFLastDirectory(file) != 0) return;
    file.forget_complaint();
    file.require(TIFFReadDirectory(file) != 0, "it is cut short or corrupt");
  }
}

/// ImageJ writes the pages of a very large stack behind one directory, and says so in its description.
size_t pages_promised(Tiff& file) {
  const std::string_view text = file.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  const size_t place = text.find("\nimages=");
  return text.starts_with("ImageJ=") && place != std::string_view::npos ? std::strtoull(&text[place + 8], nullptr, 10)
                                                                        : 0;
}

bool is_alike(const Bitmap& a, const Bitmap& b) {
  const auto fields = [](const Bitmap& x) {
    return std::tie(x.height, x.width, x.channels, x.type, x.bits, x.meaning, x.palette, x.orientation);
  };
  return fields(a) == fields(b);
}

}  // namespace

Bitmap decode_tiff(const std::string& path, Reading reading, std::optional<int64_t> page) {
  Bitmap bitmap{.pages = 0};
  size_t promised = 0;
  const auto for_each_wanted = [&](const std::function<void(const Page&, int64_t)>& take) {
    int64_t count = 0;
    for_each_page(path, reading, [&](Tiff& file, const Page& own, int64_t number) {
      if (count++ == 0) promised = pages_promised(file);
      if (!page || number == *page) take(own, number);
      return number != page;
    });
    if (bitmap.pages == 0) throw FileError(fmt::format("it has {} pages, and so no page {}", count, page.value_or(0)));
  };
  for_each_wanted([&](const Page& own, int64_t number) {
    if (bitmap.pages++ == 0) bitmap = own.layout;
    if (!is_alike(bitmap, own.layout))
      throw FileError(
          fmt::format("page {} differs from the first in its size, type or colours; read one page at a time", number));
    if (reading == Reading::header) return;
    check_pixel_count(bitmap);
    own.check_is_whole();
  });
  if (!page && promised > bitmap.pages)
    throw FileError(fmt::format("its description promises {} pages, and it lists only {}", promised, bitmap.pages));
  if (reading != Reading::header) for_each_wanted([&](const Page& own, int64_t /*number*/) { own.append_to(bitmap); });
  return bitmap;
}

#else

Bitmap decode_tiff(const std::string&, Reading, std::optional<int64_t>) { throw FileError(tiff_is_missing); }

#endif

}  // namespace sinter::detail::pictures
