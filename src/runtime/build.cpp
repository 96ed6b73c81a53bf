#include "runtime/build.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cstdlib>
#include <sstream>

#include "base/host_memory.hpp"
#include "sinter/error.hpp"

namespace sinter::detail::runtime {

// PoCL's own cache has a race between processes that build the same text at once, as ranks do. The loser's build fails
// with no error in its log.
BuildResult build(cl::Program& program, const DeviceInfo& device, const std::string& options) {
  static std::atomic<cl_platform_id> locked;
  if (locked == device.platform)
    throw OutOfMemory("the driver's compiler has run out of memory, and cannot be used again");
  make_host_room(compiler_bytes);  // it may well do with less
  for (int tries_left = 3;; --tries_left) {
    cl_device_id id = device.device();
    BuildResult result;
    try {
      result.status = clBuildProgram(program(), 1, &id, options.c_str(), nullptr, nullptr);
    } catch (const std::bad_alloc&) {
      // PoCL lets it through, and keeps the program and its compiler locked. To use either would never end.
      program() = nullptr;
      locked = device.platform;
      throw;
    }
    if (result.status != CL_SUCCESS) result.log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.device);
    if (result.status != CL_BUILD_PROGRAM_FAILURE || result.log.find("error") != std::string::npos || tries_left == 0)
      return result;
  }
}

void throw_build_error(const std::string& device, const std::string& log, const std::string& source) {
  std::string offending;
  std::string file = "source";
  long number = 0;
  long whole_number = 0;  // NVIDIA's log counts from the start of the text, and ignores #line
  const auto is_named = [&](std::string_view name, long line) {
    return log.find(fmt::format("{}:{}:", name, line)) != std::string::npos;
  };
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    ++number;
    ++whole_number;
    if (const size_t quote = line.find('"'); line.starts_with("#line ") && quote != std::string::npos) {
      number = std::strtol(line.c_str() + 6, nullptr, 10) - 1;
      file = line.substr(quote + 1, line.rfind('"') - quote - 1);
    } else if (is_named(number == whole_number ? ".cl" : file, number) || is_named("<kernel>", whole_number)) {
      offending += fmt::format("{}:{}: {}\n", file, number, line);
    }
  }
  throw BuildError(fmt::format("{} could not build a program:\n{}\n{}", device, log,
                               offending.empty() ? "The source:\n" + source : "The lines that it names:\n" + offending),
                   log);
}

}  // namespace sinter::detail::runtime
