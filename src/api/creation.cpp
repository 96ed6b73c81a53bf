#include <fmt/core.h>

#include <cmath>

#include "api/complex.hpp"
#include "api/term.hpp"
#include "sinter/creation.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

__extension__ using Wide = __int128;

Wide to_wide(const Scalar& integer) {
  return integer.negative ? Wide{static_cast<int64_t>(integer.bits)} : Wide{integer.bits};
}

int64_t arange_count(const Scalar& start, const Scalar& stop, const Scalar& step) {
  if (to_real(step) == 0) throw Error("arange: the step is 0");
  double count = std::ceil((to_real(stop) - to_real(start)) / to_real(step));
  if (!start.is_real && !stop.is_real && !step.is_real) {
    const Wide span = step.negative ? to_wide(start) - to_wide(stop) : to_wide(stop) - to_wide(start);
    const Wide stride = step.negative ? -to_wide(step) : to_wide(step);
    const Wide exact = span <= 0 ? 0 : (span + stride - 1) / stride;
    if (exact <= max_elements) return static_cast<int64_t>(exact);
    count = static_cast<double>(exact);
  }
  if (!(count < static_cast<double>(max_elements))) {
    throw ShapeError(
        fmt::format("arange: cannot count from {} to {} in steps of {}", to_real(start), to_real(stop), to_real(step)));
  }
  return static_cast<int64_t>(std::max(count, 0.0));
}

Handle ramp(DType type, int64_t count, Bits first, Bits step) {
  runtime::Context& context = runtime::current_context();
  if (type == DType::f16) {
    const auto widened = [&](Bits bits) { return bits_of_real(DType::f32, real_of_bits(type, bits)); };
    return cast(ramp(DType::f32, count, widened(first), widened(step)), type);
  }
  Handle steps = cast(positions(context, Shape{count}), type);
  steps = map(Opcode::multiply, std::move(steps), scalar_node(context, type, step));
  return map(Opcode::add, std::move(steps), scalar_node(context, type, first));
}

/// Each element's column less its row.
Term diagonals(runtime::Context& context, int64_t rows, int64_t columns) {
  return Term(positions(context, {columns})) - Term(positions(context, {rows, 1}));
}

}  // namespace

const Shape& shape_of(const Handle& array) {
  static const Shape empty{0};
  return array ? array->op.shape : empty;
}

int64_t size_of(const Handle& array) { return element_count(shape_of(array)); }

Handle upload(DType type, const void* values, size_t count, const Shape& shape) {
  check_shape(shape, "array");
  if (static_cast<uint64_t>(element_count(shape)) != count) {
    throw ShapeError(fmt::format("array: {} values do not fill the shape {}", count, to_string(shape)));
  }
  if (is_complex(type)) return from_interleaved(upload(part_of(type), values, 2 * count, {2 * count}), shape);
  runtime::Context& context = runtime::current_context();
  Handle node = record(context, {ops::Input{}, type, shape});
  if (count == 0) return node;
  std::shared_ptr<runtime::Buffer> buffer = context.allocate(node->op.bytes());
  context.upload(*buffer, values, node->op.bytes());
  node->store(std::move(buffer));
  return node;
}

Handle full(DType type, const Shape& shape, Scalar value) {
  check_shape(shape, "full");
  return record({ops::View{}, type, shape}, {number_node(runtime::current_context(), type, value, "full")});
}

Handle arange(DType type, Scalar start, Scalar stop, Scalar step) {
  const int64_t count = arange_count(start, stop, step);
  if (count == 0) return full(type, Shape{0}, 0);
  const Bits first = to_bits(start, type, "arange");
  // NumPy's step is the distance between the first two elements, as the type holds them.
  const double second = to_real(start) + to_real(step);
  if (is_inexact(type)) {
    return ramp(type, count, first,
                bits_of_real(type, real_of_bits(type, bits_of_real(type, second)) - real_of_bits(type, first)));
  }
  const bool whole = !start.is_real && !step.is_real;
  const Wide origin = whole ? to_wide(start) : static_cast<Wide>(to_real(start));
  const Wide stride = whole ? to_wide(step) : count == 1 ? 0 : static_cast<Wide>(second) - origin;
  const Wide last = origin + stride * (count - 1);
  const bool exact = last >= INT64_MIN && last <= UINT64_MAX;
  to_bits(!exact     ? Scalar(static_cast<double>(last))
          : last < 0 ? Scalar(static_cast<int64_t>(last))
                     : Scalar(static_cast<uint64_t>(last)),
          type, "arange");
  return ramp(type, count, first, truncate(type, static_cast<uint64_t>(stride)));
}

Handle linspace(DType type, double start, double stop, int64_t count, bool endpoint) {
  check_shape(Shape{count}, "linspace");
  // NumPy works in double whatever the type, and so do devices that can.
  const DType working = runtime::current_context().target().has_fp64 ? DType::f64 : DType::f32;
  const int64_t intervals = endpoint ? count - 1 : count;
  const double step = intervals > 0 ? (stop - start) / static_cast<double>(intervals) : 0;
  Handle values = ramp(working, count, bits_of_real(working, start), bits_of_real(working, step));
  if (endpoint && count > 1) {
    Handle end = real_node(values, stop);
    values = update(std::move(values), std::move(end), {{count - 1, 1, 1}});
  }
  return cast(is_integer(type) ? map(Opcode::floor, std::move(values)) : std::move(values), type);
}

Handle eye(DType type, int64_t rows, int64_t columns, int64_t diagonal) {
  check_shape({rows, columns}, "eye");
  return (diagonals(runtime::current_context(), rows, columns) == std::clamp(diagonal, -rows, columns)).as(type);
}

Handle triangle(Handle array, int64_t diagonal, bool upper) {
  const Term matrices = std::move(array);
  const size_t rank = matrices.rank();
  if (rank == 0) throw ShapeError(fmt::format("{}: the shape () has no rows", upper ? "triu" : "tril"));
  const int64_t columns = matrices.shape()[rank - 1];
  const int64_t rows = rank == 1 ? columns : matrices.shape()[rank - 2];
  const Term own = diagonals(matrices.context(), rows, columns);
  diagonal = std::clamp(diagonal, -rows, columns);
  return choose(upper ? own >= diagonal : own <= diagonal, matrices, 0);
}

}  // namespace sinter::detail
