#pragma once

// Writes a program's macros and includes into its text. The driver then reads no file, and the text is the whole key
// for the caches, so a changed include is a miss.

#include <string>
#include <string_view>
#include <vector>

#include "sinter/opencl/program.hpp"

namespace sinter::detail::opencl {

/// include/sinter/group.cl, embedded by the build.
extern const std::string_view group_library;

struct Source {
  /// OpenCL C, or a module of SPIR-V.
  std::string text;
  std::string flags{};
  bool is_spirv = false;
};

/// `path` is the file that the text is from, or empty.
Source complete_source(std::string_view text, const std::string& path, const std::vector<BuildOption>& options);

}  // namespace sinter::detail::opencl
