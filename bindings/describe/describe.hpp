#pragma once

// Prints the table of functions as the source that a language needs before it runs.

#include <map>
#include <string>

#include "dynamic/table.hpp"

namespace sinter::detail::describe {

/// The text of each file, by its name.
using Files = std::map<std::string, std::string>;

Files python_stubs();
Files java_classes();

/// The two parts of `linalg.qr`. The first may be empty.
inline std::string module_of(const dynamic::Function& function) {
  return std::string(
      function.name.substr(0, function.name.find('.') == std::string_view::npos ? 0 : function.name.find('.')));
}
inline std::string short_name(const dynamic::Function& function) {
  return std::string(function.name.substr(function.name.find('.') + 1));
}

}  // namespace sinter::detail::describe
