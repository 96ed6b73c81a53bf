#include "base/host_memory.hpp"

#include <atomic>
#include <cstdlib>
#include <string>

#include "sinter/error.hpp"

namespace sinter {
namespace {

std::atomic<void (*)()> releaser;

/// Made early, since a host that is full to the last byte has no room for a message either.
const OutOfMemory host_is_full("the host has no room left");

bool can_allocate(std::int64_t bytes) {
  void* volatile block = std::malloc(static_cast<std::size_t>(bytes));  // untouched, so it takes no pages
  const bool granted = block != nullptr;
  std::free(block);
  return granted;
}

}  // namespace

void set_idle_memory_releaser(void (*release)()) { releaser = release; }

void release_idle_memory() {
  if (const auto release = releaser.load()) release();
}

bool make_host_room(std::int64_t bytes) {
  if (can_allocate(bytes)) return true;
  release_idle_memory();
  return can_allocate(bytes);
}

void throw_no_host_room(std::string_view what) try {
  throw OutOfMemory(std::string("the host has no room for ").append(what));
} catch (const std::bad_alloc&) {
  throw OutOfMemory(host_is_full);
}

}  // namespace sinter
