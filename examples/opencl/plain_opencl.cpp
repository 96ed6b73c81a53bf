// Any OpenCL call, or any library that takes a cl_mem, can work on an array's memory.

#include <sinter/opencl.hpp>
namespace sn = sinter;

int main() {
  auto a = sn::arange<float>(4);
  const auto before = a;
  {
    const sn::Loan memory(sn::inout(a));
    const float nine = 9;
    cl_command_queue queue = sn::native_queue(sn::current_device());
    if (clEnqueueFillBuffer(queue, memory.get(), &nine, sizeof(nine), 0, 2 * sizeof(nine), 0, nullptr, nullptr) !=
        CL_SUCCESS)
      return 1;
  }
  std::cout << a + 1 << before << '\n';  // prints [10. 10.  3.  4.][0. 1. 2. 3.]
}
