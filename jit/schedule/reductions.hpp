#pragma once

// Turns reductions into loops: run by one lane, or shared among the lanes of a vector or the items of a group.

#include <map>
#include <unordered_map>

#include "ir/kernel_ir.hpp"
#include "transform/combine.hpp"

namespace sinter::jit {

class ReductionLowering {
 public:
  /// With a `batch`, a long and light reduction takes that many elements a step, so that their loads overlap.
  explicit ReductionLowering(Builder& builder, int64_t batch = 1) : builder_(builder), batch_(batch) {}

  /// Lowers every reduction to loops of one lane, except that `outer` ones go to `share`. Results are remembered.
  Exprs lower(const Exprs& roots, const Exprs& outer = {},
              const std::function<Tuple(const ExprNode& reduction)>& share = {});
  void lower(Stores& stores, const Exprs& outer = {},
             const std::function<Tuple(const ExprNode& reduction)>& share = {}) {
    set_roots(stores, lower(roots_of(stores), outer, share));
  }

  /// A loop over `axis`. Long sums run in short blocks, whose totals are added with compensation.
  Tuple accumulate(Combiner combiner, const Axis& axis, const Tuple& element);

  Tuple serial(Combiner combiner, std::span<const Axis> axes, Tuple element);

  /// Joins the partial results of all values of `lane`, a power of two of them. If only those some way `apart` are to
  /// be joined, the results are right in the first lanes alone.
  Tuple across(Combiner combiner, const Var& lane, Tuple partial, int64_t apart = 1);

  /// A loop variable that is the same for reductions of the same variable, which then run as one loop; but that is not
  /// one which `body` binds already.
  Var counter(const Var& original, int purpose, Range range, const Exprs& body);

 private:
  Tuple in_batches(Combiner combiner, const Axis& axis, const Tuple& element);
  Tuple plain_loop(Combiner combiner, const Axis& axis, const Tuple& element);

  Builder& builder_;
  int64_t batch_;
  std::map<std::tuple<int, int, int64_t, int64_t>, std::vector<Var>> counters_;
  std::unordered_map<Expr, Tuple> lowered_;
};

}  // namespace sinter::jit
