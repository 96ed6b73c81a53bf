#pragma once

// libtiff's handle, with our own input and output, and with its complaints as errors.

#include "image/codecs.hpp"

#ifdef SINTER_HAS_TIFF

#include <fmt/core.h>
#include <tiffio.h>

#include <cstdarg>
#include <cstring>
#include <fstream>
#include <memory>

#include "base/files.hpp"

namespace sinter::detail::pictures {

/// A file on disk to read, or one in memory to write.
class Tiff {
 public:
  explicit Tiff(const std::string& path)
      : input_(native_path(path), std::ios::binary | std::ios::ate), size_(static_cast<toff_t>(input_.tellg())) {
    open("rm");
  }
  explicit Tiff(bool is_big) { open(is_big ? "w8" : "w"); }

  operator TIFF*() const { return tiff_.get(); }
  toff_t size() const { return size_; }

  template <class T>
  T field(ttag_t tag, T value = 0) const {
    TIFFGetFieldDefaulted(*this, tag, &value);
    return value;
  }

  /// With the first thing that libtiff has complained of, or else with `cause`.
  void require(bool holds, const char* cause) const {
    if (lacks_memory_) throw std::bad_alloc();
    if (!holds) throw FileError(complaint_[0] != 0 ? fmt::format("{}: {}", cause, complaint_) : cause);
  }

  /// Some decoders fill in what is corrupt, and only warn.
  void require_no_complaint(bool holds, const char* cause) const { require(holds && complaint_[0] == 0, cause); }
  void forget_complaint() { complaint_[0] = 0; }

  std::string finish() {
    tiff_.reset();
    require_no_complaint(true, "it cannot be finished");
    return std::move(written_);
  }

 private:
  void open(const char* mode) {
    const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                               TIFFOpenOptionsFree);
    if (!options) throw std::bad_alloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), complain, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), warn, this);
    tiff_.reset(TIFFClientOpenExt(
        "TIFF", mode, this, read, write, seek, [](thandle_t) { return 0; },
        [](thandle_t self) { return static_cast<Tiff*>(self)->size_; }, nullptr, nullptr, options.get()));
    require(tiff_ != nullptr, "it is cut short or corrupt");
  }

  static tmsize_t read(thandle_t self, void* data, tmsize_t size) {
    Tiff& file = *static_cast<Tiff*>(self);
    if (file.place_ >= file.size_) return 0;
    const auto count = std::min(size, static_cast<tmsize_t>(file.size_ - file.place_));
    if (!file.input_.is_open()) {
      std::memcpy(data, &file.written_[file.place_], static_cast<size_t>(count));
    } else if (!file.input_.seekg(static_cast<std::streamoff>(file.place_)).read(static_cast<char*>(data), count)) {
      return -1;
    }
    file.place_ += static_cast<toff_t>(count);
    return count;
  }

  static tmsize_t write(thandle_t self, void* data, tmsize_t size) {
    Tiff& file = *static_cast<Tiff*>(self);
    const toff_t end = file.place_ + static_cast<toff_t>(size);
    file.lacks_memory_ |= !has_room_for([&] { file.written_.resize(std::max(file.size_, end)); });
    if (file.lacks_memory_) return -1;
    std::memcpy(&file.written_[file.place_], data, static_cast<size_t>(size));
    file.size_ = file.written_.size();
    file.place_ = end;
    return size;
  }

  static toff_t seek(thandle_t self, toff_t offset, int from) {
    Tiff& file = *static_cast<Tiff*>(self);
    return file.place_ = offset + (from == SEEK_SET ? 0 : from == SEEK_CUR ? file.place_ : file.size_);
  }

  static int complain(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format, va_list arguments) {
    auto& complaint = static_cast<Tiff*>(self)->complaint_;
    if (complaint[0] == 0) std::vsnprintf(complaint, sizeof(complaint), format, arguments);
    return 1;
  }

  static int warn(TIFF* tiff, void* self, const char* module, const char* format, va_list arguments) {
    const std::string_view name = module != nullptr ? module : "";
    const bool is_damage = name == "JPEGLib" || name.starts_with("Fax") || name == "PackBitsDecode";
    return is_damage ? complain(tiff, self, module, format, arguments) : 1;
  }

  std::ifstream input_;
  std::string written_;
  toff_t size_ = 0, place_ = 0;
  char complaint_[256]{};
  bool lacks_memory_ = false;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace sinter::detail::pictures

#else

namespace sinter::detail::pictures {

constexpr const char* tiff_is_missing =
    "sinter was built without libtiff 4.5 or later (libtiff-dev), which TIFF files need";

}  // namespace sinter::detail::pictures

#endif
