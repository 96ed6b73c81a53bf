// Ways in which a program may start and end, on one rank or on all. None may leave a rank waiting.

#include <algorithm>
#include <cstdlib>
#include <sinter/mpi.hpp>
#include <string_view>
#include <thread>

namespace sn = sinter;

namespace {

void meet(std::string_view way) try {
  const sn::mpi::World world;
  if (world.rank() == 1 && way == "throws") throw std::runtime_error("a fault of the program's own");
  if (world.rank() == 1 && way == "returns") return;
  if (world.rank() == 1 && way == "exits") std::exit(0);

  const std::vector<sn::Device> all = sn::devices();
  const auto number = std::find(all.begin(), all.end(), sn::current_device()) - all.begin();
  const auto numbers = world.gather(sn::array<int>({number}));
  if (world.rank() == 0) std::cout << "devices " << numbers << std::endl;
  if (way == "owns-mpi") MPI_Finalize();  // while the world lives
} catch (const std::exception& error) {
  std::cout << error.what() + std::string("\n") << std::flush;
}

}  // namespace

// MPI's profiling interface lets a program stand in for any of its functions.
extern "C" int MPI_Finalize() {
  int is_main = 0;
  MPI_Is_thread_main(&is_main);
  if (is_main == 0) std::abort();
  return PMPI_Finalize();
}

int main(int argc, char** argv) {
  const std::string_view way = argv[argc - 1];
  int granted = 0;
  if (way == "owns-mpi") MPI_Init(&argc, &argv);
  if (way == "funneled") MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  way == "on-a-thread" || way == "funneled" ? std::thread(meet, way).join() : meet(way);
  if (way == "funneled") MPI_Finalize();
}
