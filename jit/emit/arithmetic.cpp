#include "emit/arithmetic.hpp"

#include <fmt/core.h>

#include <cmath>
#include <optional>

#include "base/operations.hpp"

namespace sinter::jit {
namespace {

std::string converted(Writer& writer, Type to, const std::string& text, const char* mode = "") {
  return fmt::format("convert_{}{}({})", writer.name(to), mode, text);
}

/// A vector's masks are as wide as its elements, and ours are `int`.
std::string to_mask(Writer& writer, Type compared, const std::string& text) {
  const bool fits = compared.lanes == 1 || compared.element == DType::boolean || size_of(compared.element) == 4;
  return fits ? text : converted(writer, compared.with(DType::i32), text);
}

Value select(Writer& writer, Type type, const Value& condition, const Value& chosen, const Value& otherwise) {
  std::string mask = condition.text;
  if (condition.type.lanes > 1 && type.element != DType::boolean && size_of(type.element) != 4) {
    mask = converted(writer, type.with(detail::signed_of_size(size_of(type.element))), mask);
  }
  return writer.define(type, fmt::format("{} ? {} : {}", mask, chosen.text, otherwise.text));
}

/// What a GPU does in one or two instructions, at a few ulp.
std::optional<std::string_view> native_spelling(Opcode opcode) {
  switch (opcode) {
    case Opcode::divide: return "native_divide($0, $1)";
    case Opcode::reciprocal: return "native_recip($0)";
    case Opcode::sqrt: return "native_sqrt($0)";
    case Opcode::exp: return "native_exp($0)";
    case Opcode::rsqrt: return "native_rsqrt($0)";
    case Opcode::exp2: return "native_exp2($0)";
    case Opcode::exp10: return "native_exp10($0)";
    case Opcode::powr: return "native_powr($0, $1)";
    case Opcode::tan: return "native_tan($0)";
    case Opcode::log: return "native_log($0)";
    case Opcode::log2: return "native_log2($0)";
    case Opcode::log10: return "native_log10($0)";
    case Opcode::sin: return "native_sin($0)";
    case Opcode::cos: return "native_cos($0)";
    default: return std::nullopt;
  }
}

std::string fill(std::string_view pattern, const std::vector<Value>& operands) {
  std::string text;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '$') {
      text += operands[static_cast<size_t>(pattern[++i] - '0')].text;
    } else {
      text += pattern[i];
    }
  }
  return text;
}

}  // namespace

Value literal(Writer& writer, DType type, Bits bits) {
  if (type == DType::boolean) return {bits != 0 ? "1" : "0", {type}};
  if (is_float(type)) {
    const double value = real_of_bits(type, bits);
    const char* suffix = type == DType::f32 ? "f" : "";
    if (std::isfinite(value) && !std::signbit(value)) return {fmt::format("{:a}{}", value, suffix), {type}};
  }
  const std::string word = fmt::format("({}){:#x}UL", type_name({detail::unsigned_of_size(size_of(type))}), bits);
  return writer.define({type}, fmt::format("as_{}({})", writer.name({type}), word));
}

Value splat(Writer& writer, const Value& value, int lanes) {
  if (value.type.lanes == lanes) return value;
  const Type type{value.type.element, lanes};
  return writer.define(
      type, fmt::format("({})({}{})", writer.name(type), type.element == DType::boolean ? "-" : "", value.text));
}

std::string lane_of(const Value& value, int64_t lane) {
  return value.type.lanes == 1 ? value.text : fmt::format("{}.s{:x}", value.text, lane);
}

Value make_vector(Writer& writer, DType element, const std::vector<std::string>& lanes) {
  std::string list;
  for (const std::string& lane : lanes) list += (list.empty() ? "" : ", ") + lane;
  const Type type{element, static_cast<int>(lanes.size())};
  return writer.snapshot(type, fmt::format("({})({})", writer.name(type), list));
}

Value convert(Writer& writer, const Value& value, DType to) {
  const DType from = value.type.element;
  const Type type = value.type.with(to);
  if (from == to) return value;
  if (from == DType::f16 || to == DType::f16) {
    if (from == DType::u16 || to == DType::u16) return {value.text, type};  // its bits
    const std::string helper =
        to == DType::f16 ? writer.helpers().call("to_half", value.type) : writer.helpers().call("from_half", type);
    return writer.define(type, fmt::format("{}({})", helper, value.text));
  }
  if (to == DType::boolean) return apply(writer, Opcode::not_equal, type, {value, literal(writer, from, 0)});
  if (from == DType::boolean) {
    const Value one = writer.define(type.with(DType::i32), type.lanes == 1 ? value.text : "-" + value.text);
    return convert(writer, one, to);
  }
  if (to == DType::f64 && !writer.target().has_fp64) {
    return writer.define(type, fmt::format("{}({})", writer.helpers().call("double_bits", value.type), value.text));
  }
  if (from == DType::f64 && !writer.target().has_fp64)
    return writer.define(type, fmt::format("{}({})", writer.helpers().call("from_double_bits", type), value.text));
  if (from == DType::f32 && is_integer(to) && size_of(to) <= 4 && writer.target().has_ptx) {
    return writer.define(type, converted(writer, type, value.text, "_sat"));
  }
  if (from == DType::f32 && is_integer(to) && size_of(to) < 4) {
    // Through int, which every device converts to in one instruction.
    const double high = static_cast<double>(highest_value(to));
    const Value low =
        splat(writer, writer.define({from}, is_signed(to) ? fmt::format("{:.1f}f", -high - 1) : "0.0f"), type.lanes);
    const Value top = splat(writer, literal(writer, from, bits_of_real(from, high)), type.lanes);
    const Value within = writer.define(
        value.type,
        fmt::format("{}({}, {}, {})", writer.helpers().call("saturate", value.type), value.text, low.text, top.text));
    return writer.define(type, converted(writer, type, converted(writer, type.with(DType::i32), within.text)));
  }
  if (is_float(from) && is_integer(to)) {
    // Drivers disagree on NaN, whatever the specification says.
    const Value number = writer.define(value.type, fmt::format("{0} == {0} ? {0} : 0", value.text));
    return writer.define(type, converted(writer, type, number.text, "_sat"));
  }
  return writer.define(type, converted(writer, type, value.text));
}

Value apply(Writer& writer, Opcode opcode, Type result, std::vector<Value> operands, bool fast_math) {
  if (opcode == Opcode::cast) return convert(writer, operands[0], result.element);
  for (size_t i = opcode == Opcode::where ? 1 : 0; i < operands.size(); ++i)
    operands[i] = splat(writer, operands[i], result.lanes);
  if (opcode == Opcode::where) return select(writer, result, operands[0], operands[1], operands[2]);

  const Type type = operands[0].type;
  std::string_view pattern = info(opcode).spellings[detail::kind_of(type.element)];
  if (fast_math && type.element == DType::f32 && !writer.target().is_cpu)
    pattern = native_spelling(opcode).value_or(pattern);
  if (pattern == "$0") return operands[0];
  std::string text;
  if (pattern[0] == '@' || pattern[0] == '~') {
    const int cost = info(opcode).cost >= 20 ? info(opcode).cost : 0;
    text = writer.helpers().call(pattern.substr(1), type, cost) + fill(operands.size() == 1   ? "($0)"
                                                                       : operands.size() == 2 ? "($0, $1)"
                                                                                              : "($0, $1, $2)",
                                                                       operands);
  } else {
    text = fill(pattern, operands);
  }
  return writer.define(result, result.element == DType::boolean ? to_mask(writer, type, text) : text);
}

Value call(Writer& writer, const UserFunction& function, Type result, const std::vector<Value>& operands) {
  const std::string name = writer.helpers().call(function);
  std::vector<std::string> lanes(static_cast<size_t>(result.lanes));
  for (size_t lane = 0; lane < lanes.size(); ++lane) {
    std::string arguments;
    for (const Value& operand : operands)
      arguments += (arguments.empty() ? "" : ", ") + lane_of(operand, static_cast<int64_t>(lane));
    const char* as_mask = result.element != DType::boolean ? "" : result.lanes > 1 ? "-(int)" : "(int)";
    lanes[lane] = fmt::format("{}{}({})", as_mask, name, arguments);
  }
  return make_vector(writer, result.element, lanes);
}

Value from_stored(Writer& writer, Type type, const Value& stored) {
  return type.element == DType::boolean ? convert(writer, stored, DType::boolean) : stored;
}

std::string to_stored(Writer& writer, const Value& value) {
  return value.type.element == DType::boolean ? convert(writer, value, DType::u8).text : value.text;
}

}  // namespace sinter::jit
