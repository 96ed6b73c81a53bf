#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/driver.hpp"

namespace sinter::detail::runtime {

class Pool;

/// Device memory. The main queue runs in order, and needs no events; a buffer remembers what other queues do to it.
class Buffer {
 public:
  Buffer(Pool& pool, cl::Buffer memory, std::int64_t bytes, Holds holds);
  /// Memory that is not the pool's: a caller's buffer, or an image.
  explicit Buffer(cl::Buffer memory) : memory_(std::move(memory)) {}
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  const cl::Buffer& memory() const { return memory_; }
  /// No other buffer ever has it.
  std::uint64_t id() const { return id_; }
  bool is_pooled() const { return pool_ != nullptr; }

  /// Makes the main queue wait for the other queues' work on this buffer, and returns its memory.
  const cl::Buffer& for_main_queue(const cl::CommandQueue& queue, const DeviceInfo& device) const;
  /// For work on another queue: what it must wait for, and then that it has been queued.
  void add_waits(bool writes, std::vector<cl::Event>& waits) const;
  void note_use(bool writes, const cl::Event& event);

 private:
  static inline std::atomic<std::uint64_t> count;

  std::uint64_t id_ = ++count;
  Pool* pool_ = nullptr;
  cl::Buffer memory_;
  std::int64_t bytes_ = 0, counted_bytes_ = 0;

  mutable std::atomic<bool> used_elsewhere_ = false;
  mutable std::mutex mutex_;
  mutable std::vector<cl::Event> uses_;  // the last write, if there is one, and the reads since
  mutable bool starts_with_write_ = false;
};

}  // namespace sinter::detail::runtime
