#pragma once

// Matrix products by CLBlast, if the library is built with it.

#include "base/step.hpp"
#include "runtime/pool.hpp"

namespace sinter::detail::runtime {

/// Frees its built programs.
void release_blas();

/// Queues the product of row-major matrices. Scratch memory comes from the pool.
void multiply(const Product& product, const Buffer& left, const Buffer& right, Buffer& result, Pool& pool,
              cl_command_queue queue, const DeviceInfo& device);

}  // namespace sinter::detail::runtime
