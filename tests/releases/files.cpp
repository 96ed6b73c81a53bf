// With an argument it writes a file of each format. Then it prints all that they hold. It uses only the first release.

#include <fstream>
#include <sinter/image.hpp>
#include <sinter/sinter.hpp>

namespace sn = sinter;

namespace {

template <class T>
void print(const sn::Array<T>& array) {
  std::cout << array.shape() << std::hexfloat;
  for (const auto value : array.to_vector()) std::cout << ' ' << +value;
  std::cout << '\n';
}

void write() {
  sn::Generator rng(7);
  const auto reals = rng.normal<double>({5, 3});
  const auto picture = rng.integers<std::uint8_t>({9, 12, 3}, 0, 256);
  sn::save("reals.npy", reals);
  sn::save("mask.npy", reals > 0);
  sn::savez("stored.npz", {{"reals", reals}, {"größe", picture}});
  sn::savez_compressed("deflated.npz", {{"reals", reals}, {"größe", picture}});
  sn::savetxt("table.csv", reals, {.delimiter = ",", .header = "x,y,z"});
  sn::savetxt("table.txt", sn::astype<float>(reals));
  sn::image::write("picture.png", picture);
  sn::image::write("picture.jpg", picture);
  sn::image::write16("deep.png", rng.integers<std::uint16_t>({4, 5}, 0, 65536));
  std::ofstream("state.txt") << rng.state().seed << ' ' << rng.state().draws;
}

void print_draws(sn::Generator rng) {
  print(rng.bits({9}));
  print(rng.uniform<float>({9}));
  print(rng.uniform<double>({9}, -1, 3));
  print(rng.normal<float>({9}));
  print(rng.normal<double>({9}));
  print(rng.integers<std::int64_t>({9}, -5, 1000));
  print(rng.exponential<float>({9}));
  print(rng.lognormal<double>({9}, 0.5, 2));
  print(rng.stream(3).bits({9}));
}

}  // namespace

int main(int count, char** /*words*/) try {
  if (count > 1) write();
  print(sn::load<double>("reals.npy"));
  print(sn::load<bool>("mask.npy"));
  for (const char* archive : {"stored.npz", "deflated.npz"}) {
    for (const std::string& name : sn::npz_names(archive)) print(sn::load<double>(archive, name));
  }
  print(sn::loadtxt<double>("table.csv", {.delimiter = ','}));
  print(sn::loadtxt<float>("table.txt"));
  for (const char* picture : {"picture.png", "picture.jpg"}) print(sn::image::read(picture));
  print(sn::image::read16("deep.png"));
  sn::Generator::State state{};
  std::ifstream("state.txt") >> state.seed >> state.draws;
  print_draws(sn::Generator::from_state(state));
  print_draws(sn::Generator(1));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
