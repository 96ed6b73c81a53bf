#pragma once

// Matrix products by CLBlast, if the library is built with it.

#include "base/op.hpp"
#include "runtime/pool.hpp"

namespace sinter::detail::runtime {

/// Frees its built programs.
void release_blas();

/// Whether it gets this product right under its tuning for the device, and has room for its scratch memory.
bool can_multiply(const Product& product, const DeviceInfo& device, const Target& target);

/// Queues the product of the first two row-major buffers into the third. Scratch memory comes from the pool.
std::vector<cl::Event> multiply(const Product& product, const std::array<cl_mem, 3>& memory, Pool& pool,
                                cl_command_queue queue, const DeviceInfo& device, const Target& target);

}  // namespace sinter::detail::runtime
