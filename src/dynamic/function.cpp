#include "dynamic/function.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>

#include "api/record.hpp"
#include "base/operations.hpp"
#include "dynamic/failure.hpp"

namespace sinter::detail::dynamic {
namespace {

/// The items of a tuple have no space between them.
Value parse_default(std::string_view text) {
  if (text == "None") return none;
  if (text == "True" || text == "False") return text == "True";
  if (text[0] == '\'') return std::string(text.substr(1, text.size() - 2));
  if (text[0] == '(') {
    List items;
    for (text = text.substr(1, text.size() - 2); !text.empty();) items.push_back(parse_default(take_until(text, ",")));
    return items;
  }
  double number = 0;
  fast_float::from_chars(text.data(), text.data() + text.size(), number);
  return text.find_first_of(".e") == std::string_view::npos ? Value(static_cast<int64_t>(number)) : Value(number);
}

const Handle* first_array(std::span<const Value> values) {
  for (const Value& value : values) {
    const auto* items = value.get<List>();
    if (const Handle* array = items ? first_array(*items) : value.get<Handle>()) return array;
  }
  return nullptr;
}

}  // namespace

Function::Function(std::string_view declaration, std::string_view text, std::initializer_list<Kind> kinds, Kind given,
                   Caller caller, Erased body)
    : name(take_until(declaration, "(")), doc(text), result(given), caller_(caller), body_(body) {
  std::string_view list = take_until(declaration, " -> ");
  list.remove_suffix(1);
  results = declaration;
  bool takes_positions = true;
  while (!list.empty()) {
    std::string_view item = take_until(list, ", ");
    const bool is_keyword_only = !std::exchange(takes_positions, takes_positions && !item.starts_with('*'));
    if (item == "*") continue;
    const bool is_variadic = item.starts_with('*');
    item.remove_prefix(is_variadic ? 1 : 0);
    std::string_view names = take_until(item, "=");
    const std::string_view first = take_until(names, "|");
    const bool is_passed_on = parameters.size() < kinds.size();
    if (!is_passed_on && first != "device") throw std::logic_error(fmt::format("{} has too many parameters", name));
    parameters.push_back({first, names, item, item.empty() ? Value() : parse_default(item),
                          is_passed_on ? kinds.begin()[parameters.size()] : Kind::device, is_keyword_only,
                          is_variadic});
    positional_count_ += takes_positions ? 1 : 0;
  }
  if (parameters.size() < kinds.size()) throw std::logic_error(fmt::format("{} has too few parameters", name));
}

Function::Function(std::string_view own_name, Opcode operation)
    : name(own_name), result(Kind::array), opcode(operation), positional_count_(size_t(info(operation).arity)) {
  doc = fmt::format("The element-wise `{}`. Operands broadcast and promote as NumPy's do.", info(operation).name);
  if (info(operation).ulp > 0) doc += fmt::format(" A float is right to {} ulp.", info(operation).ulp);
  for (size_t i = 0; i < positional_count_; ++i) {
    parameters.emplace_back().name = positional_count_ == 1 ? "x" : std::array{"x1", "x2", "x3"}[i];
    parameters.back().kind = Kind::operand;
  }
  caller_ = [](const Function& function, std::span<Value> values) -> Value {
    const auto operand = [&](size_t i) {
      return i < values.size() ? as<TypedOperand>(function.argument(values, i)) : TypedOperand{Scalar(), {}};
    };
    std::array operands{operand(0), operand(1), operand(2)};
    return apply_typed(*function.opcode, std::span(operands).first(values.size()));
  };
}

std::string Function::signature() const {
  std::string text;
  bool is_starred = false;
  for (const Parameter& each : parameters) {
    const bool needs_star = each.is_keyword_only && !is_starred;
    is_starred = is_starred || each.is_keyword_only || each.is_variadic;
    text += fmt::format("{}{}{}{}{}", text.empty() ? "" : ", ",
                        needs_star         ? "*, "
                        : each.is_variadic ? "*"
                                           : "",
                        each.name, each.spelled_default.empty() ? "" : "=", each.spelled_default);
  }
  return "(" + text + ")";
}

const Parameter* Function::parameter_at(size_t position) const {
  if (position < positional_count_) return &parameters[position];
  const bool has_rest = positional_count_ < parameters.size() && parameters[positional_count_].is_variadic;
  return has_rest ? &parameters[positional_count_] : nullptr;
}

const Parameter* Function::parameter_named(std::string_view keyword) const {
  const auto found = std::find_if(parameters.begin(), parameters.end(), [&](const Parameter& each) {
    return !each.is_variadic && !keyword.empty() && (each.name == keyword || each.other_name == keyword);
  });
  return found != parameters.end() ? &*found : nullptr;
}

Argument Function::argument(std::span<Value> values, size_t place) const {
  return {values[place], name, parameters[place].name};
}

List Function::bound(std::span<Value> positional, std::span<Keyword> keywords) const {
  if (!positional.empty() && parameter_at(positional.size() - 1) == nullptr) {
    throw TypeError(fmt::format("{}: it takes at most {} arguments by position, and was given {}", name,
                                positional_count_, positional.size()));
  }
  List values(parameters.size());
  std::uint32_t given = 0;
  for (Keyword& keyword : keywords) {
    const Parameter* parameter = parameter_named(keyword.name);
    if (parameter == nullptr) throw TypeError(fmt::format("{}: it has no parameter named '{}'", name, keyword.name));
    const auto place = static_cast<size_t>(parameter - parameters.data());
    if (place < std::min(positional.size(), positional_count_) || (given >> place & 1) != 0)
      throw TypeError(fmt::format("{}: {} is given twice", name, parameter->name));
    values[place] = std::move(keyword.value);
    given |= 1U << place;
  }
  for (size_t place = 0; place < parameters.size(); ++place) {
    const Parameter& parameter = parameters[place];
    if (parameter.is_variadic) {
      const std::span<Value> rest = positional.subspan(std::min(place, positional.size()));
      values[place] = List(std::make_move_iterator(rest.begin()), std::make_move_iterator(rest.end()));
    } else if (place < std::min(positional.size(), positional_count_)) {
      values[place] = std::move(positional[place]);
    } else if ((given >> place & 1) == 0) {
      if (parameter.spelled_default.empty()) throw TypeError(fmt::format("{}: {} is missing", name, parameter.name));
      values[place] = parameter.default_value;
    }
  }
  return values;
}

Value Function::run(std::span<Value> values) const {
  std::optional<DeviceScope> scope;
  if (takes_device() && !values.back().is_none()) {
    scope.emplace(as<Device>(argument(values, values.size() - 1)));
  } else if (const Handle* array = first_array(values)) {
    scope.emplace(device_of(*array));
  }
  return caller_(*this, values);
}

Value Function::operator()(std::span<Value> positional, std::span<Keyword> keywords) const {
  if (keywords.empty() && positional.size() == positional_count_ && positional_count_ == parameters.size())
    return run(positional);
  List values = bound(positional, keywords);
  return run(values);
}

Handle apply_typed(Opcode opcode, std::span<TypedOperand> operands) {
  std::array<OperandType, 3> types{};
  std::array<Operand, 3> plain{Scalar(), Scalar(), Scalar()};
  bool has_array = false;
  for (size_t i = 0; i < operands.size(); ++i) {
    types[i] = operands[i].type;
    plain[i] = std::move(operands[i].operand);
    has_array = has_array || plain[i].array;
  }
  const DType working = working_type(opcode, std::span(types).first(operands.size()));
  if (!accepts(opcode, working))
    throw TypeError(fmt::format("{}: it is not defined for elements of {}", info(opcode).name, name_of(working)));
  if (!has_array) plain[0] = full(working, {}, plain[0].scalar);
  return masked::apply(opcode, working, std::span(plain).first(operands.size()));
}

}  // namespace sinter::detail::dynamic
