#pragma once

// Copies between the host and a device. All but small ones to or from a discrete GPU go through pinned memory, which is
// about ten times as fast, and which several threads fill.

#include <array>
#include <deque>
#include <mutex>
#include <vector>

#include "runtime/driver.hpp"

namespace sinter::detail::runtime {

class Transfers {
 public:
  Transfers(const DeviceInfo& device, cl::Context context, cl::CommandQueue queue)
      : device_(device), context_(std::move(context)), queue_(std::move(queue)) {}

  /// Returns the events of the copies that may not have ended.
  std::vector<cl::Event> upload(const cl::Buffer& memory, const char* data, size_t bytes);
  /// Whether that waits for all the work that is queued.
  bool waits_to_upload(size_t bytes) const { return bytes > small_bytes && !is_staged(bytes); }
  void download(const cl::Buffer& memory, size_t offset, char* data, size_t bytes);
  /// Frees the pinned memory, which is made again when it is needed.
  void release();

 private:
  static constexpr size_t threads = 4;
  static constexpr size_t small_bytes = 64 << 10;
  static constexpr size_t chunk_bytes = 4 << 20;

  struct Slot {
    cl::Buffer pinned;
    char* data = nullptr;
    cl::Event busy;
  };
  /// A thread fills one slot while the other is on its way.
  using Slots = std::array<Slot, 2>;

  struct SmallUpload {
    std::vector<char> data;
    cl::Event done;
  };

  bool is_staged(size_t bytes) const { return !device_.shares_host_memory && bytes > small_bytes; }
  cl::Event upload_small(const cl::Buffer& memory, const char* data, size_t bytes);
  char* await(Slot& slot);
  /// Gives each thread its slots and a part of the bytes.
  void in_parallel(size_t bytes, const std::function<void(Slots&, size_t begin, size_t end)>& copy);

  const DeviceInfo& device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::mutex staging_mutex_, small_mutex_;
  std::array<Slots, threads> slots_;
  std::deque<SmallUpload> small_uploads_;
};

}  // namespace sinter::detail::runtime
