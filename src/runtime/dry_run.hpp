#pragma once

// A device that is only a description. Work on it is recorded and planned, and nothing is built or run, so what the
// compiler makes for a GPU can be studied on any machine. Every read gives 1 and then zeros, and every check passes.

#include <string_view>

#include "runtime/context.hpp"

namespace sinter::detail::runtime {

/// `gpu` describes an H100, and `cpu` two cores under PoCL.
Context& dry_context(std::string_view kind);

}  // namespace sinter::detail::runtime
