#pragma once

#include "graph/node.hpp"

namespace sinter::lazy {

/// The rows of a real array, of which there is at least one. A slice would leave the pending work under it at its full
/// size, and an evaluation may choose to store any of that. This records the work again, for just the rows it needs.
graph::Handle narrow(const graph::Handle& array, Rows rows);

}  // namespace sinter::lazy
