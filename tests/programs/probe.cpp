// A user's program, for tests that need a process of their own.
//
//   probe                  prints a result, the device and the counters
//   probe in.png out.npy   converts a picture; and the other way round

#include <sinter/image.hpp>
#include <sinter/sinter.hpp>
#include <string_view>

int main(int argc, char** argv) try {
  namespace sn = sinter;
  if (argc == 3 && std::string_view(argv[2]).ends_with(".npy")) {
    sn::save(argv[2], sn::image::read(argv[1]));
  } else if (argc == 3) {
    sn::image::write(argv[2], sn::load<std::uint8_t>(argv[1]));
  } else {
    const auto x = sn::array<int>({1, 2, 3});
    std::cout << x * x + 1 << '\n' << sn::current_device().name() << '\n';
    const sn::Stats stats = sn::stats();
    std::cout << stats.launches << " launches, " << stats.compiles << " compiles, " << stats.disk_hits
              << " disk hits\n";
  }
} catch (const sinter::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
