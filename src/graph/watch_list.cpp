#include "graph/watch_list.hpp"

namespace sinter::detail::graph {

void WatchList::Link::leave() {
  if (list_ == nullptr) return;
  const std::scoped_lock lock(list_->mutex_);
  std::vector<Link*>& links = list_->links_;
  links.back()->place_ = place_;
  links[place_] = links.back();
  links.pop_back();
  list_->size_.store(links.size(), std::memory_order_relaxed);
  list_ = nullptr;
}

void WatchList::add(const Handle& node, Link& link) {
  link.node_ = node;
  const std::scoped_lock lock(mutex_);
  links_.push_back(&link);
  link.list_ = this;
  link.place_ = links_.size() - 1;
  size_.store(links_.size(), std::memory_order_relaxed);
}

std::vector<Handle> WatchList::nodes() {
  std::vector<Handle> alive;
  const std::scoped_lock lock(mutex_);
  alive.reserve(links_.size());  // no node may die under the lock
  for (const Link* link : links_) {
    if (Handle node = link->node_.lock()) alive.push_back(std::move(node));
  }
  return alive;
}

}  // namespace sinter::detail::graph
