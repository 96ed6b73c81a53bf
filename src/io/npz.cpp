#include "sinter/npz.hpp"

#include <fmt/format.h>

#include <list>
#include <memory>

#include "api/host.hpp"
#include "base/host_memory.hpp"
#include "graph/node.hpp"
#include "io/npy.hpp"
#include "sinter/error.hpp"

#ifdef SINTER_HAS_LIBZIP
#include <zip.h>
#endif

namespace sinter {

#ifdef SINTER_HAS_LIBZIP

namespace {

constexpr std::string_view member_suffix = ".npy";
/// Deflating shrinks no data by more. A member that claims more is refused before memory is taken for it.
constexpr uint64_t max_deflate_ratio = 1032;
/// A zip archive counts a name's bytes in 16 bits.
constexpr size_t max_name_bytes = 0xffff - member_suffix.size();

std::string member_for(const std::string& name) {
  check_has_no_nul(name, "the array's name");
  if (name.size() > max_name_bytes)
    throw FileError(
        fmt::format("an array's name of {} bytes is longer than the limit of {}", name.size(), max_name_bytes));
  return name + std::string(member_suffix);
}

class Archive {
 public:
  /// To be read, unless there is a draft to write it into.
  explicit Archive(std::string path, const DraftFile* draft = nullptr)
      : path_(std::move(path)), verb_(draft != nullptr ? "write" : "read") {
    check_has_no_nul(path_, "the path");
    int code = 0;
    zip_.reset(draft != nullptr ? zip_open(draft->path().c_str(), ZIP_CREATE | ZIP_TRUNCATE, &code)
                                : zip_open(path_.c_str(), ZIP_RDONLY, &code));
    if (zip_) return;
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::string cause =
        code == ZIP_ER_NOZIP ? "it is not a .npz archive, or is cut short" : zip_error_strerror(&error);
    zip_error_fini(&error);
    fail(cause);
  }

  zip_t* get() const { return zip_.get(); }
  [[noreturn]] void fail(std::string_view cause) const {
    throw FileError(fmt::format("cannot {} {}: {}", verb_, path_, cause));
  }
  void check(bool succeeded) const {
    if (succeeded) return;
    if (zip_error_code_zip(zip_get_error(get())) == ZIP_ER_MEMORY) throw_no_host_room("the archive " + path_);
    fail(zip_strerror(get()));
  }

  std::vector<std::string> names() const {
    std::vector<std::string> names;
    for (zip_int64_t index = 0; index < zip_get_num_entries(get(), 0); ++index) {
      const char* member = zip_get_name(get(), static_cast<zip_uint64_t>(index), 0);
      check(member != nullptr);
      if (const std::string_view name = member; name.ends_with(member_suffix))
        names.emplace_back(name.substr(0, name.size() - member_suffix.size()));
    }
    return names;
  }

  void close() {
    check(zip_close(get()) == 0);
    static_cast<void>(zip_.release());  // NOLINT(bugprone-unused-return-value): closing has freed it
  }

 private:
  std::string path_;
  const char* verb_;
  std::unique_ptr<zip_t, void (*)(zip_t*)> zip_{nullptr, zip_discard};
};

}  // namespace

std::vector<std::string> npz_names(const detail::Path& path) { return Archive(path.text).names(); }

detail::Handle detail::load_named(std::optional<DType> type, const Path& path, const std::string& name) {
  const uint64_t file_bytes = InputFile(path.text).remaining();
  const Archive archive(path.text);
  zip_stat_t stat;
  if (zip_stat(archive.get(), member_for(name).c_str(), 0, &stat) != 0)
    archive.fail(fmt::format("it has no array named '{}', but has [{}]", name, fmt::join(archive.names(), ", ")));
  if (stat.size / max_deflate_ratio > file_bytes)
    archive.fail(fmt::format("'{}' claims {} bytes, which it cannot hold", name, stat.size));
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> member(zip_fopen_index(archive.get(), stat.index, 0),
                                                                 zip_fclose);
  archive.check(member != nullptr);

  const auto read = [&](void* data, uint64_t size) {
    const zip_int64_t count = zip_fread(member.get(), data, size);
    if (count < 0) archive.fail(fmt::format("'{}' is damaged: {}", name, zip_file_strerror(member.get())));
    return static_cast<uint64_t>(count);
  };
  InputFile file(fmt::format("'{}' in {}", name, path.text), stat.size, read);
  Handle array = io::read_npy(file, type);
  // The checksum is tested at the end.
  for (char rest[4096]; read(rest, sizeof(rest)) > 0;) {
  }
  return array;
}

void detail::savez(const Path& path, const std::vector<NamedArray>& arrays, bool compressed) {
  std::list<std::string> contents;  // libzip reads them when it closes
  DraftFile draft(path.text, {});
  Archive archive(path.text, &draft);
  if (arrays.empty()) archive.fail("there are no arrays to put in it");
  std::vector<const Handle*> handles;
  for (const NamedArray& each : arrays) handles.push_back(&each.array_);
  eval(handles);
  for (const NamedArray& each : arrays) {
    const std::string member = member_for(each.name_);
    if (zip_name_locate(archive.get(), member.c_str(), 0) >= 0)
      archive.fail(fmt::format("two arrays are named '{}'", each.name_));
    const std::string& bytes = contents.emplace_back(
        download_bytes(each.array_, io::write_npy_header(each.array_->op.type, shape_of(each.array_))));
    zip_source_t* source = zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0);
    archive.check(source != nullptr);
    const zip_int64_t index = zip_file_add(archive.get(), member.c_str(), source, ZIP_FL_ENC_UTF_8);
    if (index < 0) zip_source_free(source);
    archive.check(index >= 0);
    // zlib's usual level, as NumPy takes. libzip's own is the slowest.
    archive.check(zip_set_file_compression(archive.get(), static_cast<zip_uint64_t>(index),
                                           compressed ? ZIP_CM_DEFLATE : ZIP_CM_STORE, 6) == 0);
  }
  archive.close();
  write_into(draft.path(), 0, "", path.text);  // libzip does not wait for the disk
  draft.commit();
}

#else

namespace {

[[noreturn]] void fail_without_libzip(const detail::Path& path) {
  throw FileError(
      fmt::format("cannot use {}: sinter was built without libzip (libzip-dev), which .npz files need", path.text));
}

}  // namespace

std::vector<std::string> npz_names(const detail::Path& path) { fail_without_libzip(path); }
detail::Handle detail::load_named(std::optional<DType>, const Path& path, const std::string&) {
  fail_without_libzip(path);
}
void detail::savez(const Path& path, const std::vector<NamedArray>&, bool) { fail_without_libzip(path); }

#endif

}  // namespace sinter
