#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "sinter/detail/handle.hpp"

namespace sinter::detail::graph {

using detail::Handle;

/// A node's inputs. Nearly all have at most three, which need no allocation.
class Inputs {
 public:
  Inputs(Handle first = nullptr, Handle second = nullptr, Handle third = nullptr)
      : few_{std::move(first), std::move(second), std::move(third)} {}
  explicit Inputs(std::vector<Handle> many) : many_(std::make_unique<std::vector<Handle>>(std::move(many))) {}

  std::span<const Handle> all() const { return many_ ? std::span(*many_) : std::span(few_).first(few_count()); }
  std::span<Handle> all() { return many_ ? std::span(*many_) : std::span(few_).first(few_count()); }

  Inputs copy() const { return many_ ? Inputs(*many_) : Inputs(few_[0], few_[1], few_[2]); }

 private:
  std::size_t few_count() const { return few_[2] ? 3 : few_[1] ? 2 : few_[0] ? 1 : 0; }

  std::array<Handle, 3> few_;
  std::unique_ptr<std::vector<Handle>> many_;
};

}  // namespace sinter::detail::graph
