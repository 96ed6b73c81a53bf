// JPEG files through libjpeg-turbo, and their orientation through libexif.

#include <cstdio>  // jpeglib.h needs it first

#include "image/codecs.hpp"

#ifdef SINTER_HAS_JPEG

#include <jpeglib.h>
#include <libexif/exif-data.h>
// This one needs jpeglib.h first.
#include <jerror.h>

#include <algorithm>
#include <csetjmp>
#include <memory>

namespace sinter::detail::pictures {
namespace {

constexpr std::string_view exif_mark{"Exif\0\0", 6};
/// Each scan passes over the whole picture, and real files have about ten.
constexpr int max_scans = 500;

/// libjpeg reports errors by a long jump, which must not pass over a destructor. So all state lives here.
struct JpegSession {
  JpegSession() {
    reader.err = writer.err = jpeg_std_error(&errors);
    reader.client_data = writer.client_data = this;
    errors.error_exit = fail;
    errors.emit_message = warn;
  }
  ~JpegSession() {
    jpeg_destroy_decompress(&reader);
    jpeg_destroy_compress(&writer);
  }
  JpegSession(const JpegSession&) = delete;
  JpegSession& operator=(const JpegSession&) = delete;

  void decode(std::string_view bytes, Bitmap& bitmap, Reading reading) {
    if (setjmp(escape) != 0) raise();
    jpeg_create_decompress(&reader);
    file = bytes;
    jpeg_mem_src(&reader, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&reader, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(&reader, TRUE);
    bitmap.height = reader.image_height;
    bitmap.width = reader.image_width;
    bitmap.channels = static_cast<size_t>(reader.num_components);
    if (reading == Reading::header) return;
    check_pixel_count(bitmap);
    for (jpeg_saved_marker_ptr marker = reader.marker_list; marker != nullptr; marker = marker->next) {
      const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
      if (data.starts_with(exif_mark)) exif += data.substr(exif_mark.size());  // it may be split
    }
    progress.progress_monitor = count_scans;
    reader.progress = &progress;
    jpeg_start_decompress(&reader);
    // Memory grows with the rows that are there, so a header alone takes none.
    while (reader.output_scanline < reader.output_height) {
      bitmap.samples.resize(bitmap.samples.size() + bitmap.row_bytes());
      JSAMPROW row = bitmap.row(reader.output_scanline);
      jpeg_read_scanlines(&reader, &row, 1);
    }
    jpeg_finish_decompress(&reader);
  }

  void encode(Bitmap& bitmap, int quality) {
    if (setjmp(escape) != 0) raise();
    jpeg_create_compress(&writer);
    // libjpeg's own destination in memory leaves its caller a freed block if it runs out.
    destination = {nullptr, 0, [](j_compress_ptr to) { grow(to); }, grow, [](j_compress_ptr /*to*/) {}};
    writer.dest = &destination;
    writer.image_height = static_cast<JDIMENSION>(bitmap.height);
    writer.image_width = static_cast<JDIMENSION>(bitmap.width);
    writer.input_components = static_cast<int>(bitmap.channels);
    writer.in_color_space = bitmap.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&writer);
    jpeg_set_quality(&writer, quality, TRUE);
    jpeg_start_compress(&writer, TRUE);
    while (writer.next_scanline < writer.image_height) {
      JSAMPROW row = bitmap.row(writer.next_scanline);
      jpeg_write_scanlines(&writer, &row, 1);
    }
    jpeg_finish_compress(&writer);
    written.resize(written.size() - destination.free_in_buffer);
  }

  [[noreturn]] void raise() const {
    if (errors.msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    throw FileError(error);
  }

  static boolean grow(j_compress_ptr to) {
    std::string& bytes = static_cast<JpegSession*>(to->client_data)->written;
    const size_t full = bytes.size();
    if (!has_room_for([&] { bytes.resize(2 * full + 4096); })) ERREXIT1(to, JERR_OUT_OF_MEMORY, 0);
    to->dest->next_output_byte = reinterpret_cast<JOCTET*>(&bytes[full]);
    to->dest->free_in_buffer = bytes.size() - full;
    return TRUE;
  }

  [[noreturn]] static void fail(j_common_ptr common) {
    auto& session = *static_cast<JpegSession*>(common->client_data);
    common->err->format_message(common, session.error);
    std::longjmp(session.escape, 1);
  }

  /// Whether the bytes that libjpeg has just passed over mean nothing. After a scan, they may be data that a damaged
  /// scan has left unread; but cameras do write a few stray bytes there, or zeros up to a round size.
  bool has_skipped_padding() const {
    constexpr size_t stray_bytes = 8;
    if (reader.input_scan_number == 0) return true;
    const std::string_view read = file.substr(0, file.size() - std::min(reader.src->bytes_in_buffer, file.size()));
    const size_t zeros = read.size() - (read.find_last_not_of('\0') + 1);
    return static_cast<size_t>(errors.msg_parm.i[0]) <= zeros + stray_bytes;
  }

  /// libjpeg would fill what is cut off or corrupt with gray. Cameras do write odd versions.
  static void warn(j_common_ptr common, int level) {
    const int code = common->err->msg_code;
    if (level >= 0 || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL) return;
    if (code != JWRN_EXTRANEOUS_DATA || !static_cast<JpegSession*>(common->client_data)->has_skipped_padding())
      fail(common);
  }

  static void count_scans(j_common_ptr common) {
    auto& session = *static_cast<JpegSession*>(common->client_data);
    if (session.reader.input_scan_number <= max_scans) return;
    std::snprintf(session.error, sizeof(session.error), "it has more than the limit of %d scans", max_scans);
    std::longjmp(session.escape, 1);
  }

  jpeg_error_mgr errors{};
  jpeg_progress_mgr progress{};
  jpeg_decompress_struct reader{};
  jpeg_compress_struct writer{};
  std::jmp_buf escape{};
  char error[JMSG_LENGTH_MAX]{};
  jpeg_destination_mgr destination{};
  std::string_view file;
  std::string written, exif;
};

}  // namespace

Bitmap decode_jpeg(std::string_view bytes, Reading reading) {
  Bitmap bitmap;
  JpegSession session;
  session.decode(bytes, bitmap, reading);
  bitmap.orientation = orientation_in(session.exif);
  if (bitmap.channels == 4) bitmap.meaning = Bitmap::Meaning::inks;
  // Adobe's files, which are nearly all, store how much light each ink leaves.
  if (bitmap.channels == 4 && session.reader.saw_Adobe_marker != 0) {
    for (char& sample : bitmap.samples) sample = static_cast<char>(~sample);
  }
  return bitmap;
}

std::string encode_jpeg(Bitmap& bitmap, int quality) {
  JpegSession session;
  session.encode(bitmap, quality);
  return std::move(session.written);
}

int orientation_in(std::string_view exif) {
  constexpr size_t header_bytes = 8;
  if (exif.size() < header_bytes) return 1;
  // libexif reads only 64 kB, so the first directory, which holds the orientation, moves up to the header.
  std::string marked = std::string(exif_mark).append(exif.substr(0, header_bytes));
  const ExifByteOrder order = exif[0] == 'I' ? EXIF_BYTE_ORDER_INTEL : EXIF_BYTE_ORDER_MOTOROLA;
  auto* const offset = reinterpret_cast<unsigned char*>(&marked[marked.size() - 4]);
  const std::string_view directory = exif.substr(std::min<size_t>(exif_get_long(offset, order), exif.size()));
  exif_set_long(offset, order, header_bytes);
  marked += directory;
  const std::unique_ptr<ExifData, void (*)(ExifData*)> data(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(marked.data()),
                              static_cast<unsigned>(marked.size())),
      exif_data_unref);
  const ExifEntry* entry = data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  return entry != nullptr && entry->format == EXIF_FORMAT_SHORT && entry->size >= 2 ? exif_get_short(entry->data, order)
                                                                                    : 1;
}

}  // namespace sinter::detail::pictures

#else

namespace sinter::detail::pictures {

constexpr const char* jpeg_is_missing =
    "sinter was built without libjpeg and libexif (libjpeg-dev, libexif-dev), which JPEG files need";

Bitmap decode_jpeg(std::string_view, Reading) { throw FileError(jpeg_is_missing); }
std::string encode_jpeg(Bitmap&, int) { throw FileError(jpeg_is_missing); }
int orientation_in(std::string_view) { return 1; }

}  // namespace sinter::detail::pictures

#endif
