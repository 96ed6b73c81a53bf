#include "resources.hpp"

#include <mutex>
#include <unordered_map>

namespace sinter::detail::java {
namespace {

struct Resources {
  std::mutex mutex;
  std::unordered_map<std::int64_t, Resource> by_id;
  std::int64_t last_id = 0;

  Resource& at(std::int64_t id) {
    const auto found = by_id.find(id);
    if (found == by_id.end()) throw Freed();
    return found->second;
  }
};

Resources& resources = *new Resources;  // the cleaner's thread may outlive the globals

}  // namespace

std::int64_t add_resource(Resource resource) {
  const std::scoped_lock lock(resources.mutex);
  resources.by_id.emplace(++resources.last_id, std::move(resource));
  return resources.last_id;
}

Resource resource_at(std::int64_t id) {
  const std::scoped_lock lock(resources.mutex);
  return resources.at(id);
}

bool replace_array(std::int64_t id, const Handle& before, Handle after) {
  const std::scoped_lock lock(resources.mutex);
  Handle& array = resources.at(id).array;
  if (array != before) return false;
  array = std::move(after);
  return true;
}

void free_resource(std::int64_t id) {
  std::unique_lock lock(resources.mutex);
  const auto entry = resources.by_id.extract(id);
  lock.unlock();  // a long chain of nodes may go with it
}

}  // namespace sinter::detail::java
