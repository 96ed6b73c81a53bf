#include "base/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <random>
#include <system_error>

#include "base/host_memory.hpp"
#include "base/os.hpp"
#include "sinter/error.hpp"

namespace sinter {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view draft_prefix = ".sinter-";
constexpr std::string_view draft_suffix = ".part";
/// zlib counts in 32 bits, and libzip passes a larger request on to it cut short.
constexpr std::uint64_t max_read_bytes = 1 << 30;

std::error_code last_error() { return {errno, std::generic_category()}; }

void check_written(const std::error_code& error, const std::string& path) {
  if (error) throw FileError(fmt::format("cannot write {}: {}", path, error.message()), error.value());
}

/// Closes the file.
std::error_code write_parts(std::FILE* file, std::span<const std::string_view> parts, std::uint64_t offset,
                            bool settles) {
  if (file == nullptr) return last_error();
  bool written = offset == 0 || os::skip(file, offset);
  for (const std::string_view part : parts)
    written = written && (part.empty() || std::fwrite(part.data(), 1, part.size(), file) == part.size());
  const std::error_code error = written && (!settles || os::settle(file)) ? std::error_code() : last_error();
  return std::fclose(file) != 0 && !error ? last_error() : error;
}

/// A pipe or a device cannot be replaced, and a folder must not be.
bool is_irreplaceable(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  return fs::exists(status) && !fs::is_regular_file(status);
}

/// Unlike `canonical`, it follows a link to a file that does not exist yet.
fs::path link_target(fs::path path, std::error_code& error) {
  constexpr int max_links = 40;  // as Linux allows
  for (int links = 0; !error && fs::is_symlink(fs::symlink_status(path, error)); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
    if (links == max_links) error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
  }
  if (error == std::errc::no_such_file_or_directory) error.clear();
  return path;
}

}  // namespace

void check_has_no_nul(std::string_view name, std::string_view what) {
  if (const size_t place = name.find('\0'); place != std::string_view::npos)
    throw FileError(fmt::format("{} has a NUL after '{}'", what, name.substr(0, place)));
}

fs::path native_path(std::string_view utf8) {
  check_has_no_nul(utf8, "the path");
#ifdef _WIN32
  return std::u8string(utf8.begin(), utf8.end());
#else
  return utf8;
#endif
}

std::string to_utf8(const fs::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

InputFile::InputFile(std::string path) : path_(std::move(path)) {
  std::error_code error;
  remaining_ = fs::file_size(native_path(path_), error);
  std::FILE* const opened = error ? nullptr : os::open(native_path(path_), "rb");
  if (opened == nullptr && !error) error = last_error();
  if (error) fail(error.message(), error.value());
  file_.reset(opened, [](std::FILE* file) { std::fclose(file); });
  source_ = [opened](void* data, std::uint64_t size) { return std::fread(data, 1, size, opened); };
}

bool InputFile::is_private() const { return file_ && os::is_private(file_.get()); }

void InputFile::require(std::uint64_t size, std::string_view what) const {
  if (size > remaining_) {
    fail(fmt::format("the file is cut short: {} takes {} bytes, and {} are left", what, size, remaining_));
  }
}

void InputFile::read(void* data, std::uint64_t size, std::string_view what) {
  require(size, what);
  for (std::uint64_t done = 0; done < size;) {
    const std::uint64_t count = source_(static_cast<char*>(data) + done, std::min(size - done, max_read_bytes));
    if (count == 0) fail(fmt::format("reading {} failed", what));
    done += count;
  }
  remaining_ -= size;
}

std::string InputFile::read_string(std::uint64_t size, std::string_view what) {
  require(size, what);
  std::string text = with_host_memory(fmt::format("the {} bytes of {} in {}", size, what, path_),
                                      [&] { return std::string(size, '\0'); });
  read(text.data(), size, what);
  return text;
}

void InputFile::skip(std::uint64_t size, std::string_view what) {
  require(size, what);
  if (size > 0 && !os::skip(file_.get(), size)) fail(last_error().message());
  remaining_ -= size;
}

void InputFile::fail(std::string_view cause, int code) const {
  throw FileError(fmt::format("cannot read {}: {}", path_, cause), code);
}

DraftFile::DraftFile(std::string destination, std::span<const std::string_view> parts, Readers readers)
    : destination_(std::move(destination)), target_(native_path(destination_)) {
  if (is_irreplaceable(target_))
    throw FileError(fmt::format("cannot write {}: it is not a regular file", destination_));
  // A user's file keeps its symbolic links, its owner and its permissions, and outlasts a loss of power.
  const bool is_users = readers == Readers::as_usual;
  std::error_code error;
  if (is_users) target_ = link_target(target_, error);
  check_written(error, destination_);
  const fs::file_status old = fs::status(target_, error);
  const bool inherits = is_users && fs::exists(old);
  if (inherits) {
    // Renaming asks only the folder's leave.
    if (!os::may_write(target_)) throw FileError(fmt::format("cannot write {}: it is write-protected", destination_));
    permissions_ = old.permissions();
  }
  std::random_device entropy;
  draft_ = target_.parent_path() / native_path(fmt::format("{}{:08x}{:08x}{:.16}{}", draft_prefix, entropy(), entropy(),
                                                           to_utf8(target_.extension()), draft_suffix));
  error = write_parts(os::open(draft_, "wbx", !is_users || inherits), parts, 0, is_users);
  if (std::error_code ignored; error) fs::remove(draft_, ignored);
  check_written(error, destination_);
}

DraftFile::~DraftFile() {
  if (std::error_code ignored; !draft_.empty()) fs::remove(draft_, ignored);
}

void DraftFile::commit() {
  std::error_code error;
  if (permissions_ != fs::perms::unknown) {
    os::copy_owner(target_, draft_);
    fs::permissions(draft_, permissions_, error);
  }
  if (!error) fs::rename(draft_, target_, error);
  check_written(error, destination_);
  draft_.clear();
}

bool DraftFile::is_draft(const fs::path& path, std::string_view extension) {
  const std::string name = to_utf8(path.filename());
  return name.starts_with(draft_prefix) && name.ends_with(std::string(extension).append(draft_suffix));
}

void write_whole_file(const std::string& path, std::initializer_list<std::string_view> parts) {
  if (is_irreplaceable(native_path(path)))
    return check_written(write_parts(os::open(native_path(path), "wb"), parts, 0, false), path);
  DraftFile(path, parts).commit();
}

void write_into(const std::string& path, std::uint64_t offset, std::string_view bytes, const std::string& name) {
  check_written(write_parts(os::open(native_path(path), "r+b"), std::array{bytes}, offset, true), name);
}

}  // namespace sinter
