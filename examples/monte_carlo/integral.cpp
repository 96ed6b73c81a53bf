#include "support.hpp"

namespace {

void integrate(const Options& options, sn::Generator& rng) {
  const std::int64_t dimensions = count_of(options, "dimensions", 1);
  report("integral", estimate(count_of(options, "points", 2), 1 << 22, [&](std::int64_t count) {
           const Floats x = rng.uniform<float>({count, dimensions});
           return sn::exp(-sn::mean(x * x, 1));
         }));
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, "Integrates exp(-mean(x^2)) over the unit cube.", {{"dimensions", 100}, {"points", 1e7}},
             integrate);
}
