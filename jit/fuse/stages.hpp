#pragma once

// Where a value may be a stage of a pipeline: computed once, and kept in a window that slides with its readers.

#include "fuse/placement.hpp"

namespace sinter::jit {

/// Gives the node a loop nest of its own in `fusion`, from which its uses there read it, if a window can serve those
/// for less than the `alternative` cost.
std::optional<size_t> stage(const Problem& problem, Placement& placement, NodeId id, size_t fusion, double alternative);

/// The same, for a node that would otherwise be inline or stored at that cost, and only if its uses are all in one
/// fusion.
bool stage_if_better(const Problem& problem, Placement& placement, NodeId id, double alternative);

/// A loop nest for one more result of a pipeline, if it is nearly of the pipeline's shape.
std::optional<size_t> join_pipeline(const Problem& problem, Placement& placement, size_t fusion, const Shape& shape);

/// A GPU's pipeline loads each input once, and keeps it as it does a stage.
void stage_shared_loads(const Problem& problem, Placement& placement);

}  // namespace sinter::jit
