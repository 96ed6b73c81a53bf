#pragma once

// Joins neighbouring scalar accesses into aligned vectors. NVIDIA splits `vload4` into scalars, and only a pointer
// of the vector's own type gives one wide access.

#include <vector>

#include "ir/kernel_ir.hpp"

namespace sinter::jit {

/// Replaces the loads that share a vector with parts of it.
void vectorize_loads(Builder& builder, Stores& stores);
Exprs vectorize_loads(Builder& builder, const Exprs& roots);

/// Each group is one store, or the stores of a whole vector in order.
std::vector<Stores> group_stores(const Stores& stores, bool into_vectors);

/// Whether `lanes` neighbouring values of `var` read or write whole vectors, or all the same element.
bool suits_vector_access(Builder& builder, const Index& index, const Var& var, int64_t lanes);

}  // namespace sinter::jit
