// One kernel for any type. It is built once for each, however often this is called.

#include <sinter/opencl.hpp>
namespace sn = sinter;

template <class T>
sn::Array<T> scaled(sn::Array<T> a, int factor) {
  const sn::Program program("kernel void scale(global T* a, T by) { a[get_global_id(0)] *= by; }", sn::define<T>("T"));
  program["scale"](sn::inout(a), factor);
  return a;
}

int main() {
  std::cout << scaled(sn::arange<float>(3), 2) << '\n';           // prints [0. 2. 4.]
  std::cout << scaled(sn::arange<std::int64_t>(3), -5) << '\n';   // prints [  0  -5 -10]
  std::cout << scaled(sn::arange<std::uint8_t>(3), 200) << '\n';  // prints [  0 200 144]
}
