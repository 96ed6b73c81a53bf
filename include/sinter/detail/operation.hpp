#pragma once

// The part of the table of operations that decides types at compile time.

#include <array>
#include <cstddef>
#include <cstdint>

#include "sinter/detail/dtype.hpp"

namespace sinter::detail {

enum class Opcode : std::uint8_t {
#define SINTER_OP(name, ...) name,
#include "sinter/detail/operations.def"
#undef SINTER_OP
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
#undef SINTER_OP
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

/// For two arrays. NumPy makes each floating first, so int8 with uint16 needs only a float.
constexpr DType working_type(Opcode opcode, DType a, DType b) {
  return signature(opcode).rule == Rule::floating && !is_inexact(a) && !is_inexact(b)
             ? promote(to_floating(a), to_floating(b))
             : working_type(opcode, promote(a, b));
}

constexpr DType working_type(Opcode opcode, DType a, DType b, DType c) {
  return working_type(opcode, working_type(opcode, a, b), c);
}

constexpr DType result_type(Opcode opcode, DType working) {
  const Result result = signature(opcode).result;
  return result == Result::mask ? DType::boolean : result == Result::real ? part_of(working) : working;
}

}  // namespace sinter::detail
