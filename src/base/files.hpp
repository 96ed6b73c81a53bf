#pragma once

// Whole-file input and output. Paths are UTF-8, and every failure is a FileError that names the file.

#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace sinter {

class InputFile {
 public:
  explicit InputFile(std::string path);

  std::uint64_t remaining() const { return remaining_; }
  /// `what` names the part of the file in the error for one that is cut short.
  void read(void* data, std::uint64_t size, std::string_view what);
  std::string read_string(std::uint64_t size, std::string_view what);

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  void require(std::uint64_t size, std::string_view what) const;

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::uint64_t remaining_ = 0;
};

/// Writes beside `path` and then renames, so that a reader or a crash never meets half a file.
void write_whole_file(const std::string& path, std::initializer_list<std::string_view> parts);

}  // namespace sinter
