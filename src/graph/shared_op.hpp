#pragma once

// A loop records the same few ops again and again. Its nodes share them, and a plan's key names each by a number.

#include <atomic>
#include <cstdint>
#include <vector>

#include "base/op.hpp"

namespace sinter::detail::graph {

class SharedOp : public Op {
 public:
  /// A reference to the one that equals `op`, which the caller must `release`.
  static const SharedOp& find(Op&& op);
  const SharedOp& retained() const {
    references_.fetch_add(1, std::memory_order_relaxed);
    return *this;
  }
  void release() const {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
  }

  // Asked of every node, and so worked out once.
  int64_t size() const { return size_; }
  int64_t bytes() const { return bytes_; }
  /// The latest that it names itself.
  Symbol symbol() const { return symbol_; }

  /// No other op has ever had it.
  std::uint64_t number() const { return number_; }
  /// That of the op which stands for a node with this one, once the node is stored.
  std::uint64_t stored_number() const { return stored_number_; }

 private:
  explicit SharedOp(Op&& op);
  ~SharedOp();

  static const SharedOp& find_in_table(Op&& op);

  int64_t size_, bytes_;
  Symbol symbol_;
  const SharedOp* stored_;
  std::uint64_t number_, stored_number_;
  std::vector<std::uint64_t> words_;
  mutable std::atomic<std::int64_t> references_ = 1;
};

}  // namespace sinter::detail::graph
