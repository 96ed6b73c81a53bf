#pragma once

// Built programs on disk. The cache is only ever a help: whatever goes wrong with it is a miss.

#include <optional>
#include <string>
#include <string_view>

namespace sinter::runtime {

/// An entry is a checksum, then the whole key, then the binary. So a cut, altered or foreign entry is never used.
class DiskCache {
 public:
  /// An empty folder name means no cache.
  explicit DiskCache(std::string folder) : folder_(std::move(folder)) {}

  /// `SINTER_CACHE_DIR`, else the user's cache folder.
  static std::string default_folder();

  bool enabled() const { return !folder_.empty(); }
  std::optional<std::string> load(const std::string& key) const;
  void save(const std::string& key, std::string_view binary) const;

 private:
  std::string path_of(const std::string& key) const;

  std::string folder_;
};

}  // namespace sinter::runtime
