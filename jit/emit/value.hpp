#pragma once

#include <string>

#include "base/types.hpp"

namespace sinter::jit {

/// A bool is an `int` in registers, 1 as a scalar and -1 in a vector, and a `uchar` in memory. A half is its bits.
struct Type {
  DType element;
  int lanes = 1;

  Type with(DType other) const { return {other, lanes}; }
  friend bool operator==(const Type&, const Type&) = default;
};

/// The name or literal by which OpenCL C text refers to a value.
struct Value {
  std::string text;
  Type type;
};

/// `float16`.
std::string type_name(Type type);

}  // namespace sinter::jit
