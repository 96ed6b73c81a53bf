#pragma once

// Prints operations on values, at any width, with NumPy's results.

#include <string>
#include <vector>

#include "emit/writer.hpp"

namespace sinter::jit {

/// Exact in every locale.
Value literal(Writer& writer, DType type, Bits bits);

/// A scalar in every lane; a vector as it is.
Value splat(Writer& writer, const Value& value, int lanes);
std::string lane_of(const Value& value, int64_t lane);
Value make_vector(Writer& writer, DType element, const std::vector<std::string>& lanes);

/// Scalar operands of a vector result are splatted.
Value apply(Writer& writer, Opcode opcode, Type result, std::vector<Value> operands, bool fast_math = false);
/// A user's text is for scalars, so it is called for each lane.
Value call(Writer& writer, const UserFunction& function, Type result, const std::vector<Value>& operands);
Value convert(Writer& writer, const Value& value, DType to);

/// Between a value and its form in memory, which differ for bool.
Value from_stored(Writer& writer, Type type, const Value& stored);
std::string to_stored(Writer& writer, const Value& value);

}  // namespace sinter::jit
