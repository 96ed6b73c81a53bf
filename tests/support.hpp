#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <sinter/sinter.hpp>
#include <string>
#include <vector>

#include "base/target.hpp"
#include "catch.hpp"
#include "runtime/context.hpp"

namespace sn = sinter;
using sn::ellipsis, sn::newaxis, sn::none, sn::slice;
using Floats = std::vector<float>;
using Ints = std::vector<int>;
using Longs = std::vector<std::int64_t>;

/// The current device under another description, with caches of its own.
class DeviceWith {
 public:
  explicit DeviceWith(const std::function<void(sn::Target&)>& change = [](sn::Target&) {});

 private:
  std::optional<sn::DeviceScope> scope_;
};

/// 0 is the device's own schedule, and 1 the GPU's.
class WithSchedule {
 public:
  explicit WithSchedule(int which);

 private:
  std::optional<sn::DeviceScope> scope_;
};

#define UNDER_BOTH_SCHEDULES const WithSchedule schedule(GENERATE(0, 1))

bool has_doubles();

/// The rest of a test is passed over on a device that has none.
#define NEEDS_DOUBLES \
  if (!has_doubles()) return

/// In memory, so that nothing can be folded away.
template <class T>
sn::Array<T> stored(sn::Array<T> array) {
  sn::eval(array);
  return array;
}

/// The counters' change over `work`; the peak is what it adds to the bytes in use.
sn::Stats measure(const std::function<void()>& work);

/// From source or from disk.
inline std::int64_t builds(const sn::Stats& stats) { return stats.compiles + stats.disk_hits; }

inline bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

/// The message of the error that `work` must throw.
template <class Error>
std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}
