// Times the MPI examples on one rank and on all, and the parts of an exchange: mpirun -n 2 sinter_scaling

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <thread>

#include "../examples/mpi/simulations.hpp"

namespace sn = sinter;

namespace {

constexpr int rounds = 15;
constexpr int depth = 8;

using Work = std::function<void()>;

double milliseconds(const sn::mpi::World& world, const Work& work) {
  world.barrier();
  const auto start = std::chrono::steady_clock::now();
  work();
  world.barrier();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// MPI's own waiting spins, which would take time from the rank that works alone.
void sleep_until_all_are_here() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;)
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

/// The two take turns, so that a machine's drift falls on both.
void compare(const sn::mpi::World& all, const char* name, const std::function<Work(const sn::mpi::World&)>& prepare) {
  const sn::mpi::World self(MPI_COMM_SELF);
  const Work alone = all.rank() == 0 ? prepare(self) : [] {};
  const Work together = prepare(all);
  std::vector<double> one, many;
  for (int round = 0; round < rounds; ++round) {
    one.push_back(milliseconds(self, alone));
    sleep_until_all_are_here();
    many.push_back(milliseconds(all, together));
  }
  if (all.rank() != 0) return;
  std::printf("| %s | %.1f | %.1f | %.2f | %.2f |\n", name, median(one), median(many), median(one) / median(many),
              *std::min_element(one.begin(), one.end()) / *std::min_element(many.begin(), many.end()));
}

void time_part(const sn::mpi::World& world, const std::string& name, const Work& work) {
  std::vector<double> times(rounds);
  for (double& time : times)
    time = milliseconds(world,
                        [&] {
                          for (int i = 0; i < 20; ++i) work();
                        }) /
           20;
  if (world.rank() == 0) std::printf("| %s | %.4f |\n", name.c_str(), median(times));
}

}  // namespace

int main() {
  const sn::mpi::World all;
  const bool is_gpu = sn::current_device().is_gpu();
  const std::int64_t paths = is_gpu ? 1'000'000'001 : 10'000'001;  // odd, so that a block starts anywhere
  const std::int64_t size = is_gpu ? 16384 : 4096;
  if (all.rank() == 0) {
    std::printf("%s\n\n| Work | 1 rank, ms | %d ranks, ms | Gain | Gain of the best times |\n|---|--:|--:|--:|--:|\n",
                sn::current_device().name().c_str(), all.size());
  }
  compare(all, "option", [&](const sn::mpi::World& world) {
    return [&] {
      sn::Generator rng(1);
      simulations::asian_call(world, rng, paths, 32);
    };
  });
  compare(all, "heat", [&](const sn::mpi::World& world) {
    return [&world, block = world.shard(simulations::hot_patch(size))]() mutable {
      block = simulations::heat(world, block, 16 * depth, depth);
      sn::eval(block);
    };
  });

  if (all.rank() == 0) std::printf("\n| Part | ms |\n|---|--:|\n");
  const auto value = sn::array<float>({1, 2});
  time_part(all, "sum of two values", [&] { all.sum(value).to_vector(); });
  time_part(all, "option of 1,001 paths", [&] {
    sn::Generator rng(1);
    simulations::asian_call(all, rng, 1001, 32);
  });
  for (const std::int64_t width : {size / 16, size, 4 * size}) {
    const auto block = sn::array(std::vector<float>(static_cast<size_t>(64 * width)), {64, width});
    time_part(all, "halo of 8 rows of " + std::to_string(width), [&] { all.halo(block, depth, sn::Border::wrap); });
  }
  const sn::mpi::World self(MPI_COMM_SELF);
  for (std::int64_t rows = size; all.rank() == 0 && rows >= 16; rows /= 4) {
    auto block = sn::array(std::vector<float>(static_cast<size_t>(rows * size)), {rows, size});
    time_part(self, "exchange and 8 steps of " + std::to_string(rows) + " rows, alone",
              [&] { block = simulations::heat(self, block, depth, depth); });
  }
  sleep_until_all_are_here();
}
