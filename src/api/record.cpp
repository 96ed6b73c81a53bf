#include "api/record.hpp"

#include <fmt/core.h>

#include <cmath>

#include "api/complex.hpp"
#include "api/term.hpp"
#include "base/containers.hpp"
#include "base/op_key.hpp"
#include "base/operations.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

/// Without fp64, doubles can still be stored, moved, and converted to and from floats.
bool computes_in_doubles(const Op& op, const graph::Inputs& inputs) {
  const auto is_double = [](const Handle& input) { return input->op.type == DType::f64; };
  if (op.type != DType::f64 && !any_of(inputs.all(), is_double)) return false;
  if (op.maps(Opcode::cast)) return !is_float(op.type) || !is_float(inputs.all()[0]->op.type);
  const bool moves = op.is<ops::Input, ops::Update, ops::Gather>() || op.only_moves_indices() || op.maps(Opcode::where);
  return !moves;
}

/// Whether the device computes in the type as it is.
bool is_plain(DType type, const runtime::Context& context) {
  return type == DType::f64 ? context.target().has_fp64 : type != DType::f16 && !is_complex(type);
}

Handle record_on(runtime::Context& context, Op&& op, graph::Inputs&& inputs) {
  if (is_complex(op.type)) {
    std::array<Handle, 2> parts;
    for (size_t which = 0; which < parts.size(); ++which) {
      Op own = op;
      own.type = part_of(op.type);
      if (which == 1 && op.is_number())
        own = {op.is<ops::Scalar>() ? ops::Kind(ops::Scalar{0}) : ops::Constant{0}, own.type};
      graph::Inputs own_inputs = inputs.copy();
      for (Handle& input : own_inputs.all()) {
        if (is_complex(input->op.type)) input = Handle(part_of(input, which));
      }
      parts[which] = record_on(context, std::move(own), std::move(own_inputs));
    }
    return make_pair(std::move(parts[0]), std::move(parts[1]));
  }
  if (!context.target().has_fp64 && computes_in_doubles(op, inputs)) check_has_doubles(context);
  if (contains(op.shape, 0)) return lazy::record(context, {ops::Input{}, op.type, op.shape});
  return lazy::record(context, std::move(op), std::move(inputs));
}

/// Halves are spaced by their own precision, so this one cannot go through float.
Handle next_half(const Handle& from, const Handle& to) {
  const auto recast = [](const Term& term, DType type) -> Term {
    return record({ops::Map{Opcode::cast}, type, term.shape()}, {term});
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

Handle record(Op&& op, graph::Inputs&& inputs) {
  runtime::Context& context = inputs.all()[0]->context;
  for (const Handle& input : inputs.all()) check_same_device(context, input->context);
  return record_on(context, std::move(op), std::move(inputs));
}

Handle record(runtime::Context& context, Op&& op) { return record_on(context, std::move(op), {}); }

Handle scalar_node(runtime::Context& context, DType type, Bits bits) {
  if (is_plain(type, context)) {
    const auto make = [&] { return Op(ops::Scalar{}, type); };
    return lazy::record(context, graph::SharedOp::find({packed(1, type)}, make), bits, {});
  }
  return record(context, {ops::Scalar{bits}, type});
}

Handle constant_node(runtime::Context& context, DType type, Bits bits) {
  return record(context, {ops::Constant{bits}, type});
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
  return scalar_node(like->context, like->op.type, bits_of_real(like->op.type, value));
}

Handle filled(runtime::Context& context, DType type, const Shape& shape, Bits bits) {
  return record({ops::View{}, type, shape}, {scalar_node(context, type, bits)});
}

Handle positions(runtime::Context& context, const Shape& shape) {
  std::vector<int64_t> strides(shape.size());
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) strides[axis] = stride;
  // Vectors of 64-bit integers are slow to convert.
  const DType type = stride <= INT32_MAX ? DType::i32 : DType::i64;
  return record(context, {ops::Iota{0, std::move(strides)}, type, shape});
}

Handle map(Opcode opcode, Handle a, Handle b, Handle c) {
  const bool fast_math = lazy::modes().fast_math;
  const auto make = [&] {
    Op op{ops::Map{opcode, fast_math}, result_type(opcode, (c ? c : a)->op.type), a->op.shape};
    for (const Handle* other : {&b, &c}) {
      if (!*other || (*other)->op.shape.empty() || (*other)->op.shape == op.shape) continue;
      op.shape = common_shape(op.shape, (*other)->op.shape, info(opcode).name);
    }
    return op;
  };
  // A stored number stands for a type and a shape.
  graph::SharedOp::Recipe recipe{packed(2, opcode, fast_math)};
  runtime::Context& context = a->context;
  bool all_are_plain = true;
  size_t place = 0;
  for (const graph::Node* input : {a.get(), b.get(), c.get()}) {
    if (input == nullptr) break;
    recipe[++place] = input->op.stored_number();
    all_are_plain &= is_plain(input->op.type, context) && &input->context == &context && input->op.size() > 0;
  }
  if (all_are_plain) {
    const graph::SharedOp& op = graph::SharedOp::find(recipe, make);
    return lazy::record(context, op, 0, {std::move(a), std::move(b), std::move(c)});
  }

  Op op = make();
  if (opcode != Opcode::where && is_complex(a->op.type)) return complex_map(opcode, a, b);
  if (opcode != Opcode::where && a->op.type == DType::f16) {
    if (opcode == Opcode::nextafter) return next_half(a, b);
    return cast(map(opcode, cast(a, DType::f32), b ? cast(b, DType::f32) : nullptr, c ? cast(c, DType::f32) : nullptr),
                op.type);
  }
  return record(std::move(op), {std::move(a), std::move(b), std::move(c)});
}

Handle view(Handle source, const Shape& shape, std::vector<AxisRule> rules) {
  bool changes = shape != source->op.shape;
  for (size_t axis = 0; axis < rules.size(); ++axis) {
    changes = changes || rules[axis].axis != static_cast<int>(axis) || rules[axis].start != 0 ||
              rules[axis].step != 1 || rules[axis].window_axis >= 0 || rules[axis].moved_by != 0;
  }
  if (!changes) return source;
  Op op{ops::View{std::move(rules)}, source->op.type, shape};
  return record(std::move(op), {std::move(source)});
}

Handle update(Handle base, Handle value, std::vector<AxisRule> box) {
  if (any_of(box, [](const AxisRule& rule) { return rule.count == 0; })) return base;
  check_same_device(base->context, value->context);
  int64_t size = 1;
  for (const AxisRule& rule : box) size *= rule.count;
  if (size == base->op.size()) {
    if (value->op.is_number()) return filled(value->context, value->op.type, base->op.shape, value->value());
    return broadcast_to(std::move(value), base->op.shape);
  }
  Op op{ops::Update{std::move(box)}, base->op.type, base->op.shape};
  return record(std::move(op), {std::move(base), std::move(value)});
}

}  // namespace sinter::detail
