#pragma once

// Running recorded work, and seeing what it does.

#include <array>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "sinter/array.hpp"

namespace sinter {

/// Starts computing the arrays together, and does not wait. No program needs this to be correct.
template <class... T>
void eval(const Array<T>&... arrays) {
  detail::eval(std::array<const detail::Handle*, sizeof...(T)>{&detail::Access::peek(arrays)...});
}

template <class T>
void eval(const std::vector<Array<T>>& arrays) {
  std::vector<const detail::Handle*> handles;
  handles.reserve(arrays.size());
  for (const Array<T>& array : arrays) handles.push_back(&detail::Access::peek(array));
  detail::eval(handles);
}

/// Waits until the work that has been started is done.
void sync();

/// The kernels that `eval` would launch, what each fuses, the bytes it moves and why each cut was made.
/// Runs nothing. The text is for people, and may change.
template <class... T>
std::string explain(const Array<T>&... arrays) {
  return detail::explain(std::array<const detail::Handle*, sizeof...(T)>{&detail::Access::peek(arrays)...});
}

/// Counters for the whole process.
struct Stats {
  std::int64_t launches = 0;      ///< Kernels launched.
  std::int64_t compiles = 0;      ///< Kernels built from source.
  std::int64_t disk_hits = 0;     ///< Kernels loaded from the disk cache.
  std::int64_t bytes_in_use = 0;  ///< Device memory that holds arrays.
  std::int64_t peak_bytes = 0;    ///< The most that `bytes_in_use` has been.
  std::int64_t bytes_pooled = 0;  ///< Device memory kept for reuse.
};

std::ostream& operator<<(std::ostream& out, const Stats& stats);

Stats stats();

/// Sets the counters to zero, and the peak to what is in use.
void reset_stats();

/// While one lives, the operations that this thread records may be contracted into fused multiply-adds and may use
/// the device's native functions. Their results then depend on fusion, and are a few ulp less exact.
class [[nodiscard]] FastMath {
 public:
  FastMath();
  ~FastMath();
  FastMath(const FastMath&) = delete;
  FastMath& operator=(const FastMath&) = delete;

 private:
  bool before_;
};

/// While one lives, this thread evaluates with one kernel for each operation, as under `SINTER_FUSE=0`.
class [[nodiscard]] Unfused {
 public:
  Unfused();
  ~Unfused();
  Unfused(const Unfused&) = delete;
  Unfused& operator=(const Unfused&) = delete;

 private:
  bool before_;
};

}  // namespace sinter
