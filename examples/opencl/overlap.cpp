// While one chunk is computed, the next goes up and the last comes down, each on a queue of its own.

#include <latch>
#include <numeric>
#include <sinter/opencl.hpp>
namespace sn = sinter;

int main() {
  constexpr std::size_t chunks = 4, size = 1 << 18;
  std::vector<float> input(chunks * size), output(input.size());
  std::iota(input.begin(), input.end(), 0.0F);
  const auto part = [](std::vector<float>& all, std::size_t chunk) {
    return std::span(all).subspan(chunk * size, size);
  };

  const sn::Queue up, down;
  std::latch arrived(chunks);
  sn::Array<float> next;
  up.upload(part(input, 0), next);
  for (std::size_t chunk = 0; chunk < chunks; ++chunk) {
    const sn::Array<float> current = next;
    if (chunk + 1 < chunks) up.upload(part(input, chunk + 1), next);
    down.download(2 * current + 1, part(output, chunk)).on_completion([&](bool) { arrived.count_down(); });
  }
  arrived.wait();
  std::cout << static_cast<int>(output.front()) << ' ' << static_cast<int>(output.back()) << '\n';  // prints 1 2097151
}
