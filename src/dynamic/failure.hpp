#pragma once

// Errors as values, since no exception may cross into another language.

#include <cstdint>
#include <string>

#include "sinter/error.hpp"

namespace sinter::detail::dynamic {

/// What a C++ compiler would have refused: an unknown name, or an argument of the wrong kind or element type.
class TypeError : public Error {
 public:
  using Error::Error;
};

/// The C ABI's codes.
enum class Status : std::uint8_t {
  value = 1,
  type,
  shape,
  axis,
  index,
  overflow,
  linalg,
  device,
  memory,
  build,
  file,
  internal
};

struct Failure {
  Status status;
  /// It lives as long as the exception.
  const char* message;
  /// The `errno` of a file that the system refused, else 0.
  int code = 0;
};

/// Of the exception that is being handled.
Failure current_failure() noexcept;

}  // namespace sinter::detail::dynamic
