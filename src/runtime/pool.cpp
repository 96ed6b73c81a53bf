#include "runtime/pool.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstdlib>

#include "base/containers.hpp"
#include "base/types.hpp"
#include "runtime/counters.hpp"
#include "sinter/error.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace sinter::detail::runtime {
namespace {

/// Capacities are multiples of this, so a kernel's last aligned vector never runs past a buffer's end.
constexpr int64_t smallest_capacity = 256;

#ifdef __linux__
constexpr int64_t huge_page = 2 << 20;

/// On a CPU, large pages make the first touch several times as fast, and spare the TLB when rows lie far apart.
cl::Buffer create_in_huge_pages(const cl::Context& context, int64_t capacity, cl_int& status) {
  // Buffers start at different places in a page, so that equal indices do not compete for one set of the cache.
  static std::atomic<int64_t> created;
  const int64_t offset = created++ % 16 * (4096 + 256);
  const auto size = static_cast<size_t>(round_up(capacity + offset, huge_page));
  void* host = std::aligned_alloc(huge_page, size);
  status = CL_OUT_OF_HOST_MEMORY;
  if (host == nullptr) return {};
  madvise(host, size, MADV_HUGEPAGE);
  cl::Buffer memory(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, static_cast<size_t>(capacity),
                    static_cast<char*>(host) + offset, &status);
  if (status == CL_SUCCESS) status = memory.setDestructorCallback([](cl_mem, void* block) { std::free(block); }, host);
  if (status != CL_SUCCESS) {
    memory = cl::Buffer();
    std::free(host);
  }
  return memory;
}
#endif

}  // namespace

void check_within_limit(int64_t bytes, int64_t max_buffer_bytes, const DeviceInfo& device) {
  if (round_up(bytes, smallest_capacity) <= max_buffer_bytes) return;
  throw OutOfMemory(
      fmt::format("an array of {} bytes is larger than the {} that {} allows", bytes, max_buffer_bytes, device.name));
}

Pool::Pool(const DeviceInfo& device, cl::Context context, cl::CommandQueue queue, const Target& target)
    : device_(device),
      context_(std::move(context)),
      queue_(std::move(queue)),
      max_buffer_bytes_(target.max_buffer_bytes),
      cap_(std::min(max_buffer_bytes_, device.memory_bytes / (device.shares_host_memory ? 16 : 4))),
      reuses_(!target.checks_memory) {}

// Eight sizes to each doubling, so that arrays of nearly the same size share buffers.
int64_t Pool::capacity_for(int64_t bytes) const {
  const auto granule = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(bytes)) / 8);
  return std::min(round_up(bytes, std::max(granule, smallest_capacity)), max_buffer_bytes_);
}

cl::Buffer Pool::create(int64_t capacity, cl_int& status) {
  status = CL_SUCCESS;
  if (device_.is_dry()) return {};
#ifdef __linux__
  if (device_.is_cpu && capacity >= 2 * huge_page) return create_in_huge_pages(context_, capacity, status);
#endif
  cl::Buffer memory(context_, CL_MEM_READ_WRITE, static_cast<size_t>(capacity), nullptr, &status);
  // Drivers allocate at first use. Making that now puts any failure where the pool can be emptied.
  if (status == CL_SUCCESS && reuses_ && !device_.shares_host_memory)
    status = queue_.enqueueFillBuffer(memory, cl_uint{0}, 0, 4);
  return memory;
}

std::shared_ptr<Buffer> Pool::allocate(int64_t bytes, Holds holds) {
  check_within_limit(bytes, max_buffer_bytes_, device_);
  const int64_t capacity = capacity_for(bytes);
  const std::scoped_lock lock(mutex_);
  take_back_finished();
  cl::Buffer memory;
  if (const auto after = by_capacity_.upper_bound(capacity);
      reuses_ && after != by_capacity_.begin() && std::prev(after)->first == capacity) {
    memory = take(std::prev(after));  // the last to be freed is the likeliest to be in a cache
  } else {
    // A CPU's allocations succeed beyond its memory, and the process is then killed.
    cl_int status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    if (live_bytes_ + bytes <= device_.memory_bytes) {
      trim(device_.memory_bytes - live_bytes_ - bytes);
      memory = create(capacity, status);
      if (status != CL_SUCCESS) {
        trim(0);
        queue_.finish();
        memory = create(capacity, status);
      }
    }
    if (is_lack_of_resources(status)) {
      throw OutOfMemory(fmt::format("{} has no room for {} more bytes, beside the {} in use", device_.name, bytes,
                                    live_bytes_.load()));
    }
    check(status, "allocating a buffer", device_);
  }
  live_bytes_ += bytes;
  ++live_buffers_;
  return std::make_shared<Buffer>(*this, std::move(memory), bytes, holds);
}

void Pool::give_back(cl::Buffer memory, int64_t bytes, std::vector<cl::Event> uses) {
  const std::scoped_lock lock(mutex_);
  if (uses.empty()) return keep(std::move(memory), bytes);
  busy_.push_back({std::move(memory), bytes, std::move(uses)});
}

bool Pool::release() {
  const std::scoped_lock lock(mutex_);
  take_back_finished();
  const bool holds_any = idle_bytes_ > 0;
  trim(0);
  return holds_any;
}

void Pool::take_back_finished() {
  busy_.remove_if([&](Busy& busy) {
    const bool finished = all_of(busy.uses, is_done);
    if (finished) keep(std::move(busy.memory), busy.bytes);
    return finished;
  });
}

void Pool::keep(cl::Buffer memory, int64_t bytes) {
  const int64_t capacity = capacity_for(bytes);
  live_bytes_ -= bytes;
  --live_buffers_;
  if (capacity > cap_) return;
  trim(cap_ - capacity);
  by_capacity_.emplace(capacity, idle_.insert(idle_.end(), {std::move(memory), capacity}));
  idle_bytes_ += capacity;
  counters.bytes_pooled += capacity;
}

cl::Buffer Pool::take(std::multimap<int64_t, std::list<Idle>::iterator>::iterator entry) {
  cl::Buffer memory = std::move(entry->second->memory);
  idle_bytes_ -= entry->first;
  counters.bytes_pooled -= entry->first;
  idle_.erase(entry->second);
  by_capacity_.erase(entry);
  return memory;
}

void Pool::trim(int64_t limit) {
  while (idle_bytes_ > limit) take(by_capacity_.lower_bound(idle_.front().capacity));
}

}  // namespace sinter::detail::runtime
