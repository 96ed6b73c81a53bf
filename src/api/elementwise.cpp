#include "api/complex.hpp"
#include "api/powers.hpp"
#include "base/operations.hpp"

namespace sinter::detail {
namespace {

bool is_comparison(Opcode opcode) { return opcode >= Opcode::equal && opcode <= Opcode::greater_equal; }

/// The answer of a comparison whose left operand is known to be the smaller, or the larger.
bool compares(Opcode opcode, bool left_is_smaller) {
  if (opcode == Opcode::equal || opcode == Opcode::not_equal) return opcode == Opcode::not_equal;
  return (opcode == Opcode::less || opcode == Opcode::less_equal) == left_is_smaller;
}

/// No type holds both int64 and uint64, so a negative operand is compared apart.
Handle compare_across_signs(Opcode opcode, Handle left, Handle right) {
  runtime::Context& context = left->context;
  const bool left_is_signed = is_signed(left->op.type);
  const Handle& with_sign = left_is_signed ? left : right;
  Handle negative = map(Opcode::less, with_sign, constant_node(context, with_sign->op.type, 0));
  left = cast(std::move(left), DType::u64);
  right = cast(std::move(right), DType::u64);
  Handle answer = map(opcode, std::move(left), std::move(right));
  return map(Opcode::where, std::move(negative),
             constant_node(context, DType::boolean, compares(opcode, left_is_signed) ? 1 : 0), std::move(answer));
}

/// Comparisons that promotion would get wrong, or nothing.
Handle compare_exactly(Opcode opcode, DType working, std::span<Operand> operands) {
  if (operands[0].array && operands[1].array) {
    const bool both_whole = is_integer(operands[0].array->op.type) && is_integer(operands[1].array->op.type);
    return both_whole && is_float(working)
               ? compare_across_signs(opcode, std::move(operands[0].array), std::move(operands[1].array))
               : nullptr;
  }
  const size_t scalar = operands[0].array ? 1 : 0;
  const int side = is_integer(working) ? side_of_range(operands[scalar].scalar, working) : 0;
  if (side == 0) return nullptr;
  const Handle& array = operands[1 - scalar].array;
  return filled(array->context, DType::boolean, array->op.shape, compares(opcode, (side > 0) == (scalar == 1)) ? 1 : 0);
}

Handle convert(Handle array, DType type, bool is_asked_for) {
  const DType own = array->op.type;
  if (own == type) return array;
  const auto to = [&](Handle part, DType other) { return convert(std::move(part), other, is_asked_for); };
  if (is_complex(type)) {
    Handle imag =
        is_complex(own) ? to(part_of(array, 1), part_of(type)) : constant_node(array->context, part_of(type), 0);
    return make_pair(to(is_complex(own) ? part_of(array, 0) : array, part_of(type)), std::move(imag));
  }
  if (is_complex(own)) {
    Handle real = to(part_of(array, 0), type);
    return type == DType::boolean ? map(Opcode::logical_or, std::move(real), to(part_of(array, 1), type)) : real;
  }
  // A half is made only from a float or a double, and only a float from it.
  if ((own == DType::f16 && type != DType::f32) || (type == DType::f16 && !is_float(own)))
    array = cast(std::move(array), DType::f32);
  if (own == DType::f64 && !is_asked_for) check_has_doubles(array->context);
  Op op{ops::Map{Opcode::cast}, type, array->op.shape};
  return record(std::move(op), {std::move(array)});
}

}  // namespace

Handle cast(Handle array, DType type) { return convert(std::move(array), type, false); }
Handle astype(Handle array, DType type) { return convert(std::move(array), type, true); }

Handle apply(Opcode opcode, DType working, std::span<Operand> operands) {
  runtime::Context& context = context_of(operands);
  if (is_comparison(opcode)) {
    if (Handle answer = compare_exactly(opcode, working, operands)) return answer;
  }
  // An integer's class does not depend on its width, and a double may be beyond the device.
  if (opcode >= Opcode::isnan && opcode <= Opcode::signbit && !is_inexact(operands[0].array->op.type))
    working = DType::f32;

  const bool exponent_varies = opcode == Opcode::pow && operands[1].array;
  Handle first = as_type(operands[0], working, context, info(opcode).name);
  if (opcode == Opcode::pow && !exponent_varies && operands[1].scalar.imaginary == 0 && working != DType::f16) {
    if (Handle power = small_power(first, to_real(operands[1].scalar))) return power;
  }
  Handle second = operands.size() > 1 ? as_type(operands[1], working, context, info(opcode).name) : nullptr;
  Handle third = operands.size() > 2 ? as_type(operands[2], working, context, info(opcode).name) : nullptr;
  if (exponent_varies && is_complex(working)) return with_whole_powers(first, second, map(opcode, first, second));
  return map(opcode, std::move(first), std::move(second), std::move(third));
}

Handle where(DType type, Operand condition, Operand chosen, Operand otherwise) {
  runtime::Context& context = condition.array->context;
  Handle mask = cast(std::move(condition.array), DType::boolean);
  Handle first = as_type(chosen, type, context, "where");
  return map(Opcode::where, std::move(mask), std::move(first), as_type(otherwise, type, context, "where"));
}

Handle clip(DType type, Handle array, Operand* low, Operand* high) {
  runtime::Context& context = array->context;
  array = cast(std::move(array), type);
  for (const auto& [bound, opcode, harmless_side] :
       {std::tuple(low, Opcode::maximum, -1), {high, Opcode::minimum, 1}}) {
    if (bound == nullptr) continue;
    if (!bound->array && is_integer(type) && side_of_range(bound->scalar, type) == harmless_side) continue;
    if (bound->array) common_shape(array->op.shape, bound->array->op.shape, "clip");
    array = map(opcode, std::move(array), as_type(*bound, type, context, "clip"));
  }
  return array;
}

}  // namespace sinter::detail
