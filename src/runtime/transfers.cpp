#include "runtime/transfers.hpp"

#include <algorithm>
#include <cstring>
#include <future>

namespace sinter::detail::runtime {
namespace {

constexpr size_t max_small_uploads = 256;

}  // namespace

char* Transfers::await(Slot& slot) {
  cl_int status = CL_SUCCESS;
  if (slot.data == nullptr) {
    slot.pinned = cl::Buffer(context_, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, chunk_bytes, nullptr, &status);
    check(status, "allocating pinned memory", device_);
    slot.data = static_cast<char*>(queue_.enqueueMapBuffer(slot.pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                           chunk_bytes, nullptr, nullptr, &status));
  } else if (slot.busy() != nullptr) {
    status = slot.busy.wait();
    if (status == CL_SUCCESS || is_done(slot.busy)) slot.busy = cl::Event();
  }
  check(status, "copying through pinned memory", device_);
  return slot.data;
}

void Transfers::release() {
  const std::scoped_lock lock(staging_mutex_, small_mutex_);
  std::erase_if(small_uploads_, [](const SmallUpload& upload) { return is_done(upload.done); });
  for (Slots& pair : slots_) {
    for (Slot& slot : pair) {
      if (slot.data == nullptr) continue;
      check(queue_.enqueueUnmapMemObject(slot.pinned, slot.data), "freeing pinned memory", device_);
      slot = {};  // the driver keeps it until the queue has got that far
    }
  }
  check(queue_.finish(), "freeing pinned memory", device_);
}

void Transfers::in_parallel(size_t bytes, const std::function<void(Slots&, size_t, size_t)>& copy) {
  const std::scoped_lock lock(staging_mutex_);
  const size_t chunks = (bytes + chunk_bytes - 1) / chunk_bytes;
  const size_t share = (chunks + threads - 1) / threads * chunk_bytes;
  std::vector<std::future<void>> helpers;
  for (size_t begin = share; begin < bytes; begin += share) {
    helpers.push_back(
        std::async(std::launch::async, copy, std::ref(slots_[begin / share]), begin, std::min(begin + share, bytes)));
  }
  copy(slots_[0], 0, std::min(share, bytes));
  for (std::future<void>& helper : helpers) helper.get();
}

// From a copy of its own, so that the caller need not wait for the kernels that are queued before it.
cl::Event Transfers::upload_small(const cl::Buffer& memory, const char* data, size_t bytes) {
  const std::scoped_lock lock(small_mutex_);
  while (!small_uploads_.empty()) {
    const cl::Event& oldest = small_uploads_.front().done;
    if (small_uploads_.size() >= max_small_uploads) oldest.wait();
    if (!is_done(oldest)) break;
    small_uploads_.pop_front();
  }
  SmallUpload upload{{data, data + bytes}, {}};
  check(queue_.enqueueWriteBuffer(memory, CL_FALSE, 0, bytes, upload.data.data(), nullptr, &upload.done), "uploading",
        device_);
  return small_uploads_.emplace_back(std::move(upload)).done;
}

std::vector<cl::Event> Transfers::upload(const cl::Buffer& memory, const char* data, size_t bytes) {
  if (bytes <= small_bytes) return {upload_small(memory, data, bytes)};
  if (!is_staged(bytes)) {
    check(queue_.enqueueWriteBuffer(memory, CL_TRUE, 0, bytes, data), "uploading", device_);
    return {};
  }
  std::vector<cl::Event> events((bytes + chunk_bytes - 1) / chunk_bytes);
  in_parallel(bytes, [&](Slots& slots, size_t begin, size_t end) {
    for (size_t at = begin; at < end; at += chunk_bytes) {
      Slot& slot = slots[at / chunk_bytes % 2];
      const size_t size = std::min(chunk_bytes, end - at);
      std::memcpy(await(slot), data + at, size);
      check(queue_.enqueueWriteBuffer(memory, CL_FALSE, at, size, slot.data, nullptr, &slot.busy), "uploading",
            device_);
      events[at / chunk_bytes] = slot.busy;
      queue_.flush();
    }
  });
  return events;
}

void Transfers::download(const cl::Buffer& memory, size_t offset, char* data, size_t bytes) {
  if (!is_staged(bytes))
    return check(queue_.enqueueReadBuffer(memory, CL_TRUE, offset, bytes, data), "downloading", device_);
  in_parallel(bytes, [&](Slots& slots, size_t begin, size_t end) {
    const auto request = [&](size_t at) {
      if (at >= end) return;
      Slot& slot = slots[at / chunk_bytes % 2];
      char* pinned = await(slot);
      check(queue_.enqueueReadBuffer(memory, CL_FALSE, offset + at, std::min(chunk_bytes, end - at), pinned, nullptr,
                                     &slot.busy),
            "downloading", device_);
    };
    request(begin);
    for (size_t at = begin; at < end; at += chunk_bytes) {
      request(at + chunk_bytes);
      std::memcpy(data + at, await(slots[at / chunk_bytes % 2]), std::min(chunk_bytes, end - at));
    }
  });
}

}  // namespace sinter::detail::runtime
