#include "support.hpp"

int main(int argc, char** argv) {
  return run(argc, argv, "Estimates pi from the share of a square's points that lie in its circle.", {{"points", 1e9}},
             [](const Options& options, sn::Generator& rng) {
               report("pi", estimate(count_of(options, "points", 2), 1 << 28, [&](std::int64_t count) {
                        const Floats x = rng.uniform<float>({count});
                        const Floats y = rng.uniform<float>({count});
                        return 4 * sn::astype<float>(x * x + y * y < 1);
                      }));
             });
}
