#pragma once

#include <string>

namespace sinter::runtime {

/// Throws BuildError with the driver's log, and the lines of `source` that the log names. It follows `#line`.
[[noreturn]] void throw_build_error(const std::string& device, const std::string& log, const std::string& source);

}  // namespace sinter::runtime
