// Runs a kernel of tests/drivers, and prints whether the driver has that fault.

#include <sinter/opencl.hpp>
#include <sinter/sinter.hpp>

int main(int count, char** words) try {
  if (count != 2) return 2;
  std::vector<int> is_right(4, 0);
  sinter::Program::from_file(words[1])["check"](sinter::Grid(4, 4), sinter::inout(is_right), 1.0F);
  std::cout << (is_right[0] != 0 ? "right" : "wrong") << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
