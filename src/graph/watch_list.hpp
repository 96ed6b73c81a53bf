#pragma once

// A set of nodes that does not keep them alive. A list of weak pointers would keep their memory, which then goes cold
// before it is used again; here a node takes itself out as it dies.

#include <atomic>
#include <mutex>
#include <vector>

#include "graph/inputs.hpp"

namespace sinter::detail::graph {

class WatchList {
 public:
  /// A node's place in at most one list, which must outlive it.
  class Link {
   public:
    Link() = default;
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    ~Link() { leave(); }

    void leave();

   private:
    friend class WatchList;
    WatchList* list_ = nullptr;
    std::size_t place_ = 0;
    std::weak_ptr<Node> node_;
  };

  void add(const Handle& node, Link& link);
  std::vector<Handle> nodes();
  std::size_t size() const { return size_.load(std::memory_order_relaxed); }

 private:
  std::mutex mutex_;
  std::vector<Link*> links_;
  std::atomic<std::size_t> size_ = 0;
};

}  // namespace sinter::detail::graph
