#pragma once

// Keeps freed buffers for reuse, up to a cap. A fresh buffer costs about as much as the kernel that fills it.

#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/context.hpp"
#include "runtime/driver.hpp"

namespace sinter::runtime {

class Pool;

class Buffer {
 public:
  Buffer(Pool& pool, cl::Buffer memory, std::int64_t bytes, Holds holds);
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  const cl::Buffer& memory() const { return memory_; }

 private:
  Pool& pool_;
  cl::Buffer memory_;
  std::int64_t bytes_, counted_bytes_;
};

class Pool {
 public:
  Pool(const DeviceInfo& device, cl::Context context, cl::CommandQueue queue, std::int64_t max_buffer_bytes);

  std::shared_ptr<Buffer> allocate(std::int64_t bytes, Holds holds);
  void give_back(cl::Buffer memory, std::int64_t bytes);

 private:
  struct Idle {
    cl::Buffer memory;
    std::int64_t capacity;
  };

  std::int64_t capacity_for(std::int64_t bytes) const;
  cl::Buffer create(std::int64_t capacity, cl_int& status);
  cl::Buffer take(std::multimap<std::int64_t, std::list<Idle>::iterator>::iterator entry);
  void trim(std::int64_t limit);

  const DeviceInfo& device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::int64_t max_buffer_bytes_, cap_;

  std::mutex mutex_;
  std::list<Idle> idle_;  // the longest idle first
  std::multimap<std::int64_t, std::list<Idle>::iterator> by_capacity_;
  std::int64_t idle_bytes_ = 0, live_bytes_ = 0;
};

}  // namespace sinter::runtime
