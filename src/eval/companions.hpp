#pragma once

// A loop often makes more than the chain that is read first: a mean at each step, a price beside its variance, or a
// walk's running moments. Left behind, those would need a value of the chain's every step to be stored.

#include <memory>
#include <vector>

#include "eval/retention.hpp"

namespace sinter::lazy {

/// The caller holds the graph mutex. A chain must be the last to have been walked.
class Companions {
 public:
  explicit Companions(Retention& retention) : retention_(retention) {}

  /// What lies deeper than this is a step of a chain, and not a part of how it starts.
  static constexpr std::uint32_t shallow = 8;

  /// Whether a new node is a small result of a large array in a pending chain, such as its sum or one of its elements.
  static bool is_small_result(const Op& op, const Node& source);
  void add_small_result(const Handle& node);

  /// Whether so many of the chain's values are held that it should not be evaluated alone.
  static bool are_needed(const Pending& chain);
  /// Those that were recorded since the chain began, and are no part of it.
  std::vector<Handle> small_results_of(const Pending& chain);
  /// The ends of other chains that read many of its steps.
  std::vector<Handle> chains_beside(const Pending& chain);

 private:
  void drop_stale_small_results();

  Retention& retention_;
  std::vector<std::weak_ptr<Node>> small_results_;
  size_t next_sweep_ = 64;
};

}  // namespace sinter::lazy
