#pragma once

// Keeps freed buffers for reuse, up to a cap. A fresh buffer costs about as much as the kernel that fills it.

#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/buffer.hpp"

namespace sinter::detail::runtime {

/// Throws OutOfMemory.
void check_within_limit(std::int64_t bytes, std::int64_t max_buffer_bytes, const DeviceInfo& device);

class Pool {
 public:
  Pool(const DeviceInfo& device, cl::Context context, cl::CommandQueue queue, const Target& target);

  std::shared_ptr<Buffer> allocate(std::int64_t bytes, Holds holds);
  /// It is used again only after `uses`, the work of other queues, are done.
  void give_back(cl::Buffer memory, std::int64_t bytes, std::vector<cl::Event> uses);
  /// Frees all that is not in use. False if there was none.
  bool release();
  Usage usage() const {
    return {live_bytes_.load(std::memory_order_relaxed), live_buffers_.load(std::memory_order_relaxed)};
  }

 private:
  struct Idle {
    cl::Buffer memory;
    std::int64_t capacity;
  };

  struct Busy {
    cl::Buffer memory;
    std::int64_t bytes;
    std::vector<cl::Event> uses;
  };

  void keep(cl::Buffer memory, std::int64_t bytes);
  void take_back_finished();
  std::int64_t capacity_for(std::int64_t bytes) const;
  cl::Buffer create(std::int64_t capacity, cl_int& status);
  cl::Buffer take(std::multimap<std::int64_t, std::list<Idle>::iterator>::iterator entry);
  void trim(std::int64_t limit);

  const DeviceInfo& device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::int64_t max_buffer_bytes_, cap_;
  bool reuses_;

  std::mutex mutex_;
  std::list<Busy> busy_;
  std::list<Idle> idle_;  // the longest idle first
  std::multimap<std::int64_t, std::list<Idle>::iterator> by_capacity_;
  std::int64_t idle_bytes_ = 0;
  std::atomic<std::int64_t> live_bytes_ = 0, live_buffers_ = 0;
};

}  // namespace sinter::detail::runtime
