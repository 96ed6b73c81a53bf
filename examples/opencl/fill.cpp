#include <sinter/opencl.hpp>
namespace sn = sinter;

int main() {
  auto a = sn::empty<float>({5});
  sn::Program::from_file("fill.cl", sn::define<float>("T"))["fill"](sn::out(a), a.size(), 20);
  std::cout << a << '\n';  // prints [20. 20. 20. 20. 20.]
}
