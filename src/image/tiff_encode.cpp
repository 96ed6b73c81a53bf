#include "image/tiff_file.hpp"

namespace sinter::detail::pictures {

#ifdef SINTER_HAS_TIFF

namespace {

void describe_page(Tiff& file, const Bitmap& bitmap) {
  const bool is_colour = bitmap.channels == 3 || bitmap.channels == 4;
  TIFFSetField(file, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(bitmap.height));
  TIFFSetField(file, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(bitmap.width));
  TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, static_cast<int>(bitmap.channels));
  TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, bitmap.bits);
  TIFFSetField(file, TIFFTAG_SAMPLEFORMAT,
               is_inexact(bitmap.type)  ? SAMPLEFORMAT_IEEEFP
               : is_signed(bitmap.type) ? SAMPLEFORMAT_INT
                                        : SAMPLEFORMAT_UINT);
  TIFFSetField(file, TIFFTAG_PHOTOMETRIC, is_colour ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(file, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField(file, TIFFTAG_ZIPQUALITY, 1);
  const std::vector<std::uint16_t> extras(bitmap.channels - (is_colour ? 3 : 1),
                                          bitmap.channels <= 4 ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
  if (!extras.empty()) TIFFSetField(file, TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
}

/// In place, with each row starting a byte. Returns the bytes of a row.
size_t pack_bits(Bitmap& bitmap) {
  const size_t count = bitmap.row_bytes(), pitch = (count + 7) / 8;
  unsigned char* packed = bitmap.row(0);
  for (size_t y = 0; y < bitmap.pages * bitmap.height; ++y) {
    for (size_t first = 0; first < count; first += 8) {
      unsigned byte = 0;
      for (size_t x = first; x < first + 8; ++x) byte = 2 * byte + (x < count ? bitmap.row(y)[x] : 0U);
      *packed++ = static_cast<unsigned char>(byte);
    }
  }
  return pitch;
}

}  // namespace

std::string encode_tiff(Bitmap& bitmap) {
  constexpr size_t strip_bytes = 1 << 18, max_classic_bytes = 4'000'000'000, directory_bytes = 1024;
  const size_t pitch = bitmap.bits == 1 ? pack_bits(bitmap) : bitmap.row_bytes();
  const size_t rows = std::clamp<size_t>(strip_bytes / pitch, 1, bitmap.height);
  Tiff file(bitmap.pages * (bitmap.height * pitch + directory_bytes) > max_classic_bytes);
  for (size_t page = 0; page < bitmap.pages; ++page) {
    describe_page(file, bitmap);
    TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(rows));
    for (size_t y = 0; y < bitmap.height; y += rows) {
      const auto bytes = static_cast<tmsize_t>(std::min(rows, bitmap.height - y) * pitch);
      char* strip = &bitmap.samples[(page * bitmap.height + y) * pitch];
      file.require(TIFFWriteEncodedStrip(file, static_cast<std::uint32_t>(y / rows), strip, bytes) >= 0,
                   "its pixels cannot be encoded");
    }
    file.require(TIFFWriteDirectory(file) != 0, "a page cannot be finished");
  }
  return file.finish();
}

#else

std::string encode_tiff(Bitmap&) { throw FileError(tiff_is_missing); }

#endif

}  // namespace sinter::detail::pictures
