// mpirun -n 4 mpi_heat, and then mpirun -n 3 mpi_heat --resume=1

#include "../monte_carlo/support.hpp"
#include "simulations.hpp"

int main(int argc, char** argv) {
  const auto simulate = [](const Options& options, sn::Generator& /*rng*/) {
    const sn::mpi::World world;
    Floats block = options.at("resume") != 0 ? world.load<float>("heat.npy")
                                             : world.shard(simulations::hot_patch(count_of(options, "size", 1)));
    block = simulations::heat(world, block, count_of(options, "steps", 0), count_of(options, "depth", 1));
    world.save("heat.npy", block);
    const float total = world.sum(sn::sum(block)).item();
    if (world.rank() == 0) std::cout << "Total heat: " << total << ", saved in heat.npy\n";
  };
  return run(argc, argv, "Solves the heat equation on a plate whose rows are shared out over the ranks.",
             {{"size", 2048}, {"steps", 1000}, {"depth", 8}, {"resume", 0}}, simulate);
}
