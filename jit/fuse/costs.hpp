#pragma once

// What should fuse: every heuristic of placement.

#include <vector>

#include "fuse/placement.hpp"

namespace sinter::jit {

/// What one element of a node would cost if it were computed inline, down to the values that are likely to be at hand.
struct Estimate {
  double instructions = 0;
  double bytes = 0;
  /// The most elements in any array that it is made from.
  int64_t source_size = 0;
  /// It is costly and is read at several places, so it will be staged or stored.
  bool shared = false;
  /// A `shared` value lies under it, with no reduction between.
  bool follows_stencil = false;
  /// A write that should touch only its part.
  bool in_place = false;
};

std::vector<Estimate> estimate(const Tape& tape);

/// Reductions of at most this many elements may be written out in full.
inline constexpr int64_t max_expanded_reduction = 32;

/// With more loads than this through one border, a GPU spends longer on their indices than on memory.
inline constexpr size_t max_bordered_loads = 5;

/// Whether it is better to compute the node at each of `uses` than to stage it.
bool cheap_to_repeat(const Estimate& estimate, size_t uses);

/// Why the node should go through memory, or nothing if it should be computed at each of `uses`.
std::optional<std::string> reason_to_store(const Problem& problem, NodeId id, const std::vector<Use>& uses,
                                           const std::vector<LoopNest>& nests);

/// Whether it pays to put a scan's operand in memory first.
bool scan_should_store(const Problem& problem, NodeId operand);

/// Whether a use stays the same along the innermost axes of its loop nest, and how many those are.
size_t invariant_inner_axes(const Use& use, const LoopNest& nest);

/// Whether `rows` reductions of `length` elements each can keep the device busy with one group or item a row.
bool rows_fill_device(int64_t rows, int64_t length, const Target& target);

bool worth_staging(const Op& node, const Target& target);

}  // namespace sinter::jit
