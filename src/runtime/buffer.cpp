#include "runtime/buffer.hpp"

#include "runtime/counters.hpp"
#include "runtime/pool.hpp"

namespace sinter::detail::runtime {

bool is_borrowed(const Buffer& buffer) { return !buffer.is_pooled(); }

Buffer::Buffer(Pool& pool, cl::Buffer memory, int64_t bytes, Holds holds)
    : pool_(&pool), memory_(std::move(memory)), bytes_(bytes), counted_bytes_(holds == Holds::array ? bytes : 0) {
  counters.add_in_use(counted_bytes_);
}

Buffer::~Buffer() {
  counters.add_in_use(-counted_bytes_);
  if (is_forked()) {
    memory_() = nullptr;  // it is the parent's
  } else if (pool_ != nullptr) {
    pool_->give_back(std::move(memory_), bytes_, std::move(uses_));
  }
}

const cl::Buffer& Buffer::for_main_queue(const cl::CommandQueue& queue, const DeviceInfo& device) const {
  if (!used_elsewhere_) return memory_;
  const std::scoped_lock lock(mutex_);
  if (!uses_.empty()) check(queue.enqueueBarrierWithWaitList(&uses_), "waiting for another queue", device);
  uses_.clear();
  used_elsewhere_ = starts_with_write_ = false;
  return memory_;
}

void Buffer::add_waits(bool writes, std::vector<cl::Event>& waits) const {
  const std::scoped_lock lock(mutex_);
  waits.insert(waits.end(), uses_.begin(), writes ? uses_.end() : uses_.begin() + (starts_with_write_ ? 1 : 0));
}

void Buffer::note_use(bool writes, const cl::Event& event) {
  const std::scoped_lock lock(mutex_);
  if (writes) uses_.clear();
  starts_with_write_ = starts_with_write_ || writes;
  const auto reads = uses_.begin() + (starts_with_write_ && !writes ? 1 : 0);
  uses_.erase(std::remove_if(reads, uses_.end(), is_done), uses_.end());
  uses_.push_back(event);
  used_elsewhere_ = true;
}

}  // namespace sinter::detail::runtime
