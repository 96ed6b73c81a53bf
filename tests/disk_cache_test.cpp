#include "runtime/disk_cache.hpp"

#include <filesystem>
#include <fstream>
#include <random>

#include "catch.hpp"

TEST_CASE("the disk cache gives back only what was saved under the same key", "[jit]") {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / ("sinter-cache-" + std::to_string(std::random_device()()));
  const sinter::runtime::DiskCache cache(folder.string());
  const std::string key = "device\ndriver 1\n-options\nsource";
  cache.save(key, "binary");
  const fs::path entry = fs::directory_iterator(folder)->path();
  CHECK(cache.load(key) == "binary");
  CHECK(fs::status(folder).permissions() == fs::perms::owner_all);

  SECTION("another key misses, even if its name were the same") {
    const std::string other = "device\ndriver 2\n-options\nsource";
    CHECK(!cache.load(other));
    cache.save(other, "other binary");
    for (const fs::directory_entry& each : fs::directory_iterator(folder)) {
      if (each.path() != entry) fs::copy_file(each.path(), entry, fs::copy_options::overwrite_existing);
    }
  }
  SECTION("a cut entry misses") { fs::resize_file(entry, fs::file_size(entry) - 1); }
  SECTION("an altered entry misses") {
    std::fstream(entry, std::ios::in | std::ios::out).seekp(-1, std::ios::end).put('x');
  }
  CHECK(!cache.load(key));
  fs::remove_all(folder);
}
