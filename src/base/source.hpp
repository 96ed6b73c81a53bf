#pragma once

#include <string>
#include <vector>

namespace sinter {

/// OpenCL C that defines one kernel, named `fused`.
struct Source {
  std::string text;
  /// All that it defines outside functions. With these renamed, it can share a program with others. There are none if
  /// they are not known, as for a user's text.
  std::vector<std::string> names{};
};

}  // namespace sinter
