#pragma once

// Files. Paths are UTF-8, and every failure is a FileError that names the file.

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace sinter {

/// C would cut the name short there, and so use another.
void check_has_no_nul(std::string_view name, std::string_view what);

/// Windows would read a plain string in its own code page.
std::filesystem::path native_path(std::string_view utf8);
std::string to_utf8(const std::filesystem::path& path);

class InputFile {
 public:
  /// Reads up to `size` bytes, and returns how many it has read: 0 only at the end.
  using Source = std::function<std::uint64_t(void* data, std::uint64_t size)>;

  explicit InputFile(std::string path);
  /// A file that lies within another.
  InputFile(std::string name, std::uint64_t size, Source source)
      : path_(std::move(name)), source_(std::move(source)), remaining_(size) {}

  std::uint64_t remaining() const { return remaining_; }
  /// Whether it is this user's, and no other can change it.
  bool is_private() const;

  /// `what` names the part of the file in the error for one that is cut short.
  void require(std::uint64_t size, std::string_view what) const;
  void read(void* data, std::uint64_t size, std::string_view what);
  std::string read_string(std::uint64_t size, std::string_view what);
  /// Not for a file that lies within another.
  void skip(std::uint64_t size, std::string_view what);

  [[noreturn]] void fail(std::string_view cause, int code = 0) const;

 private:
  std::string path_;
  std::shared_ptr<std::FILE> file_;
  Source source_;
  std::uint64_t remaining_ = 0;
};

enum class Readers : std::uint8_t { as_usual, owner };

/// A hidden file beside the one that it is to become, so that neither a reader nor a crash meets half of that.
class DraftFile {
 public:
  DraftFile(std::string destination, std::span<const std::string_view> parts, Readers readers = Readers::as_usual);
  /// Removes it, unless it has been committed.
  ~DraftFile();
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  std::string path() const { return to_utf8(draft_); }
  void commit();

  /// Whether it was to become a file with that extension. A process that is killed leaves its draft behind.
  static bool is_draft(const std::filesystem::path& path, std::string_view extension);

 private:
  std::string destination_;
  std::filesystem::path draft_, target_;
  std::filesystem::perms permissions_ = std::filesystem::perms::unknown;
};

/// Through a draft, unless the path is a pipe or a device.
void write_whole_file(const std::string& path, std::initializer_list<std::string_view> parts);

/// Writes into a file that exists, and waits for the disk. Errors call the file `name`.
void write_into(const std::string& path, std::uint64_t offset, std::string_view bytes, const std::string& name);

}  // namespace sinter
