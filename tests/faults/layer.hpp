#pragma once

// How a test steers the OpenCL layer that lies between it and the driver.

#include <atomic>
#include <cstddef>
#include <cstdint>

struct FaultLayer {
  /// Counts down with each call. The call that finds 0 fails; if `lasting`, so do all after it.
  std::atomic<std::int64_t> calls_until_fault = never;
  std::atomic<bool> lasting = false;
  std::atomic<const char*> failed_call = nullptr;
  /// References to OpenCL objects that have been taken and not given back.
  std::atomic<std::int64_t> references = 0;

  /// Has a CPU claim to be a GPU with memory of its own.
  bool poses_as_gpu = false;
  /// Launches in larger groups are refused, as those of a kernel that needs many registers are.
  std::atomic<std::size_t> max_group_size = SIZE_MAX;

  static constexpr std::int64_t never = INT64_MAX;
};
