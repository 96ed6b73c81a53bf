#pragma once

// Asks the driver for the parameters of a program's kernels.

#include <functional>

#include "opencl/signature.hpp"
#include "runtime/open.hpp"

namespace sinter::detail::opencl {

/// Builds the program's source with more text after it, or gives nothing.
using Rebuild = std::function<std::optional<cl::Program>(const std::string& more)>;

Signatures read_signatures(cl::Program& program, runtime::Context::Open& open, const Rebuild& rebuild);

}  // namespace sinter::detail::opencl
