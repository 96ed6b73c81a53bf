// A user's program, for tests that need a process of their own.
//
//   probe                  prints a result, the device and the counters
//   probe file             reads a file of any kind
//   probe in.png out.npy   converts a picture; and the other way round

#include <sinter/image.hpp>
#include <sinter/sinter.hpp>
#include <string_view>

int main(int argc, char** argv) try {
  namespace sn = sinter;
  if (argc == 2) {
    const std::string_view name = argv[1];
    std::cout << (name.ends_with(".npy")   ? sn::load<std::uint8_t>(name)
                  : name.ends_with(".npz") ? sn::load<std::uint8_t>(name, "x")
                  : name.ends_with(".txt") ? sn::loadtxt<std::uint8_t>(name)
                                           : sn::image::read(name))
                     .size()
              << " elements\n";
  } else if (argc == 3 && std::string_view(argv[2]).ends_with(".npy")) {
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
