#pragma once

// Joins neighbouring scalar accesses into aligned packets. NVIDIA splits `vload4` into scalars, and only a pointer
// of the vector's own type gives one wide access.

#include <vector>

#include "ir/formula.hpp"

namespace sinter::jit {

/// Replaces the loads that share a packet with parts of it.
void pack_loads(Builder& builder, Stores& stores);
Exprs pack_loads(Builder& builder, const Exprs& roots);

/// Each group is one store, or the stores of a whole packet in order.
std::vector<Stores> group_stores(const Stores& stores, bool into_packets);

/// Whether `lanes` neighbouring values of `var` read or write whole packets, or all the same element.
bool suits_packets(Builder& builder, const Index& index, const Var& var, int64_t lanes);

}  // namespace sinter::jit
