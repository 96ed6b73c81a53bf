#pragma once

// Runs a recorded loop: as one kernel if its steps allow that, and else by adding their nodes to the graph, where they
// fuse and are cut as those of a plain loop are.

#include "api/loop_recorder.hpp"

namespace sinter::detail {

/// Returns the last state. Within the body of another loop that it depends on, it becomes a part of that.
Handles run_loop(LoopCall call);

}  // namespace sinter::detail
