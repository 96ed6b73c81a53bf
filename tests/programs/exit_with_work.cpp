// Leaves an array in a static and work in the queue: as a program, and as a library that is loaded and unloaded.

#include <sinter/sinter.hpp>

extern "C" void start_work() {
  static sinter::Array<float> kept = sinter::ones<float>({1 << 22});
  for (int i = 0; i < 30; ++i) {
    kept = sinter::sin(kept);
    sinter::eval(kept);
  }
}

int main() { start_work(); }
