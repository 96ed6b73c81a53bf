#pragma once

// Building a program, ours or a user's.

#include <string>

#include "runtime/driver.hpp"

namespace sinter::detail::runtime {

struct BuildResult {
  cl_int status;
  /// Empty unless the build failed.
  std::string log;
};

BuildResult build(const cl::Program& program, const DeviceInfo& device, const std::string& options);

/// The error shows the lines that the log names, or else the whole source.
[[noreturn]] void throw_build_error(const std::string& device, const std::string& log, const std::string& source);

}  // namespace sinter::detail::runtime
