#include "base/files.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>

#include "sinter/error.hpp"

namespace sinter {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_parts(const fs::path& path, const char* mode, std::initializer_list<std::string_view> parts) {
  std::FILE* file = std::fopen(path.string().c_str(), mode);
  if (file == nullptr) return last_error();
  std::error_code error;
  for (const std::string_view part : parts) {
    if (!error && !part.empty() && std::fwrite(part.data(), 1, part.size(), file) != part.size()) error = last_error();
  }
  if (std::fclose(file) != 0 && !error) error = last_error();
  return error;
}

std::error_code replace(const fs::path& path, std::initializer_list<std::string_view> parts) {
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  // A pipe or a device cannot be replaced, and a folder must not be.
  if (fs::exists(old) && !fs::is_regular_file(old)) return write_parts(path, "wb", parts);

  const fs::path target = fs::exists(old) ? fs::canonical(path, error) : path;  // keeps a link a link
  std::random_device entropy;
  const fs::path draft = target.parent_path() / fmt::format(".sinter-{:08x}{:08x}.part", entropy(), entropy());
  error = write_parts(draft, "wbx", parts);
  if (!error && fs::exists(old)) fs::permissions(draft, old.permissions(), error);
  if (!error) fs::rename(draft, target, error);
  if (std::error_code ignored; error) fs::remove(draft, ignored);
  return error;
}

}  // namespace

InputFile::InputFile(std::string path) : path_(std::move(path)) {
  std::error_code error;
  remaining_ = fs::file_size(path_, error);
  if (error) fail(error.message());
  std::FILE* const opened = std::fopen(path_.c_str(), "rb");
  if (opened == nullptr) fail(last_error().message());
  const std::shared_ptr<std::FILE> file(opened, std::fclose);
  source_ = [file](void* data, std::uint64_t size) { return std::fread(data, 1, size, file.get()); };
}

void InputFile::require(std::uint64_t size, std::string_view what) const {
  if (size > remaining_) {
    fail(fmt::format("the file is cut short: {} takes {} bytes, and {} are left", what, size, remaining_));
  }
}

void InputFile::read(void* data, std::uint64_t size, std::string_view what) {
  require(size, what);
  if (size > 0 && source_(data, size) != size) fail(fmt::format("reading {} failed", what));
  remaining_ -= size;
}

std::string InputFile::read_string(std::uint64_t size, std::string_view what) {
  require(size, what);
  std::string text(size, '\0');
  read(text.data(), size, what);
  return text;
}

void InputFile::fail(std::string_view cause) const { throw FileError(fmt::format("cannot read {}: {}", path_, cause)); }

void write_whole_file(const std::string& path, std::initializer_list<std::string_view> parts) {
  if (const std::error_code error = replace(path, parts)) {
    throw FileError(fmt::format("cannot write {}: {}", path, error.message()));
  }
}

}  // namespace sinter
