#include "dynamic/argument.hpp"

#include <fmt/core.h>

#include "api/term.hpp"
#include "dynamic/failure.hpp"
#include "sinter/manipulation.hpp"

namespace sinter::detail::dynamic {
namespace {

bool is_array_like(const Value& value) {
  return value.get<Handle>() || value.get<Upload>() || value.get<List>() || value.get<Literal>();
}

/// An array of no axes counts as the number that it holds, as NumPy's scalars do.
Literal number_in(const Argument& argument, std::string_view wanted, bool (*allows)(DType)) {
  if (const auto* number = argument.value.get<Literal>(); number && allows(number->type)) return *number;
  if (!argument.value.get<Handle>() && !argument.value.get<Upload>()) argument.refuse(wanted);
  const Term array = masked::settled(to_array(argument.value));
  const DType type = array.type();
  if (array.rank() > 0 || !allows(type)) argument.refuse(wanted);
  if (is_complex(type)) return {array.read<std::complex<double>>()[0], type, false};
  if (is_inexact(type))
    return {type == DType::f64 ? array.read<double>()[0] : double{array.read<float>()[0]}, type, false};
  return {is_signed(type) ? Scalar(array.read<int64_t>()[0]) : Scalar(array.read<uint64_t>()[0]), type, false};
}

}  // namespace

void Argument::refuse(std::string_view wanted) const {
  const auto* array = value.get<Handle>();
  throw TypeError(fmt::format("{}: {} must be {}, not {}{}{}", function, name, wanted, value.description(),
                              array && *array ? " of " : "", array && *array ? name_of(type_of(*array)) : ""));
}

Operand TypedOperand::settled() const { return operand.array ? Operand(masked::settled(operand.array)) : operand; }

std::string_view take_until(std::string_view& text, std::string_view mark) {
  const std::string_view before = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(text.size(), before.size() + mark.size()));
  return before;
}

size_t choice_of(const Argument& argument, std::string_view words) {
  const auto given = as<std::string>(argument);
  std::string_view rest = words;
  for (size_t place = 0; !rest.empty(); ++place) {
    if (take_until(rest, " ") == given) return place;
  }
  throw Error(fmt::format("{}: {} is '{}', and must be one of: {}", argument.function, argument.name, given, words));
}

Handle array_of(const Argument& argument, bool (*allows)(DType)) {
  Handle array = as<Handle>(argument);
  if (allows(type_of(array))) return array;
  throw TypeError(
      fmt::format("{}: {} cannot have elements of {}", argument.function, argument.name, name_of(type_of(array))));
}

MaybeMasked Convert<MaybeMasked>::from(const Argument& argument) {
  if (auto* array = argument.value.get<Handle>()) return {std::move(*array)};
  if (!is_array_like(argument.value)) argument.refuse("an array");
  return {to_array(std::move(argument.value))};
}

Handle Convert<Handle>::from(const Argument& argument) {
  Handle array = as<MaybeMasked>(argument).array;
  if (const Handle& settled = masked::settled(array); &settled != &array) return settled;
  return array;
}

std::vector<Handle> Convert<std::vector<Handle>>::from(const Argument& argument) {
  std::vector<Handle> arrays;
  for (Value& item : as<List>(argument)) arrays.push_back(as<Handle>(argument.with(item)));
  return arrays;
}

TypedOperand Convert<TypedOperand>::from(const Argument& argument) {
  if (const auto* number = argument.value.get<Literal>()) return {number->value, {number->type, !number->is_weak}};
  if (!is_array_like(argument.value)) argument.refuse("an array or a number");
  Handle array = as<MaybeMasked>(argument).array;
  const DType type = type_of(array);
  return {std::move(array), {type, true}};
}

Operand Convert<Operand>::from(const Argument& argument) { return as<TypedOperand>(argument).settled(); }

Literal Convert<Literal>::from(const Argument& argument) {
  return number_in(argument, "a number", [](DType /*any*/) { return true; });
}

bool Convert<bool>::from(const Argument& argument) {
  return number_in(argument, "true or false", is_whole).value.bits != 0;
}

KeepDims Convert<KeepDims>::from(const Argument& argument) { return {as<bool>(argument)}; }

int64_t Convert<int64_t>::from(const Argument& argument) {
  const Scalar value = number_in(argument, "an integer", is_whole).value;
  return value.negative ? static_cast<int64_t>(value.bits) : to_int64(value.bits);
}

int Convert<int>::from(const Argument& argument) {
  return static_cast<int>(to_bits(as<int64_t>(argument), DType::i32, argument.function));
}

double Convert<double>::from(const Argument& argument) {
  return to_real(number_in(argument, "a real number", is_real).value);
}

std::vector<int64_t> Convert<std::vector<int64_t>>::from(const Argument& argument) {
  if (argument.value.get<Handle>() || argument.value.get<Upload>()) {
    const Term array = masked::settled(to_array(argument.value));
    if (array.rank() <= 1 && is_integer(array.type())) return array.read<int64_t>();
  }
  auto* items = argument.value.get<List>();
  if (items == nullptr) return {as<int64_t>(argument)};
  std::vector<int64_t> integers;
  for (Value& item : *items) integers.push_back(as<int64_t>(argument.with(item)));
  return integers;
}

Shape Convert<Shape>::from(const Argument& argument) { return as<std::vector<int64_t>>(argument); }

Axes Convert<Axes>::from(const Argument& argument) {
  return argument.value.is_none() ? Axes(none) : Axes(as<Shape>(argument));
}

std::string Convert<std::string>::from(const Argument& argument) {
  if (auto* text = argument.value.get<std::string>()) return std::move(*text);
  argument.refuse("a string");
}

DType Convert<DType>::from(const Argument& argument) {
  if (const auto* type = argument.value.get<DType>()) return *type;
  argument.refuse("an element type");
}

Device Convert<Device>::from(const Argument& argument) {
  if (const auto* device = argument.value.get<Device>()) return *device;
  const auto* wish = argument.value.get<std::string>();
  if (wish == nullptr || (*wish != "cpu" && *wish != "gpu")) argument.refuse("a device, 'cpu' or 'gpu'");
  std::vector<Device> all = devices();
  all.insert(all.begin(), current_device());
  for (const Device& device : all) {
    if (device.is_gpu() == (*wish == "gpu")) return device;
  }
  throw DeviceError(fmt::format("{}: there is no OpenCL device of the kind '{}'", argument.function, *wish));
}

Generator* Convert<Generator*>::from(const Argument& argument) {
  if (const auto* generator = argument.value.get<Generator*>()) return *generator;
  argument.refuse("a generator");
}

Callback Convert<Callback>::from(const Argument& argument) {
  if (auto* body = argument.value.get<Callback>()) return std::move(*body);
  argument.refuse("a function");
}

/// An array is the list of its rows.
List Convert<List>::from(const Argument& argument) {
  if (auto* items = argument.value.get<List>()) return std::move(*items);
  if (!argument.value.get<Handle>() && !argument.value.get<Upload>()) argument.refuse("a list");
  const Handle array = as<Handle>(argument);
  if (!array->op.shape.empty() && array->op.shape[0] > 1 << 16)
    argument.refuse("a list, or an array of at most 65,536 rows");
  const std::vector<Handle> rows = unstack(array, 0);
  return {rows.begin(), rows.end()};
}

}  // namespace sinter::detail::dynamic
