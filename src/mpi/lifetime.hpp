#pragma once

// When MPI runs, and which threads may call it.

#include <string_view>

namespace sinter::detail {

/// Unless the program has. It then ends with the process, since it cannot start twice.
void start_mpi();

/// Whether the level of threading that MPI has granted lets this thread call it.
bool may_call_mpi() noexcept;
void check_may_call_mpi(std::string_view call);

}  // namespace sinter::detail
