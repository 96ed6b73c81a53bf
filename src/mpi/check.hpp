#pragma once

#include <string>

#include "sinter/detail/mpi_api.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {

inline void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw Error(std::string("MPI failed: ") + text);
}

}  // namespace sinter::detail
