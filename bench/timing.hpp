#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <sinter/sinter.hpp>
#include <utility>

namespace workloads {

/// The best of some warm calls of each, taken in turns so that a drift of the machine's speed meets both.
inline std::pair<double, double> best_seconds(const std::function<void()>& one, const std::function<void()>& other) {
  const auto seconds = [](const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    sinter::sync();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  std::pair best{seconds(one), seconds(other)};
  for (int round = 0; round < 3 || (round < 100 && round * (best.first + best.second) < 0.02); ++round)
    best = {std::min(best.first, seconds(one)), std::min(best.second, seconds(other))};
  return best;
}

}  // namespace workloads
