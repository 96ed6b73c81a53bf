#include <sinter/sinter.hpp>
namespace sn = sinter;

int main() {
  sn::Generator rng(42);
  auto x = rng.uniform<float>({1 << 30});
  auto y = rng.uniform<float>({1 << 30});
  std::cout << 4 * sn::mean(x * x + y * y < 1).item() << '\n';  // x and y never reach memory
}
