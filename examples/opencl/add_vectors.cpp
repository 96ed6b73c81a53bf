// Host vectors are copied to the device and back.

#include <sinter/opencl.hpp>
namespace sn = sinter;

int main() {
  const sn::Program program(R"(
      kernel void add(global const int* a, global const int* b, global int* sum) {
        const size_t i = get_global_id(0);
        sum[i] = a[i] + b[i];
      })");
  const std::vector<int> a{1, 2, 3}, b{10, 20, 30};
  std::vector<int> sum(3);
  program["add"](sn::in(a), sn::in(b), sn::out(sum));
  std::cout << sum[0] << ' ' << sum[1] << ' ' << sum[2] << '\n';  // prints 11 22 33
}
