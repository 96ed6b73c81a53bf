// mpirun -n 4 mpi_option

#include "../monte_carlo/support.hpp"
#include "simulations.hpp"

int main(int argc, char** argv) {
  const auto price = [](const Options& options, sn::Generator& rng) {
    const sn::mpi::World world;
    const auto [mean, error] =
        simulations::asian_call(world, rng, count_of(options, "paths", 2), count_of(options, "steps", 1));
    if (world.rank() == 0) report("Asian", {mean, error});
  };
  return run(argc, argv, "Prices an Asian call on all ranks.", {{"paths", 1e7}, {"steps", 64}}, price);
}
