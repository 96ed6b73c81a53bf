#pragma once

#include <atomic>
#include <cstdint>

namespace sinter::detail::runtime {

/// What `stats` reports.
struct Counters {
  std::atomic<std::int64_t> launches, compiles, disk_hits, bytes_in_use, peak_bytes, bytes_pooled;
  /// By the kernels of a dry run.
  std::atomic<std::int64_t> bytes_moved;

  void add_in_use(std::int64_t bytes) {
    const std::int64_t now = bytes_in_use += bytes;
    std::int64_t peak = peak_bytes;
    while (now > peak && !peak_bytes.compare_exchange_weak(peak, now)) {
    }
  }
};

inline Counters counters;

}  // namespace sinter::detail::runtime
