#include "values.hpp"

#include <fmt/core.h>

#include <memory>

#include "dynamic/failure.hpp"

namespace sinter::detail::c {
namespace {

using dynamic::List, dynamic::Literal, dynamic::Value;

static_assert(SINTER_COMPLEX128 == static_cast<int>(DType::c128) && SINTER_FLOAT16 == static_cast<int>(DType::f16));

slice::Bound bound_from(std::int64_t end) { return end == SINTER_OPEN ? slice::Bound(none) : end; }

void flatten(const Value& value, std::vector<sinter_array>& arrays) {
  if (const auto* array = value.get<Handle>()) return arrays.push_back({*array});
  for (const Value& item : *value.get<List>()) flatten(item, arrays);
}

Value call_body(const sinter_value& body, const List& given) {
  std::vector<sinter_array> arrays;
  flatten(given, arrays);
  std::vector<const sinter_array*> arguments;
  for (const sinter_array& array : arrays) arguments.push_back(&array);
  std::vector<sinter_array*> made(static_cast<std::size_t>(body.integers[0]));
  const sinter_status status = body.body(const_cast<void*>(body.pointer), arguments.data(), made.data());
  const std::vector<std::unique_ptr<sinter_array>> owned(made.begin(), made.end());
  if (status != SINTER_OK) throw BodyFailed{status};
  List results;
  for (const sinter_array* array : made) results.emplace_back(required(array, "a result of the loop's body").handle);
  return results;
}

}  // namespace

void throw_null(const char* what) { throw Error(fmt::format("{} is null", what)); }

DType type_from(std::int64_t code) {
  if (code < SINTER_BOOL || code > SINTER_COMPLEX128)
    throw dynamic::TypeError(fmt::format("{} is no sinter_dtype", code));
  return static_cast<DType>(code);
}

Device device_from(std::uint64_t number) {
  const std::vector<Device> all = devices();
  if (number >= all.size()) throw DeviceError(fmt::format("there is no device {}, among {}", number, all.size()));
  return all[number];
}

Value value_from(const sinter_value& value, int depth) {
  const std::int64_t integer = value.integers[0];
  if ((value.kind == SINTER_KIND_LIST || value.kind == SINTER_KIND_BODY) && (integer < 0 || integer > INT32_MAX))
    throw Error(
        fmt::format("a count of {} items is beyond the limit of 2^31 - 1", static_cast<std::uint64_t>(integer)));
  switch (value.kind) {
    case SINTER_KIND_NONE: return none;
    case SINTER_KIND_BOOL: return integer != 0;
    case SINTER_KIND_INT: return integer;
    case SINTER_KIND_UINT: return Literal{static_cast<std::uint64_t>(integer), DType::i64};
    case SINTER_KIND_REAL: return value.reals[0];
    case SINTER_KIND_COMPLEX: return Literal{std::complex(value.reals[0], value.reals[1]), DType::c128};
    case SINTER_KIND_ARRAY: return required(static_cast<const sinter_array*>(value.pointer), "an array").handle;
    case SINTER_KIND_TEXT: return &required(static_cast<const char*>(value.pointer), "a text");
    case SINTER_KIND_TYPE: return type_from(integer);
    case SINTER_KIND_SLICE:
      return slice(bound_from(integer), bound_from(value.integers[1]), bound_from(value.integers[2]));
    case SINTER_KIND_ELLIPSIS: return ellipsis;
    case SINTER_KIND_DEVICE: return device_from(static_cast<std::uint64_t>(integer));
    case SINTER_KIND_GENERATOR:
      return &required(static_cast<sinter_generator*>(const_cast<void*>(value.pointer)), "a generator").generator;
    case SINTER_KIND_BODY:
      if (value.body == nullptr) throw_null("a loop's body");
      return dynamic::Callback([value](const List& given) { return call_body(value, given); });
    case SINTER_KIND_LIST: {
      dynamic::check_depth(depth);
      const auto* items = static_cast<const sinter_value*>(value.pointer);
      List list;
      for (std::int64_t i = 0; i < integer; ++i) list.push_back(value_from((&required(items, "a list"))[i], depth + 1));
      return list;
    }
    default: throw dynamic::TypeError(fmt::format("{} is no kind of sinter_value", value.kind));
  }
}

}  // namespace sinter::detail::c
