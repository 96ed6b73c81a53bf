// Too long for each run: `./dev soak`.

#include <unistd.h>

#include <fstream>

#include "support.hpp"

TEST_CASE("a million small evaluations leave memory flat", "[.soak]") {
  const auto resident_bytes = [] {
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * sysconf(_SC_PAGESIZE);
  };
  const auto device_bytes = [] { return sn::stats().bytes_in_use + sn::stats().bytes_pooled; };
  auto x = sn::array(Ints(100, 0));
  int wrong = 0;
  const auto run = [&](int first, int end) {
    for (int step = first; step < end; ++step) {
      // Reads, uploads, new sizes, checks of indices, and work that nobody waits for.
      switch (step % 4) {
        case 0: sn::eval(x += 1); break;
        case 1: wrong += sn::max(x(slice(1 + step % 99))).item() != step / 4 + 1; break;
        case 2: wrong += x(sn::array<int>({step % 100})).item() != step / 4 + 1; break;
        default: sn::eval(x * step);
      }
    }
    sn::sync();
  };
  run(0, 100'000);
  const std::int64_t host = resident_bytes();
  const std::int64_t device = device_bytes();
  run(100'000, 1'100'000);
  std::cout << "the host grew by " << resident_bytes() - host << " bytes, and the device by " << device_bytes() - device
            << '\n';
  CHECK(wrong == 0);
  CHECK(resident_bytes() - host < 2 << 20);
  CHECK(device_bytes() == device);
}
