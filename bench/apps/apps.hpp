// What every program of the suite shares. A program makes its inputs, and returns the work that is timed.
#pragma once
#include <sinter/sinter.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace sn = sinter;
using sn::ellipsis, sn::newaxis, sn::none, sn::slice;

using Figures = std::vector<double>;  // a few numbers that depend on all of the work, for NumPy to confirm
using Work = std::function<Figures()>;
using Setup = Work (*)(bool gpu);

inline std::map<std::string, Setup>& apps() {
  static std::map<std::string, Setup> all;
  return all;
}

// A count of steps, which a test may multiply.
inline int step_factor = 1;
inline int longer(int steps) { return step_factor * steps; }

#define APP(name)                                                 \
  static Work name(bool gpu);                                     \
  static const bool name##_listed = (apps()[#name] = name, true); \
  static Work name(bool gpu)

// Stored values in [0, 1), the same as those of `Backend.noise` in backends.py.
template <class T>
sn::Array<T> noise(const sn::Shape& shape, std::uint32_t seed) {
  std::int64_t count = 1;
  for (const auto extent : shape) count *= extent;
  std::vector<T> values(count);
  for (std::int64_t i = 0; i < count; ++i) {
    auto h = static_cast<std::uint32_t>(i) + seed * 0x9E3779B9u;
    h = (h ^ (h >> 16)) * 0x7FEB352Du;
    h = (h ^ (h >> 15)) * 0x846CA68Bu;
    values[i] = static_cast<T>((h ^ (h >> 16)) >> 8) / (1 << 24);
  }
  return sn::array(values, shape);
}

// An input made from others, held in memory as if it had been loaded. For the set-up, never for the timed work.
template <class T>
sn::Array<T> stored(const sn::Array<T>& a) {
  return sn::array(a.to_vector(), a.shape());
}
