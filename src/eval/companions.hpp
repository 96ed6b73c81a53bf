#pragma once

// A loop often makes several chains, of which one is read first: a price and its variance, or a walk and its running
// moments. Left behind, the others would need a value of its every step to be stored.

#include <vector>

#include "eval/retention.hpp"

namespace sinter::lazy {

/// The ends of other chains that read many steps of this one, which must be the last to have been walked. The caller
/// holds the graph mutex.
std::vector<Handle> companions_of(const Pending& chain, Retention& retention);

}  // namespace sinter::lazy
