#pragma once

// The rows of sinter/detail/operations.def.

#include <array>
#include <span>
#include <string_view>

#include "base/types.hpp"

namespace sinter {

struct OpcodeInfo {
  std::string_view name;
  int arity;
  int cost;
  int ulp;
  std::array<std::string_view, 4> spellings;  // by detail::kind_of
};

inline constexpr OpcodeInfo operation_table[] = {
#define SINTER_OP(name, arity, rule, result, complex, cost, ulp, real, sint, uint, mask) \
  {#name, arity, cost, ulp, {real, sint, uint, mask}},
#include "sinter/detail/operations.def"
};

constexpr const OpcodeInfo& info(Opcode opcode) { return operation_table[static_cast<size_t>(opcode)]; }

}  // namespace sinter
