#pragma once

// Records nodes and evaluates them.

#include <span>
#include <string>

#include "graph/node.hpp"

namespace sinter::lazy {

using graph::Handle;

/// This thread's modes.
struct Modes {
  bool fast_math = false;
  bool unfused = false;
};
Modes& modes();

/// Adds a node. If that makes the pending work too long, or lets it hold too much, the older part is started.
Handle record(runtime::Context& context, Step&& step, graph::Node::Inputs&& inputs = {});

/// Starts computing the nodes, which are all on one device and none of which is empty.
void evaluate(std::span<const Handle* const> roots);
std::string explain(std::span<const Handle* const> roots);

/// Waits for the node's checks, and throws the error of one that fails.
void raise_failed_check(const Handle& node);

/// Evaluates the node and waits for its checks and its elements.
void download(const Handle& node, void* data);

}  // namespace sinter::lazy
