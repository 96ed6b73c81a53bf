#pragma once

// The rules for the types of element-wise results. C++ applies them at compile time, and other languages at run time.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sinter/detail/dtype.hpp"

namespace sinter::detail {

enum class Opcode : std::uint8_t {
#define SINTER_OP(name, ...) name,
#include "sinter/detail/operations.def"
};

enum class Rule : std::uint8_t {
  common,    // unchanged
  number,    // bool becomes int8
  floating,  // integers become the narrowest floating type that holds them
  quotient,  // integers become double
  truth,     // everything becomes bool
};

enum class Result : std::uint8_t { same, real, mask };

/// The columns of spellings in the table.
constexpr std::size_t kind_of(DType type) {
  return is_inexact(type) ? 0 : is_signed(type) ? 1 : is_unsigned(type) ? 2 : 3;
}

struct Signature {
  Rule rule;
  Result result;
  bool complex;
  std::array<bool, 4> kinds;
};

inline constexpr Signature signatures[] = {
#define SINTER_OP(name, arity, rule, result, complex, cost, ulp, real, sint, uint, mask) \
  {Rule::rule, Result::result, complex, {sizeof(real) > 1, sizeof(sint) > 1, sizeof(uint) > 1, sizeof(mask) > 1}},
#include "sinter/detail/operations.def"
};

constexpr const Signature& signature(Opcode opcode) { return signatures[static_cast<std::size_t>(opcode)]; }
constexpr bool accepts(Opcode opcode, DType type) {
  return is_complex(type) ? signature(opcode).complex : signature(opcode).kinds[kind_of(type)];
}

/// The type that `opcode` computes in, given its operands' common type.
constexpr DType working_type(Opcode opcode, DType common) {
  switch (signature(opcode).rule) {
    case Rule::number: return common == DType::boolean ? DType::i8 : common;
    case Rule::floating: return to_floating(common);
    case Rule::quotient: return to_quotient(common);
    case Rule::truth: return DType::boolean;
    default: return common;
  }
}

/// An array's type is strong. A number's is weak: it counts only if it is of a higher kind.
struct OperandType {
  DType type;
  bool is_strong;
};

constexpr DType common_type(std::span<const OperandType> operands) {
  DType strong = DType::boolean;
  DType integers = DType::boolean;
  DType reals = DType::boolean;
  bool has_strong = false;
  for (const OperandType& operand : operands) {
    DType& common = operand.is_strong ? strong : is_inexact(operand.type) ? reals : integers;
    common = promote(common, operand.type);
    has_strong = has_strong || operand.is_strong;
  }
  if (is_inexact(reals)) return promote_weak(strong, reals);
  return has_strong ? promote_weak(strong, integers == DType::boolean ? integers : DType::i64) : integers;
}

constexpr DType working_type(Opcode opcode, std::span<const OperandType> operands) {
  for (const OperandType& operand : operands) {
    if (!operand.is_strong) return working_type(opcode, common_type(operands));
  }
  DType type = operands[0].type;
  for (const OperandType& next : operands.subspan(1)) {
    // NumPy makes each array of integers floating first, so int8 with uint16 needs only a float.
    const bool floats_each = signature(opcode).rule == Rule::floating && !is_inexact(type) && !is_inexact(next.type);
    type = working_type(opcode,
                        floats_each ? promote(to_floating(type), to_floating(next.type)) : promote(type, next.type));
  }
  return working_type(opcode, type);
}

/// NumPy's `same_kind` rule for `a += b` and its like.
constexpr bool keeps_kind(DType result, DType target) {
  if (is_inexact(target)) return is_complex(target) || !is_complex(result);
  if (result == DType::boolean) return true;
  return is_signed(target) ? is_integer(result) : is_unsigned(target) && is_unsigned(result);
}

constexpr DType result_type(Opcode opcode, DType working) {
  const Result result = signature(opcode).result;
  return result == Result::mask ? DType::boolean : result == Result::real ? part_of(working) : working;
}

}  // namespace sinter::detail
