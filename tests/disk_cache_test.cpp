// The disk cache, and files that are being written when a process dies.

#include "runtime/disk_cache.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "base/files.hpp"
#include "scratch_folder.hpp"
#include "support.hpp"

namespace {

namespace fs = std::filesystem;
using sn::runtime::DiskCache;

constexpr std::uint64_t roomy = 1 << 30;

std::vector<fs::path> files_in(const fs::path& folder) {
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

void make_older(const fs::path& file) { fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(2)); }

/// Runs `write` in a process whose files end at 5,000 bytes: by killing it, or else as on a full disk.
int status_with_little_room(bool kills, const std::function<void()>& write) {
  const pid_t child = fork();
  if (child == 0) {
    const rlimit little{5000, 5000};
    setrlimit(RLIMIT_FSIZE, &little);
    std::signal(SIGXFSZ, kills ? +[](int /*signal*/) { std::raise(SIGKILL); } : SIG_IGN);
    write();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

/// Root cannot in a namespace that maps no other user.
bool can_give_files_away() {
  const ScratchFolder scratch;
  return chown(scratch.path.c_str(), 1, 1) == 0;
}

}  // namespace

TEST_CASE("the disk cache gives back only what this user saved under the same key", "[jit]") {
  const ScratchFolder scratch;
  const fs::path folder = scratch.path / "cache";
  const DiskCache cache(folder.string(), roomy);
  const std::string key = "device\ndriver 1\n-options\nsource";
  cache.save(key, "binary");
  const fs::path entry = files_in(folder).at(0);
  CHECK(cache.load(key) == "binary");
  CHECK(fs::status(folder).permissions() == fs::perms::owner_all);
  CHECK(fs::status(entry).permissions() == (fs::perms::owner_read | fs::perms::owner_write));

  SECTION("another key misses, even if its name were the same") {
    const std::string other = "device\ndriver 2\n-options\nsource";
    CHECK(!cache.load(other));
    cache.save(other, "other binary");
    for (const fs::path& each : files_in(folder)) {
      if (each != entry) fs::copy_file(each, entry, fs::copy_options::overwrite_existing);
    }
  }
  SECTION("a cut entry misses") { fs::resize_file(entry, fs::file_size(entry) - 1); }
  SECTION("an altered entry misses") {
    std::fstream(entry, std::ios::in | std::ios::out).seekp(-1, std::ios::end).put('x');
  }
  SECTION("one that others could change misses") {
    fs::permissions(entry, fs::perms::group_write, fs::perm_options::add);
  }
  if (can_give_files_away()) {
    SECTION("another user's misses") { CHECK(chown(entry.c_str(), 1, 1) == 0); }
  }
  CHECK(!cache.load(key));
}

TEST_CASE("the disk cache drops what has gone longest unused, and nothing that is not its own", "[jit]") {
  const ScratchFolder folder;
  folder.write("notes.kernel", std::string(100000, 'n'));
  const DiskCache cache(folder.path.string(), 50000);
  cache.save("used", "often");
  for (int i = 0; i < 100; ++i) {
    for (const fs::path& file : files_in(folder.path)) make_older(file);
    CHECK(cache.load("used"));
    cache.save(std::to_string(i), std::string(2000, 'b'));
    std::uint64_t bytes = 0;
    for (const fs::path& file : files_in(folder.path)) bytes += fs::file_size(file);
    REQUIRE(bytes <= 100000 + 50000);
  }
  CHECK((cache.load("99") && cache.load("80") && !cache.load("70")));
  CHECK(fs::exists(folder.path / "notes.kernel"));
}

TEST_CASE("a process that is killed while writing, or finds the disk full, misleads no other", "[jit]") {
  const ScratchFolder folder;
  const DiskCache cache(folder.path.string(), roomy);
  const std::string large(100000, 'x');
  CHECK(status_with_little_room(false, [&] { cache.save("key", large); }) == 0);
  CHECK(files_in(folder.path).empty());

  CHECK(WTERMSIG(status_with_little_room(true, [&] { cache.save("key", large); })) == SIGKILL);
  CHECK(!cache.load("key"));
  const fs::path draft = files_in(folder.path).at(0);
  make_older(draft);
  cache.save("key", large);
  CHECK((cache.load("key") == large));
  CHECK(!fs::exists(draft));

  const std::string path = (folder.path / "state.npy").string();
  sn::save(path, sn::array<int>({1, 2}));
  CHECK(WTERMSIG(status_with_little_room(true, [&] { sn::write_whole_file(path, {large}); })) == SIGKILL);
  CHECK(sn::load<int>(path).to_vector() == Ints{1, 2});
}
