#pragma once

// Built programs on disk. The cache is only ever a help: whatever goes wrong with it is a miss.

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sinter::detail::runtime {

/// Entries are code that will run, so only those that no other user could have written are read.
class DiskCache {
 public:
  /// An empty folder name means no cache.
  DiskCache(std::string folder, std::uint64_t max_bytes) : folder_(std::move(folder)), max_bytes_(max_bytes) {}
  /// As `SINTER_CACHE_DIR` and `SINTER_CACHE_MB` say.
  static DiskCache from_environment();

  bool enabled() const { return !folder_.empty(); }
  std::optional<std::string> load(const std::string& key) const;
  void save(const std::string& key, std::string_view binary) const;

 private:
  std::string path_of(const std::string& key) const;
  /// Removes the entries that have gone longest unused, and the drafts of processes that were killed.
  void trim() const;

  std::string folder_;
  std::uint64_t max_bytes_;
  /// What may still be saved before the folder is measured again.
  mutable std::atomic<std::int64_t> allowance_ = 0;
};

/// An entry is a checksum, then the whole key, then the binary. So a cut, altered or foreign one is never used.
std::string encode_entry(const std::string& key, std::string_view binary);
std::optional<std::string_view> decode_entry(const std::string& key, std::string_view entry);

}  // namespace sinter::detail::runtime
