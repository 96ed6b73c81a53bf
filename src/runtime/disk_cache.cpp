#include "runtime/disk_cache.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "sinter/error.hpp"

namespace sinter::runtime {
namespace {

constexpr std::uint64_t checksum_bytes = 32;
constexpr std::uint64_t max_entry_bytes = 256 << 20;

std::string heading(const std::string& key) { return fmt::format("\nsinter kernel 1 {}\n{}", key.size(), key); }

}  // namespace

std::string DiskCache::default_folder() {
  if (const char* chosen = std::getenv("SINTER_CACHE_DIR")) return chosen;
  for (const auto& [variable, below] :
       {std::pair("XDG_CACHE_HOME", "/sinter"), {"HOME", "/.cache/sinter"}, {"LOCALAPPDATA", "/sinter"}}) {
    if (const char* base = std::getenv(variable); base != nullptr && *base != '\0') return base + std::string(below);
  }
  return "";
}

std::string DiskCache::path_of(const std::string& key) const {
  return fmt::format("{}/{}.kernel", folder_, hash_name(key));
}

std::optional<std::string> DiskCache::load(const std::string& key) const {
  if (!enabled()) return std::nullopt;
  try {
    InputFile file(path_of(key));
    if (file.remaining() > max_entry_bytes) return std::nullopt;
    const std::string checksum = file.read_string(checksum_bytes, "the checksum");
    const std::string contents = file.read_string(file.remaining(), "the entry");
    const std::string expected = heading(key);
    if (checksum != hash_name(contents) || !contents.starts_with(expected)) return std::nullopt;
    return contents.substr(expected.size());
  } catch (const FileError&) {
    return std::nullopt;
  }
}

void DiskCache::save(const std::string& key, std::string_view binary) const {
  if (!enabled()) return;
  namespace fs = std::filesystem;
  // Entries are code that this user's programs will run.
  if (std::error_code error; fs::create_directories(folder_, error))
    fs::permissions(folder_, fs::perms::owner_all, error);
  const std::string contents = heading(key).append(binary);
  try {
    write_whole_file(path_of(key), {hash_name(contents), contents});
  } catch (const FileError&) {
    // A folder that is full or read-only costs the next run a build, and nothing more.
  }
}

}  // namespace sinter::runtime
