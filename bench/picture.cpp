// Gray, Gaussian, Sobel and a threshold on 24 megapixels, with and without the copies. bench/picture.py has the peers.

#include <benchmark/benchmark.h>

#include <sinter/image.hpp>

#include "baselines.hpp"
#include "workloads.hpp"

namespace {

using workloads::Bytes;
namespace image = sinter::image;

Bytes outline(const Bytes& photo) {
  return image::threshold(image::sobel(image::gaussian(image::gray(photo), 1.5)), 20);
}

void time_outline(benchmark::State& state, bool with_copies) {
  const Bytes photo = sinter::astype<std::uint8_t>(workloads::noise({4000, 6000, 3}, 1, 0, 256));
  const std::vector<std::uint8_t> pixels = photo.to_vector();
  std::vector<std::uint8_t> result(pixels.size() / 3);
  const auto run = [&] {
    with_copies ? outline(sinter::array(pixels, photo.shape())).copy_to(result) : sinter::eval(outline(photo));
    sinter::sync();
  };
  sinter::reset_stats();
  run();
  state.counters["launches"] = static_cast<double>(sinter::stats().launches);
  for (auto iteration : state) {
    static_cast<void>(iteration);
    run();
  }
  state.counters["answer"] = sinter::mean(outline(photo) > 0).item();
}

}  // namespace

void register_picture() {
  for (const bool with_copies : {false, true}) {
    benchmark::RegisterBenchmark(with_copies ? "picture/copied" : "picture/resident", time_outline, with_copies)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  }
}
