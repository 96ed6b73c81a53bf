#pragma once

// Stores that reduce, under any schedule. Each item combines them into totals of its own. At the end its group joins
// those, and stores one partial result.
//
//   for i0 < 10^6:                  group i1 < 977, item i2 < 256:
//     %1 [i0] = e0                    a0 [0] = 0
//     %2 [0] reduce= e0      =>       ...  a0 [0] reduce= e0  ...
//                                     %2 [i1] = the sum of a0 [0] over i2

#include "ir/plan.hpp"
#include "schedule/tree_builder.hpp"

namespace sinter::jit {

class Totals {
 public:
  /// Points those stores at the totals, and gives these their first values.
  Totals(TreeBuilder& tree, KernelIR& ir);

  /// Adds the last statements.
  void hand_in(Schedule& schedule) const;

 private:
  struct Total {
    const Memory* own;
    const Memory* partials;
    Combiner combiner;
  };

  Builder& builder_;
  const Target& target_;
  std::vector<Total> totals_;
};

bool has_totals(const KernelIR& ir);

/// Gives each store that reduces a new buffer, with a partial result for each group. Returns the kernels that join
/// those.
std::vector<KernelIR> split_off_joins(KernelIR& ir, int64_t groups, std::vector<BufferPlan>& buffers);

}  // namespace sinter::jit
