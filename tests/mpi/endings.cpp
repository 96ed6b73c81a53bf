// Ways in which a program may start and end, on one rank or on all. None may leave a rank waiting.

#include <algorithm>
#include <cstdlib>
#include <sinter/mpi.hpp>
#include <string_view>

namespace sn = sinter;

int main(int argc, char** argv) try {
  const std::string_view way = argv[argc - 1];
  if (way == "owns-mpi") MPI_Init(&argc, &argv);
  const sn::mpi::World world;
  if (world.rank() == 1 && way == "throws") throw std::runtime_error("a fault of the program's own");
  if (world.rank() == 1 && way == "returns") return 0;
  if (world.rank() == 1 && way == "exits") std::exit(0);

  const std::vector<sn::Device> all = sn::devices();
  const auto number = std::find(all.begin(), all.end(), sn::current_device()) - all.begin();
  const auto numbers = world.gather(sn::array<int>({number}));
  if (world.rank() == 0) std::cout << "devices " << numbers << std::endl;
  if (way == "owns-mpi") MPI_Finalize();  // while the world lives
} catch (const std::exception& error) {
  std::cout << error.what() + std::string("\n") << std::flush;
}
