#pragma once

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "base/types.hpp"

namespace sinter {

/// A user's element-wise function in OpenCL C. Equal ones are one object, which is never freed, so its address names
/// it.
struct UserFunction {
  DType result;
  std::vector<DType> types;
  std::vector<std::string> names;
  std::string body, helpers;
  /// Its derivative by each parameter, where it has been given one.
  std::vector<const UserFunction*> partials{};

  /// A guess at its instructions.
  int cost() const { return static_cast<int>(std::min<size_t>((body.size() + helpers.size()) / 2, 60)); }
  friend bool operator<(const UserFunction& a, const UserFunction& b) {
    const auto fields = [](const UserFunction& f) {
      return std::tie(f.result, f.types, f.names, f.body, f.helpers, f.partials);
    };
    return fields(a) < fields(b);
  }
};

}  // namespace sinter
