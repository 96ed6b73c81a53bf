#pragma once

// A loop often makes more than the chain that is read first: a mean at each step, a price beside its variance, or a
// walk's running moments. Left behind, those would need a value of the chain's every step to be stored.
//
// The caller holds the graph mutex. A chain must be the last to have been walked.

#include <vector>

#include "eval/pending.hpp"

namespace sinter::lazy {

/// What lies deeper than this is a step of a chain, and not a part of how it starts.
inline constexpr std::uint32_t shallow_depth = 8;

/// Marks a new node if it is a small result of a large array in a pending chain, such as its sum or one of its
/// elements. This needs no lock.
void note_if_small_result(const Node& node, const Node& source);

/// Whether so many of the chain's values are held that it should not be evaluated alone.
bool needs_companions(const Pending& chain);

struct Companions {
  /// The ends of other chains that read many of its steps; then small results of those steps that none of them reads.
  std::vector<Handle> nodes;
  size_t chains;
};
/// Makes `chain`, which is the work under `roots`, that under its companions too.
Companions add_companions(Pending& chain, const std::vector<const Handle*>& roots);

}  // namespace sinter::lazy
