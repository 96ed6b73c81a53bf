#pragma once

#include "ir/formula.hpp"
#include "ir/plan.hpp"

namespace sinter::jit {

/// The bytes that a kernel touches in its buffers. An element counts once, however often it is read.
Traffic traffic_of(const Formula& formula);

}  // namespace sinter::jit
