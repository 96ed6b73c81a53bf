#pragma once

// Whole-file input and output. Paths are UTF-8, and every failure is a FileError that names the file.

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

namespace sinter {

class InputFile {
 public:
  /// Reads up to `size` bytes, and returns how many it has read.
  using Source = std::function<std::uint64_t(void* data, std::uint64_t size)>;

  explicit InputFile(std::string path);
  /// A file that lies within another.
  InputFile(std::string name, std::uint64_t size, Source source)
      : path_(std::move(name)), source_(std::move(source)), remaining_(size) {}

  std::uint64_t remaining() const { return remaining_; }
  /// `what` names the part of the file in the error for one that is cut short.
  void read(void* data, std::uint64_t size, std::string_view what);
  std::string read_string(std::uint64_t size, std::string_view what);

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void require(std::uint64_t size, std::string_view what) const;

  std::string path_;
  Source source_;
  std::uint64_t remaining_ = 0;
};

/// Writes beside `path` and then renames, so that a reader or a crash never meets half a file.
void write_whole_file(const std::string& path, std::initializer_list<std::string_view> parts);

}  // namespace sinter
