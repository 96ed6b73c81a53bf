#pragma once

#include <cstddef>
#include <utility>

namespace sinter::detail {

namespace graph {
class Node;
void retain(Node& node) noexcept;
void release(Node& node) noexcept;
}  // namespace graph

/// A counted reference to a node of the lazy graph, or null.
class Handle {
 public:
  Handle(std::nullptr_t /*none*/ = nullptr) {}
  /// One more reference to a node that has some.
  explicit Handle(graph::Node& node) : node_(&node) { graph::retain(node); }
  Handle(const Handle& other) : node_(other.node_) {
    if (node_ != nullptr) graph::retain(*node_);
  }
  Handle(Handle&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~Handle() {
    if (node_ != nullptr) graph::release(*node_);
  }

  /// Takes over a reference that is counted already.
  static Handle adopt(graph::Node& node) {
    Handle handle;
    handle.node_ = &node;
    return handle;
  }

  graph::Node* get() const { return node_; }
  graph::Node* operator->() const { return node_; }
  graph::Node& operator*() const { return *node_; }
  explicit operator bool() const { return node_ != nullptr; }
  friend bool operator==(const Handle& a, const Handle& b) { return a.node_ == b.node_; }

 private:
  graph::Node* node_ = nullptr;
};

}  // namespace sinter::detail
