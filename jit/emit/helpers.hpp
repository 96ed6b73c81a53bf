#pragma once

// The functions of cl/*.cl, instantiated for the types that a kernel needs. See cl/README.md.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/target.hpp"
#include "base/user_function.hpp"
#include "emit/kernel_text.hpp"
#include "emit/value.hpp"

namespace sinter::jit {

/// All of cl/*.cl, embedded by the build.
extern const std::string_view helper_text;

class Helpers {
 public:
  explicit Helpers(const Target& target) : target_(target) {}

  /// Notes one call of a helper, and returns the function's name. A name that no .cl file defines is taken for a
  /// built-in. `cost` is that of one call's text.
  std::string call(std::string_view name, Type type, int cost = 0);

  std::string call(const UserFunction& function);

  /// The definitions, each after those that it needs.
  std::vector<KernelText::Function> definitions() const;
  std::string user_definitions() const;

 private:
  struct Function {
    std::string name, text;
    int cost = 0;
  };

  std::string instantiate(std::string_view body, Type type);
  std::string wrap_builtin(std::string_view name, Type type);

  const Target& target_;
  std::map<std::string, size_t> places_;
  std::vector<Function> functions_;
  std::vector<const UserFunction*> users_;
};

}  // namespace sinter::jit
