#pragma once

// No driver's own wait can be interrupted. So a thread that has a `Waiter` waits in these, and others lose nothing.

#include "runtime/driver.hpp"

namespace sinter::detail::runtime {

/// Whether the command has succeeded. False also if the wait is interrupted first.
bool wait_for(cl::Event event, const cl::CommandQueue& queue, const DeviceInfo& device);

/// Goes before a call that blocks until the queue is empty, and may throw Interrupted. A failure shows in that call.
void let_drain(const cl::CommandQueue& queue, const DeviceInfo& device);

}  // namespace sinter::detail::runtime
