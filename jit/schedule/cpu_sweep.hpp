#pragma once

// What the CPU schedules share. A group is one item, which loops over contiguous memory in explicit vectors.

#include <vector>

#include "schedule/tree_builder.hpp"

namespace sinter::jit {

/// How many elements one pass of a loop takes: `copies` vectors side by side, which hide each other's latency.
struct Vectors {
  int64_t width, copies;
  /// Each pass starts at a multiple of its span, so that draws start with a block.
  bool aligned = false;

  int64_t span() const { return width * copies; }
};

Vectors choose_vectors(const Exprs& roots, const Var& var, int64_t extent);

/// The long stretches of `var` within which no clamp, wrap or border test changes, longest first.
std::vector<Range> plain_stretches(const Exprs& roots, const Var& var, int64_t at_least);

struct SweepOptions {
  /// Store past the caches, if `rows_suit_bypass`.
  bool past_caches = false;
  /// Elements to ask for early, as loads in terms of the swept variable.
  Exprs prefetches{};
};

/// Makes `stores` for `var` from `begin` up to `end`: in vectors along plain stretches, and singly elsewhere.
void sweep(TreeBuilder& tree, const Var& var, const Index& begin, const Index& end, const Stores& stores,
           const SweepOptions& options = {});

/// Whether the stores are so large that they would only push other data out of the caches.
bool should_bypass_caches(const Stores& stores, const Target& target);
/// Whether rows along `var` are long, or fill whole lines of the cache.
bool rows_suit_bypass(const Stores& stores, const Var& var);

/// An item's share of a domain: some whole rows, or a part of one.
class Share {
 public:
  /// `work` is the instructions for each row. A part is never wider than `max_width`.
  Share(TreeBuilder& tree, std::vector<Var> rows, int64_t width, double work, int64_t max_width = max_elements);

  /// Runs `body` for each of the item's rows, with their variables bound.
  void for_each_row(const std::function<void()>& body) const;

  Index begin = 0, end = 1;  // along the row

 private:
  TreeBuilder& tree_;
  std::vector<Var> rows_;
  Var first_row_, end_row_;
};

}  // namespace sinter::jit
