#include "runtime/disk_cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <vector>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "sinter/error.hpp"

namespace sinter::detail::runtime {
namespace {

namespace fs = std::filesystem;

constexpr size_t hash_digits = 32;
constexpr std::uint64_t max_entry_bytes = 256 << 20;
constexpr std::uint32_t usual_megabytes = 1024;
/// Trimming leaves this share of the cap free, so that the folder is seldom listed.
constexpr std::uint64_t slack = 16;
constexpr std::chrono::hours draft_lifetime(1);

std::string heading(const std::string& key) { return fmt::format("\nsinter kernel 1 {}\n{}", key.size(), key); }

std::string chosen_folder() {
  if (const char* chosen = std::getenv("SINTER_CACHE_DIR")) return chosen;
  for (const auto& [variable, below] :
       {std::pair("XDG_CACHE_HOME", "/sinter"), {"HOME", "/.cache/sinter"}, {"LOCALAPPDATA", "/sinter"}}) {
    if (const char* base = std::getenv(variable); base != nullptr && *base != '\0') return base + std::string(below);
  }
  return "";
}

std::uint64_t chosen_cap() {
  const char* variable = std::getenv("SINTER_CACHE_MB");
  const std::string_view text = variable != nullptr ? variable : "";
  std::uint32_t megabytes = usual_megabytes;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), megabytes);
  if (!text.empty() && (error != std::errc() || end != text.data() + text.size()))
    throw Error(fmt::format("SINTER_CACHE_MB={} is not a count of megabytes", text));
  return std::uint64_t{megabytes} << 20;
}

/// The folder may hold other files, which are not ours to remove.
bool is_entry(const fs::path& path) {
  const std::string name = to_utf8(path.filename());
  return name.find_first_not_of("0123456789abcdef") == hash_digits && name.substr(hash_digits) == ".kernel";
}

}  // namespace

std::string encode_entry(const std::string& key, std::string_view binary) {
  const std::string contents = heading(key).append(binary);
  return hash_name(contents) + contents;
}

std::optional<std::string_view> decode_entry(const std::string& key, std::string_view entry) {
  const std::string_view contents = entry.substr(std::min(hash_digits, entry.size()));
  const std::string expected = heading(key);
  if (!contents.starts_with(expected) || !entry.starts_with(hash_name(contents))) return std::nullopt;
  return contents.substr(expected.size());
}

DiskCache DiskCache::from_environment() { return {chosen_folder(), chosen_cap()}; }

std::string DiskCache::path_of(const std::string& key) const {
  return fmt::format("{}/{}.kernel", folder_, hash_name(key));
}

std::optional<std::string> DiskCache::load(const std::string& key) const try {
  if (!enabled()) return std::nullopt;
  InputFile file(path_of(key));
  if (!file.is_private() || file.remaining() > max_entry_bytes) return std::nullopt;
  const std::string entry = file.read_string(file.remaining(), "the entry");
  const std::optional<std::string_view> binary = decode_entry(key, entry);
  if (!binary) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(native_path(path_of(key)), fs::file_time_type::clock::now(), ignored);
  return std::string(*binary);
} catch (const std::exception&) {
  return std::nullopt;
}

void DiskCache::save(const std::string& key, std::string_view binary) const try {
  if (!enabled()) return;
  if (std::error_code error; fs::create_directories(native_path(folder_), error))
    fs::permissions(native_path(folder_), fs::perms::owner_all, error);
  const std::string entry = encode_entry(key, binary);
  DraftFile(path_of(key), std::array<std::string_view, 1>{entry}, Readers::owner).commit();
  if ((allowance_ -= std::ssize(entry)) < 0) trim();
} catch (const FileError&) {
  // A folder that is full or read-only costs the next run a build, and nothing more.
}

void DiskCache::trim() const {
  struct Entry {
    fs::file_time_type used;
    std::uint64_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(native_path(folder_), error); !error && file != end(file); file.increment(error)) {
    std::error_code vanished;  // other processes trim too
    const Entry entry{file->last_write_time(vanished), vanished ? 0 : file->file_size(vanished), file->path()};
    if (vanished) continue;
    if (is_entry(entry.path)) entries.push_back(entry);
    if (DraftFile::is_draft(entry.path, ".kernel") && entry.used + draft_lifetime < fs::file_time_type::clock::now())
      fs::remove(entry.path, vanished);
  }
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.used > b.used; });
  std::uint64_t total = 0;
  for (const Entry& entry : entries) {
    if ((total += entry.bytes) > max_bytes_ - max_bytes_ / slack) fs::remove(entry.path, error);
  }
  allowance_ = static_cast<std::int64_t>(max_bytes_ / slack);
}

}  // namespace sinter::detail::runtime
