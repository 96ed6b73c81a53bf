#pragma once

#include "ir/kernel_ir.hpp"
#include "ir/plan.hpp"

namespace sinter::jit {

/// The bytes that a kernel touches in its buffers. An element counts once, however often it is read.
Traffic traffic_of(const KernelIR& ir);

}  // namespace sinter::jit
