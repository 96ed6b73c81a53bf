#pragma once

#include <memory>
#include <optional>

#include "graph/node.hpp"

namespace sinter::lazy {

struct StoredRange {
  const graph::Node* holder;
  int64_t first;  // element
};

/// Where a node's elements lie in order already: in its own buffer, or in that of what it reshapes or slices.
/// Reading those needs no kernel.
std::optional<StoredRange> find_stored_range(const graph::Node& node);

}  // namespace sinter::lazy
