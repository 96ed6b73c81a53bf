#pragma once

// How a test steers the OpenCL layer that lies between it and the driver.

#include <dlfcn.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

struct FaultLayer {
  /// Counts down with each call. The call that finds 0 fails; if `lasting`, so do all after it.
  std::atomic<std::int64_t> calls_until_fault = never;
  std::atomic<bool> lasting = false;
  std::atomic<const char*> failed_call = nullptr;
  /// References to OpenCL objects that have been taken and not given back.
  std::atomic<std::int64_t> references = 0;

  /// Has a CPU claim to be a GPU with memory of its own.
  bool poses_as_gpu = false;
  /// Has the device answer NVIDIA's queries, as it does under PoCL's CUDA back end.
  bool poses_as_nvidia = false;
  /// Launches in larger groups are refused, as those of a kernel that needs many registers are.
  std::atomic<std::size_t> max_group_size = SIZE_MAX;
  std::atomic<int> refusal = 0;
  std::atomic<std::size_t> last_group_size = 0;
  /// The next launch is accepted and does nothing, and only its event tells.
  std::atomic<bool> ends_next_launch = false;
  /// The next build sets `is_building`, and then waits until that is cleared.
  std::atomic<bool> holds_next_build = false, is_building = false;
  std::atomic<int> builds = 0;

  static constexpr std::int64_t never = INT64_MAX;
};

/// That of the process, which must run under the layer.
inline FaultLayer& fault_layer() {
  return *static_cast<FaultLayer*>(dlsym(dlopen(std::getenv("FAULT_LAYER"), RTLD_NOW), "sinter_fault_layer"));
}
