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

/// Without fp64, doubles can still be stored, moved, and converted to and from floats.
bool computes_in_doubles(const Step& step, const graph::Inputs& inputs) {
  const auto is_double = [](const Handle& input) { return input->step.type == DType::f64; };
  if (step.type != DType::f64 && !any_of(inputs.all(), is_double)) return false;
  if (step.kind == Kind::map && step.op == Op::cast)
    return !is_float(step.type) || !is_float(inputs.all()[0]->step.type);
  const bool moves = step.kind == Kind::input || step.only_moves_indices() || step.kind == Kind::update ||
                     step.kind == Kind::gather || (step.kind == Kind::map && step.op == Op::where);
  return !moves;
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
  if (!context.target().has_fp64 && computes_in_doubles(step, inputs)) check_has_doubles(context);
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

}  // namespace

void check_has_doubles(const runtime::Context& context) {
  if (context.target().has_fp64) return;
  throw DeviceError(
      fmt::format("{} has no double precision: use astype<float> on an array of doubles, and on integers before they "
                  "are divided or passed to a function, and write 1.0f in place of 1.0 beside integers",
                  context.name()));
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
