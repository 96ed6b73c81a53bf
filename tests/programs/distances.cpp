#include <sinter/sinter.hpp>

int main() {
  const auto points = sinter::array(std::vector<float>(40000, 3), {20000, 2});
  sinter::eval(sinter::sqrt(sinter::sum(points * points, 1)));
}
