#pragma once

// The parts of a kernel's source, from which a sequence of kernels can be printed too.

#include <set>
#include <string>
#include <vector>

#include "base/source.hpp"
#include "base/target.hpp"

namespace sinter::jit {

struct KernelText {
  struct Declaration {
    std::string type, name;
  };
  struct Array : Declaration {
    std::int64_t size;
    bool is_local;
  };
  struct Function {
    std::string name, definition;
  };

  std::set<std::string> preamble{};
  /// The types that the preamble names.
  std::vector<std::string> aliases{};
  /// Each after those that it needs.
  std::vector<Function> helpers{};
  std::string user_functions{};
  std::vector<Declaration> parameters{};
  std::vector<Array> arrays{};
  /// The variable for the number of the group, if the body needs one.
  Declaration group{};
  std::string body{};
};

std::string to_string(const KernelText::Array& array);

Source source_of(const KernelText& text, int group_size, const Target& target);

}  // namespace sinter::jit
