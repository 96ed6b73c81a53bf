#pragma once

// The ways in which the API's functions add nodes, after they have checked their arguments.

#include <string_view>
#include <vector>

#include "api/scalars.hpp"
#include "api/shapes.hpp"
#include "base/op.hpp"
#include "eval/evaluate.hpp"

namespace sinter::detail {

/// The array with the axes that a reduction would take made into one, which comes last; and that reduction's shape.
Handle as_rows(Handle array, const Axes& axes, std::string_view caller);
Shape reduced_shape(const Shape& shape, const Axes& axes, KeepDims keep);

/// Throws DeviceError, which names the ways round, unless the device computes in doubles.
void check_has_doubles(const runtime::Context& context);
/// Throws DeviceError, which names both, unless they are the same.
void check_same_device(const runtime::Context& one, const runtime::Context& other);

/// Adds a node on the device of its inputs, or on `context` if it has none. An empty result needs no op.
/// A complex result gets the op once for each part, which suits every op that only moves or adds.
Handle record(Op&& op, graph::Inputs&& inputs);
Handle record(runtime::Context& context, Op&& op);

/// A value that reaches its kernel as an argument.
Handle scalar_node(runtime::Context& context, DType type, Bits bits);
/// A value of the library's own that never changes, and so is written into the kernel.
Handle constant_node(runtime::Context& context, DType type, Bits bits);
Handle number_node(runtime::Context& context, DType type, const Scalar& value, std::string_view caller);
/// That of the first array among them.
runtime::Context& context_of(std::span<const Operand> operands);
/// Takes the operand's array, or makes a node of its number.
Handle as_type(Operand& operand, DType type, runtime::Context& context, std::string_view caller);
Handle real_node(const Handle& like, double value);
Handle filled(runtime::Context& context, DType type, const Shape& shape, Bits bits);
/// Each element's position in row-major order.
Handle positions(runtime::Context& context, const Shape& shape);

/// An element-wise operation on inputs of one type. Halves are computed as floats, and rounded.
Handle map(Opcode opcode, Handle a, Handle b = nullptr, Handle c = nullptr);
Handle view(Handle source, const Shape& shape, std::vector<AxisRule> rules);
/// `base` with the box replaced by `value`, which broadcasts to it.
Handle update(Handle base, Handle value, std::vector<AxisRule> box);

}  // namespace sinter::detail
