// Runs one workload once in each variant, or lists them. It is for `./dev replay`, which makes it a dry run.

#include <iostream>

#include "catalogue.hpp"

int main(int argc, char** argv) try {
  for (const workloads::Workload& workload : workloads::catalogue()) {
    if (argc < 2) std::cout << workload.name << '\n';
    if (argc < 2 || workload.name != argv[1]) continue;
    const bool gpu = sinter::current_device().is_gpu();
    for (const workloads::Sizes& sizes :
         {workloads::Sizes{gpu}, {gpu, true}, {gpu, false, true}, {.gpu = gpu, .first = 120, .others = 120}}) {
      workload.prepare(sizes).run();
    }
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
