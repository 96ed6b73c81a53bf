// sinter_apps NAME cpu|gpu [FACTOR [once]]: times one program at that device's size, with its steps multiplied by the
// factor, and prints one line of JSON. With `once` there are no warm calls.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "apps.hpp"

int main(int count, char** arguments) {
  if (count >= 4) step_factor = std::atoi(arguments[3]);
  if (count < 3 || count > 5 || step_factor < 1 || !apps().contains(arguments[1]))
    return std::puts("usage: sinter_apps NAME cpu|gpu [FACTOR [once]]"), 2;
  const Work work = apps()[arguments[1]](std::string(arguments[2]) == "gpu");
  const auto inputs = sn::stats().bytes_in_use;
  Figures figures;
  const auto timed = [&] {
    sn::sync();
    sn::reset_stats();
    const auto start = std::chrono::steady_clock::now();
    figures = work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const double first = timed();
  const auto compiles = sn::stats().compiles;
  std::vector<double> times;
  if (count == 5) times = {first};
  double later_compiles = 0;
  while (count < 5 && times.size() < 7) {
    times.push_back(timed());
    later_compiles += double(sn::stats().compiles);
  }
  std::ranges::sort(times);
  const sn::Stats last = sn::stats();
  std::printf(R"({"first_s": %g, "ms": %g, "compiles": %g, "later_compiles": %g, "launches": %g, "peak_mb": %g, )"
              R"("input_mb": %g, "figures": [)",
              first, 1e3 * times[times.size() / 2], double(compiles), later_compiles, double(last.launches),
              double(last.peak_bytes) / 1e6, double(inputs) / 1e6);
  for (std::size_t i = 0; i < figures.size(); ++i)
    std::printf("%s%.17g", i ? ", " : "", std::isfinite(figures[i]) ? figures[i] : 1e300);
  std::puts("]}");
}
