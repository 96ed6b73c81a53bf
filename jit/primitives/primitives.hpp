#pragma once

// Work in which an element depends on many others in ways that no index describes. Each primitive has its own kernels.

#include <vector>

#include "buffers.hpp"
#include "fuse/placement.hpp"
#include "schedule/choose.hpp"
#include "transform/combine.hpp"

namespace sinter::jit {

/// The kernels of a fusion's primitive, in order. The kernel IR holds the operands that are computed inline.
std::vector<Draft> draft_primitive(const Tape& tape, const Target& target, const Fusion& fusion, KernelIR& ir,
                                   std::vector<BufferPlan>& buffers);

/// What a primitive makes its kernels with.
struct Workshop {
  const std::shared_ptr<Builder>& builder;
  const Target& target;
  std::vector<BufferPlan>& buffers;
  std::vector<Draft> drafts{};

  /// A buffer of the plan, with elements of `type`.
  const Memory* memory(BufferId id, DType type) const {
    return builder->memory(
        {Memory::Space::global, type, buffers[id].bytes() / size_of(type), id, !target.checks_memory});
  }

  const Memory* scratch(DType type, int64_t size) const {
    buffers.push_back({type, size});
    return memory(buffers.size() - 1, type);
  }

  void add_kernel(bool is_specialised, const std::function<Schedule(TreeBuilder&)>& lay_out) {
    TreeBuilder tree(*builder, target, is_specialised);
    drafts.push_back(draft_of(lay_out(tree), *builder, target));
  }
};

/// Running combinations of `element` along one of three axes.
struct Scan {
  Var outer, along, inner;
  Combiner combiner;
  Tuple element;
  /// One for the result, or one for each part of the partial result.
  Memories results;
  /// If any, the scan compacts: this is stored wherever the element is 1, after those that came before.
  Expr kept = nullptr;
};

void add_scan(Workshop& shop, const Scan& scan);

/// The stage's first store has an offset. Where places meet, `combiner` decides.
void add_scatter(Workshop& shop, KernelIR& ir, Combiner combiner);

void add_panel(Workshop& shop, const Tape& tape, const Fusion& fusion);

void add_routine(Workshop& shop, const Tape& tape, const Fusion& fusion);

/// Sorts each row of `length` keys into `result`, or stores the positions that would.
void add_sort(Workshop& shop, BufferId keys, BufferId result, int64_t length, bool gives_positions);

}  // namespace sinter::jit
