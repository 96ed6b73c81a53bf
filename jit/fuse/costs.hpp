#pragma once

// What should fuse: the cost model, as placement can apply it before there is a kernel.

#include <vector>

#include "cost/model.hpp"
#include "fuse/placement.hpp"

namespace sinter::jit {

/// What one element of a node would cost if it were computed inline, down to the values that are likely to be at hand.
struct Estimate {
  double instructions = 0;
  double bytes = 0;
  /// The most elements in any array that it is made from.
  int64_t source_size = 0;
  /// How often it is an input of a node.
  int readers = 0;
  /// A view that is all that reads a computed array, and keeps at most half of it. It is the smaller thing to store.
  bool thins = false;
  /// It is costly and is read at several places, so it will be staged or stored.
  bool shared = false;
  /// A `shared` value lies under it, with no reduction between.
  bool follows_stencil = false;
  /// It is a long reduction, or is made element by element from one.
  bool follows_reduction = false;
  /// Nothing else reads that reduction, or the steps from it to here. So this may be stored in its place.
  bool stands_for_reduction = false;
  /// The terms of a contraction, which are too many to store even with fusion off.
  bool is_summed_in_tiles = false;
  /// A write that should touch only its part.
  bool in_place = false;
  /// One of the writes in a row that put an array of a few planes together, as those of `stack` do.
  bool writes_plane = false;
};

std::vector<Estimate> estimate(const Tape& tape, const Target& target);

/// Whether it is better to compute the node at each of `uses` than to stage it.
bool cheap_to_repeat(const Estimate& estimate, size_t uses);

struct Choice {
  /// Nothing, if the node should be computed at each of its uses.
  std::optional<std::string> reason_to_store;
  /// Beyond that of computing each element once.
  double cost;
  /// It counts on its kernels writing out their planes, which then share it.
  bool unrolls_planes = false;
};
Choice inline_or_store(const Problem& problem, const Placement& placement, NodeId id, const std::vector<Use>& uses);

/// The same for a stage whose rows have this width, and whose readers lie `halo` apart along them.
double cost_of_stage(const Problem& problem, NodeId id, int64_t width, int64_t halo, bool starts_pipeline);

/// Whether it pays to put a scan's operand in memory first.
bool scan_should_store(const Problem& problem, NodeId operand);

/// Whether a use stays the same along the innermost axes of its loop nest, and how many those are.
size_t invariant_inner_axes(const Use& use, const LoopNest& nest);

/// Whether `rows` reductions of `length` elements each can keep the device busy with one group or item a row.
bool rows_fill_device(int64_t rows, int64_t length, const Target& target);

}  // namespace sinter::jit
