// The fuzzers' corpus, and small changes to it, without the fuzzer.

#include "fuzz/parsers.hpp"

#include <filesystem>
#include <random>

#include "base/files.hpp"
#include "catch.hpp"

TEST_CASE("the parsers refuse bad bytes or read them soundly", "[jit]") {
  const auto [name, parse] =
      GENERATE(table<const char*, void (*)(std::string_view)>({{"npy_header", fuzz::npy_header},
                                                               {"text_table", fuzz::text_table},
                                                               {"cache_entry", fuzz::cache_entry},
                                                               {"einsum_subscripts", fuzz::einsum_subscripts},
                                                               {"kernel_source", fuzz::kernel_source}}));
  const auto check = [run = parse](const std::string& bytes) {
    CAPTURE(bytes);
    CHECK_NOTHROW(run(bytes));
  };
  std::mt19937 random(1);
  int files = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::path(SINTER_TESTS "/fuzz/corpus") / name)) {
    sinter::InputFile file(entry.path().string());
    const std::string bytes = file.read_string(file.remaining(), "the input");
    check(bytes);
    for (size_t place = 0; place < bytes.size(); ++place) {
      check(bytes.substr(0, place));
      check(std::string(bytes).replace(place, 1, 1, bytes[random() % bytes.size()]));
    }
    ++files;
  }
  CHECK(files >= 2);
}
