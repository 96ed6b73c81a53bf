#pragma once

// Building a program, ours or a user's.

#include <string>

#include "runtime/driver.hpp"

namespace sinter::detail::runtime {

/// The host's memory that a driver's compiler may want. PoCL takes 256 MB to hand over any binary, and crashes if it
/// does not get them.
inline constexpr std::int64_t compiler_bytes = 384 << 20;

struct BuildResult {
  cl_int status;
  /// Empty unless the build failed.
  std::string log;
};

BuildResult build(cl::Program& program, const DeviceInfo& device, const std::string& options);

/// The error shows the lines that the log names, or else the whole source.
[[noreturn]] void throw_build_error(const std::string& device, const std::string& log, const std::string& source);

}  // namespace sinter::detail::runtime
