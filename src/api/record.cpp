#include "api/record.hpp"

#include <fmt/core.h>

#include <cmath>

#include "api/complex.hpp"
#include "api/term.hpp"
#include "base/containers.hpp"
#include "base/operations.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

/// Without fp64, a float can still be widened for the host to read.
void check_device_can(const runtime::Context& context, const Step& step, const graph::Inputs& inputs) {
  if (context.target().has_fp64) return;
  const bool widens = step.kind == Kind::map && step.op == Op::cast && inputs.all()[0]->step.type == DType::f32;
  const bool reads_double = any_of(inputs.all(), [](const Handle& input) { return input->step.type == DType::f64; });
  if (reads_double || (step.type == DType::f64 && !widens)) {
    throw DeviceError(
        fmt::format("{} has no double precision: use float, with astype<float> on integers before they are "
                    "divided or passed to a function, and 1.0f in place of 1.0 beside them",
                    context.name()));
  }
}

Handle record_on(runtime::Context& context, Step&& step, graph::Inputs&& inputs) {
  if (is_complex(step.type)) {
    std::array<Handle, 2> parts;
    for (size_t which = 0; which < parts.size(); ++which) {
      Step own = step;
      own.type = part_of(step.type);
      if (which == 1) own.value = 0;
      graph::Inputs own_inputs = inputs;
      for (Handle& input : own_inputs.all()) {
        if (is_complex(input->step.type)) input = Handle(part_of(input, which));
      }
      parts[which] = record_on(context, std::move(own), std::move(own_inputs));
    }
    return make_pair(std::move(parts[0]), std::move(parts[1]));
  }
  check_device_can(context, step, inputs);
  if (contains(step.shape, 0)) return lazy::record(context, {.type = step.type, .shape = step.shape});
  return lazy::record(context, std::move(step), std::move(inputs));
}

/// Halves are spaced by their own precision, so this one cannot go through float.
Handle next_half(const Handle& from, const Handle& to) {
  const auto recast = [](const Term& term, DType type) -> Term {
    return record({.kind = Kind::map, .type = type, .op = Op::cast, .shape = term.shape()}, {term});
  };
  const Term start(from);
  const Term goal(to);
  const Term bits = recast(start, DType::u16);
  const Term stepped = choose((goal > start) == (start > 0), bits + 1, bits - 1);
  const Term moved = choose(start == 0, copysign(0x1p-24, goal), recast(stepped, DType::f16));
  return choose(is_nan(start) || is_nan(goal), NAN, choose(start == goal, goal, moved));
}

std::string spelled(const Scalar& scalar) {
  if (scalar.is_real) return fmt::format("{}", scalar.real);
  return scalar.negative ? std::to_string(static_cast<int64_t>(scalar.bits)) : std::to_string(scalar.bits);
}

}  // namespace

void check_shape(const Shape& shape, std::string_view caller) {
  int64_t count = 1;
  for (const int64_t extent : shape) {
    if (extent < 0) throw ShapeError(fmt::format("{}: the shape {} has a negative extent", caller, to_string(shape)));
    if (__builtin_mul_overflow(count, std::max<int64_t>(extent, 1), &count) || count > max_elements) {
      throw ShapeError(fmt::format("{}: the shape {} has more than 2^56 elements", caller, to_string(shape)));
    }
  }
}

std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    int64_t& extent = result[result.size() - shorter.size() + axis];
    if (extent == 1) extent = shorter[axis];
    if (shorter[axis] != 1 && shorter[axis] != extent) return std::nullopt;
  }
  return result;
}

Shape common_shape(const Shape& a, const Shape& b, std::string_view caller) {
  const std::optional<Shape> shape = broadcast_shapes(a, b);
  if (!shape)
    throw ShapeError(fmt::format("{}: the shapes {} and {} do not broadcast", caller, to_string(a), to_string(b)));
  check_shape(*shape, caller);
  return *shape;
}

size_t resolve_axis(int64_t axis, size_t rank, std::string_view caller, const Shape& shape) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) {
    throw ShapeError(fmt::format("{}: axis {} is out of range for the shape {}", caller, axis, to_string(shape)));
  }
  return static_cast<size_t>(axis < 0 ? axis + count : axis);
}

std::vector<size_t> resolve_axes(const Axes& axes, size_t rank, std::string_view caller, const Shape& shape) {
  std::vector<size_t> resolved;
  for (size_t axis = 0; axes.all() && axis < rank; ++axis) resolved.push_back(axis);
  for (const int64_t axis : axes.list()) {
    const size_t position = resolve_axis(axis, rank, caller, shape);
    if (contains(resolved, position)) {
      throw ShapeError(fmt::format("{}: the axes {} name axis {} twice", caller, to_string(axes.list()), position));
    }
    resolved.push_back(position);
  }
  return resolved;
}

std::optional<size_t> resolve_one_axis(const Axes& axis, std::string_view caller, const Shape& shape) {
  if (axis.all()) return std::nullopt;
  if (axis.list().size() != 1)
    throw ShapeError(fmt::format("{}: it takes one axis, not {}", caller, to_string(axis.list())));
  return resolve_axis(axis.list()[0], shape.size(), caller, shape);
}

int side_of_range(const Scalar& integer, DType type) {
  if (!integer.negative) return integer.bits > highest_value(type) ? 1 : 0;
  return is_signed(type) && ~integer.bits <= highest_value(type) ? 0 : -1;
}

double to_real(const Scalar& scalar) {
  if (scalar.is_real) return scalar.real;
  return scalar.negative ? static_cast<double>(static_cast<int64_t>(scalar.bits)) : static_cast<double>(scalar.bits);
}

Bits to_bits(const Scalar& scalar, DType type, std::string_view caller) {
  if (scalar.imaginary != 0 && !is_complex(type))
    throw Error(fmt::format("{}: a complex number does not fit {}", caller, name_of(type)));
  if (is_inexact(type)) return bits_of_real(type, to_real(scalar));
  if (type == DType::boolean) return to_real(scalar) != 0 ? 1 : 0;
  const double whole = std::trunc(scalar.real);
  if (whole >= -0x1p63 && whole < 0x1p64) {
    const Scalar integer = !scalar.is_real ? scalar
                           : whole < 0     ? Scalar(static_cast<int64_t>(whole))
                                           : Scalar(static_cast<uint64_t>(whole));
    if (side_of_range(integer, type) == 0) return truncate(type, integer.bits);
  }
  throw Error(fmt::format("{}: {} does not fit {}", caller, spelled(scalar), name_of(type)));
}

void check_same_device(const runtime::Context& one, const runtime::Context& other) {
  if (&one == &other) return;
  throw DeviceError(
      fmt::format("an operation mixes arrays on {} and on {}: move one with to_device", one.label(), other.label()));
}

Handle record(Step&& step, graph::Inputs&& inputs) {
  runtime::Context& context = inputs.all()[0]->context;
  for (const Handle& input : inputs.all()) check_same_device(context, input->context);
  return record_on(context, std::move(step), std::move(inputs));
}

Handle record(runtime::Context& context, Step&& step) { return record_on(context, std::move(step), {}); }

Handle scalar_node(runtime::Context& context, DType type, Bits bits) {
  return record(context, {.kind = Kind::scalar, .type = type, .value = bits});
}

Handle constant_node(runtime::Context& context, DType type, Bits bits) {
  return record(context, {.kind = Kind::constant, .type = type, .value = bits});
}

Handle number_node(runtime::Context& context, DType type, const Scalar& value, std::string_view caller) {
  Handle real = scalar_node(context, part_of(type), to_bits(value, type, caller));
  if (!is_complex(type)) return real;
  Handle imag = real_node(real, value.imaginary);
  return make_pair(std::move(real), std::move(imag));
}

runtime::Context& context_of(std::span<const Operand> operands) {
  return std::find_if(operands.begin(), operands.end(), [](const Operand& each) { return each.array; })->array->context;
}

Handle as_type(Operand& operand, DType type, runtime::Context& context, std::string_view caller) {
  return operand.array ? cast(std::move(operand.array), type) : number_node(context, type, operand.scalar, caller);
}

Handle real_node(const Handle& like, double value) {
  return scalar_node(like->context, like->step.type, bits_of_real(like->step.type, value));
}

Handle filled(runtime::Context& context, DType type, const Shape& shape, Bits bits) {
  return record({.kind = Kind::view, .type = type, .shape = shape}, {scalar_node(context, type, bits)});
}

Handle positions(runtime::Context& context, const Shape& shape) {
  std::vector<AxisRule> rules(shape.size());
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) rules[axis].step = stride;
  // Vectors of 64-bit integers are slow to convert.
  const DType type = stride <= INT32_MAX ? DType::i32 : DType::i64;
  return record(context, {.kind = Kind::iota, .type = type, .shape = shape, .rules = std::move(rules)});
}

Handle map(Op op, Handle a, Handle b, Handle c) {
  Step step{.kind = Kind::map,
            .type = result_type(op, (c ? c : a)->step.type),
            .op = op,
            .fast_math = lazy::modes().fast_math,
            .shape = a->step.shape};
  for (const Handle* other : {&b, &c}) {
    if (!*other || (*other)->step.shape.empty() || (*other)->step.shape == step.shape) continue;
    step.shape = common_shape(step.shape, (*other)->step.shape, info(op).name);
  }
  if (op != Op::where && is_complex(a->step.type)) return complex_map(op, a, b);
  if (op != Op::where && a->step.type == DType::f16) {
    if (op == Op::nextafter) return next_half(a, b);
    return cast(map(op, cast(a, DType::f32), b ? cast(b, DType::f32) : nullptr, c ? cast(c, DType::f32) : nullptr),
                step.type);
  }
  return record(std::move(step), {std::move(a), std::move(b), std::move(c)});
}

Handle view(Handle source, const Shape& shape, std::vector<AxisRule> rules) {
  bool changes = shape != source->step.shape;
  for (size_t axis = 0; axis < rules.size(); ++axis) {
    changes = changes || rules[axis].axis != static_cast<int>(axis) || rules[axis].start != 0 ||
              rules[axis].step != 1 || rules[axis].window_axis >= 0;
  }
  if (!changes) return source;
  Step step{.kind = Kind::view, .type = source->step.type, .shape = shape, .rules = std::move(rules)};
  return record(std::move(step), {std::move(source)});
}

Handle update(Handle base, Handle value, std::vector<AxisRule> box) {
  if (any_of(box, [](const AxisRule& rule) { return rule.count == 0; })) return base;
  check_same_device(base->context, value->context);
  int64_t size = 1;
  for (const AxisRule& rule : box) size *= rule.count;
  if (size == base->step.size()) {
    if (value->step.is_number()) return filled(value->context, value->step.type, base->step.shape, value->step.value);
    return broadcast_to(std::move(value), base->step.shape);
  }
  Step step{.kind = Kind::update, .type = base->step.type, .shape = base->step.shape, .rules = std::move(box)};
  return record(std::move(step), {std::move(base), std::move(value)});
}

}  // namespace sinter::detail
