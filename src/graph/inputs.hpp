#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

namespace sinter::detail::graph {

class Node;
using Handle = std::shared_ptr<Node>;

/// A node's inputs. Nearly all have at most three, which need no allocation.
class Inputs {
 public:
  Inputs(Handle first = nullptr, Handle second = nullptr, Handle third = nullptr)
      : few_{std::move(first), std::move(second), std::move(third)} {}
  explicit Inputs(std::vector<Handle> many) : many_(std::move(many)) {}

  std::span<const Handle> all() const { return many_.empty() ? std::span(few_).first(few_count()) : std::span(many_); }
  std::span<Handle> all() { return many_.empty() ? std::span(few_).first(few_count()) : std::span(many_); }

  /// Moves them all onto a pile.
  void give_up(std::vector<Handle>& pile) {
    for (Handle& input : all()) pile.push_back(std::move(input));
    many_.clear();
  }

 private:
  std::size_t few_count() const { return few_[2] ? 3 : few_[1] ? 2 : few_[0] ? 1 : 0; }

  std::array<Handle, 3> few_;
  std::vector<Handle> many_;
};

}  // namespace sinter::detail::graph
