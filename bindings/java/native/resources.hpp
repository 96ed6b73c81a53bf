#pragma once

// Java holds a number for each array and generator. Numbers are never given twice, so one that has been freed is an
// exception in any thread, and never a crash.

#include <cstdint>
#include <memory>

#include "sinter/random.hpp"

namespace sinter::detail::java {

/// One of the two.
struct Resource {
  Handle array;
  std::shared_ptr<Generator> generator;
};

struct Freed {};

std::int64_t add_resource(Resource resource);
/// These throw Freed.
Resource resource_at(std::int64_t id);
/// False if the array there is no longer `before`.
bool replace_array(std::int64_t id, const Handle& before, Handle after);
void free_resource(std::int64_t id);

}  // namespace sinter::detail::java
