// libFuzzer's entry, for the parser that the build names.

#include <cstdint>

#include "parsers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::PARSER({reinterpret_cast<const char*>(data), size});
  return 0;
}
