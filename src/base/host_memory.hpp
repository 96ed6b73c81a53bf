#pragma once

// Large allocations on the host. Idle buffers may lie in the same memory, so they give way first.

#include <cstdint>
#include <new>
#include <string_view>

namespace sinter {

/// Sets the function that frees what the library keeps only for reuse.
void set_idle_memory_releaser(void (*release)());
void release_idle_memory();

/// Whether the host could now allocate that much, after freeing idle memory if need be.
bool make_host_room(std::int64_t bytes);

[[noreturn]] void throw_no_host_room(std::string_view what);

/// Runs `work`, which must be safe to run again. If even idle memory is too little for it, throws an OutOfMemory that
/// names `what`.
template <class Work>
auto with_host_memory(std::string_view what, const Work& work) {
  for (bool released = false;; released = true) {
    try {
      return work();
    } catch (const std::bad_alloc&) {
      if (released) throw_no_host_room(what);
      release_idle_memory();
    }
  }
}

}  // namespace sinter
