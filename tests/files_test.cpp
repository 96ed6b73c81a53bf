// What every writer does to the path that it is given.

#include <sinter/image.hpp>

#include "base/files.hpp"
#include "scratch_folder.hpp"
#include "support.hpp"

namespace {

namespace fs = std::filesystem;
using Octets = sn::Array<std::uint8_t>;

struct Format {
  std::string name;
  std::function<void(const std::string&, const Octets&)> write;
  std::function<Octets(const std::string&)> read;
};

Format any_format() {
  const auto write_picture = [](const auto& path, const auto& a) { sn::image::write(path, a); };
  const auto read_picture = [](const auto& path) { return sn::image::read(path); };
  const std::vector<Format> formats{{"a.npy", [](const auto& path, const auto& a) { sn::save(path, a); },
                                     [](const auto& path) { return sn::load<std::uint8_t>(path); }},
                                    {"a.npz",
                                     [](const auto& path, const auto& a) {
                                       sn::savez(path, {{"x", a}});
                                     },
                                     [](const auto& path) { return sn::load<std::uint8_t>(path, "x"); }},
                                    {"a.txt", [](const auto& path, const auto& a) { sn::savetxt(path, a); },
                                     [](const auto& path) { return sn::loadtxt<std::uint8_t>(path); }},
                                    {"a.png", write_picture, read_picture},
                                    {"a.jpg", write_picture, read_picture}};
  return formats[GENERATE(0U, 1U, 2U, 3U, 4U)];
}

Octets flat(std::uint8_t tone) { return sn::array<std::uint8_t>(std::vector<std::uint8_t>(4, tone), {2, 2}); }

}  // namespace

TEST_CASE("writing to a symbolic link writes its target", "[api]") {
  const Format format = any_format();
  const ScratchFolder folder;
  fs::create_directory(folder.path / "data");
  fs::create_symlink("data/second", folder.path / format.name);
  fs::create_symlink("../target", folder.path / "data/second");
  // At first it does not exist.
  for (const std::uint8_t tone : {std::uint8_t{0}, std::uint8_t{255}}) {
    format.write(folder.path / format.name, flat(tone));
    CHECK(fs::is_symlink(folder.path / format.name));
    CHECK(format.read(folder.path / "target").to_vector() == flat(tone).to_vector());
  }
  fs::create_symlink("loop", folder.path / "loop");
  CHECK(has(error_of<sn::FileError>([&] { format.write(folder.path / "loop", flat(0)); }), "symbolic links"));
}

TEST_CASE("a file keeps its permissions, and is not written if they forbid it", "[api]") {
  const Format format = any_format();
  const ScratchFolder folder;
  const fs::path path = folder.path / format.name;
  format.write(path, flat(0));
  const fs::perms unusual = fs::perms::owner_all | fs::perms::group_read;
  fs::permissions(path, unusual);
  format.write(path, flat(255));
  CHECK(fs::status(path).permissions() == unusual);
  fs::permissions(path, fs::perms::owner_read);
  CHECK(has(error_of<sn::FileError>([&] { format.write(path, flat(0)); }), "write-protected"));
  CHECK(format.read(path).to_vector() == flat(255).to_vector());
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 1);
}

TEST_CASE("a NUL does not cut a path short", "[api]") {
  const Format format = any_format();
  const ScratchFolder folder;
  const std::string path = folder.path / format.name;
  format.write(path, flat(0));
  CHECK(has(error_of<sn::FileError>([&] { format.write(path + '\0' + format.name, flat(255)); }), "NUL"));
  CHECK(has(error_of<sn::FileError>([&] { format.read(path + '\0'); }), "NUL"));
  CHECK(format.read(path).to_vector() == flat(0).to_vector());
}

TEST_CASE("a name that an archive cannot hold is refused", "[api]") {
  const ScratchFolder folder;
  const fs::path path = folder.path / "a.npz";
  const std::string longest(65531, 'n');
  sn::savez(path, {{longest, flat(7)}});
  CHECK(has(error_of<sn::FileError>([&] { sn::savez(path, {{longest + 'n', flat(0)}}); }), "longer than the limit"));
  CHECK(has(error_of<sn::FileError>([&] { sn::savez(path, {{std::string("a\0b", 3), flat(0)}}); }), "NUL"));
  CHECK(sn::load<std::uint8_t>(path, longest).to_vector() == flat(7).to_vector());
}

TEST_CASE("a source may give less than it is asked for, and is never asked for 4 GiB", "[api]") {
  std::vector<std::uint64_t> requests;
  sn::InputFile file("member", std::uint64_t{5} << 30,
                     [&](void* /*data*/, std::uint64_t size) { return requests.emplace_back(size) / 2 + 1; });
  file.read(std::array<char, 1>().data(), 1, "a byte");
  const std::unique_ptr<char, void (*)(void*)> untouched(static_cast<char*>(std::malloc(file.remaining())), std::free);
  file.read(untouched.get(), file.remaining(), "the data");
  CHECK(file.remaining() == 0);
  CHECK(*std::max_element(requests.begin(), requests.end()) <= INT32_MAX);
}

TEST_CASE("a header stays a comment", "[api]") {
  const ScratchFolder folder;
  const fs::path path = folder.path / "a.txt";
  for (const char* header : {"run 7\r9 9", "run 7\r\n9 9", "\"run\n9 9\r"}) {
    sn::savetxt(path, flat(1), {.header = header});
    CHECK(sn::loadtxt<int>(path).to_vector() == Ints(4, 1));
  }
  CHECK(has(error_of<sn::Error>([&] { sn::savetxt(path, flat(1), {.header = std::string(1, '\0')}); }), "NUL"));
}

TEST_CASE("missing values become what is asked for", "[api]") {
  const ScratchFolder folder;
  folder.write("a.csv", "x,y\n1,\n");
  CHECK(std::isnan(sn::loadtxt<float>(folder.path / "a.csv", {.missing = true})(1).item()));
  CHECK(std::isnan(sn::loadtxt<float>(folder.path / "a.csv", {.missing = NAN})(1).item()));
  CHECK(sn::loadtxt<int>(folder.path / "a.csv", {.missing = -1}).to_vector() == Ints{1, -1});
  CHECK(has(error_of<sn::FileError>([&] { sn::loadtxt<int>(folder.path / "a.csv", {.missing = NAN}); }), "line 2"));
}
