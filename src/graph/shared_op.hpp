#pragma once

// A loop records the same few ops again and again. Its nodes share them, and a plan's key names each by a number.

#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "base/hash.hpp"
#include "base/op.hpp"

namespace sinter::detail::graph {

class SharedOp : public Op {
 public:
  /// Some words that decide an op, and are quicker to come by than the op is. The first is not 0.
  using Recipe = std::array<std::uint64_t, 4>;

  /// As `find(make())`. This thread's last ops are remembered by their recipes.
  template <class Make>
  static const SharedOp& find(const Recipe& recipe, const Make& make) {
    Known& known = known_for(recipe);
    if (known.recipe == recipe) return *known.op;
    const SharedOp& op = find(make());
    if (op.is_permanent_) known = {recipe, &op};
    return op;
  }
  /// A reference to the one that equals `op`, which the caller must `release`.
  static const SharedOp& find(Op&& op);
  const SharedOp& retained() const {
    if (!is_permanent_) references_.fetch_add(1, std::memory_order_relaxed);
    return *this;
  }
  void release() const {
    if (!is_permanent_ && references_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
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
  struct Known {
    Recipe recipe;
    const SharedOp* op;
  };

  static Known& known_for(const Recipe& recipe) {
    thread_local std::array<Known, 256> known{};
    return known[hash_combine(recipe[0], recipe[1] + (recipe[2] << 20) + (recipe[3] << 40)) >> 56];
  }

  explicit SharedOp(Op&& op);
  ~SharedOp();

  static const SharedOp& find_in_table(Op&& op);

  int64_t size_, bytes_;
  Symbol symbol_;
  bool is_permanent_ = false;
  const SharedOp* stored_;
  std::uint64_t number_, stored_number_;
  std::vector<std::uint64_t> words_;
  std::uint64_t hash_;
  mutable std::atomic<std::int64_t> references_ = 1;
};

}  // namespace sinter::detail::graph
