#include "dynamic/value.hpp"

#include <fmt/core.h>

#include <cstring>
#include <optional>

#include "api/host.hpp"
#include "api/record.hpp"
#include "dynamic/failure.hpp"
#include "sinter/manipulation.hpp"

namespace sinter::detail::dynamic {
namespace {

/// The type that NumPy gives the number by itself.
DType own_type(const Literal& number) {
  const bool is_huge = number.type == DType::i64 && side_of_range(number.value, DType::i64) > 0;
  return is_huge ? DType::u64 : number.type;
}

void check_takes(DType type, const Shape& shape, size_t bytes) {
  const auto needed = static_cast<size_t>(element_count(shape) * size_of(type));
  if (needed != bytes)
    throw ShapeError(
        fmt::format("{} of shape {} takes {} bytes, not {}", name_of(type), to_string(shape), needed, bytes));
}

/// The numbers of nested lists, in row-major order.
class Leaves {
 public:
  /// False if there is anything but numbers.
  bool collect(const Value& value, size_t depth = 0) {
    const auto* number = value.get<Literal>();
    const auto* items = value.get<List>();
    if (number == nullptr && items == nullptr) return false;
    if (items != nullptr && depth == shape_.size() && numbers_.empty()) shape_.push_back(std::ssize(*items));
    if (number != nullptr ? depth != shape_.size() : depth == shape_.size() || shape_[depth] != std::ssize(*items)) {
      throw ShapeError(fmt::format("asarray: the lists differ in length or depth, where the first give the shape {}",
                                   to_string(shape_)));
    }
    if (number != nullptr) numbers_.push_back(number);
    return number != nullptr ||
           std::all_of(items->begin(), items->end(), [&](const Value& item) { return collect(item, depth + 1); });
  }

  DType common_type() const {
    DType type = numbers_.empty() ? DType::f64 : DType::boolean;
    for (const Literal* number : numbers_) type = promote(type, own_type(*number));
    return type;
  }

  Handle uploaded(DType type) const {
    const auto width = static_cast<size_t>(size_of(part_of(type)));
    std::string bytes = host_bytes(std::ssize(numbers_) * size_of(type));
    char* next = bytes.data();
    for (const Literal* number : numbers_) {
      const std::array<Bits, 2> parts{to_bits(number->value, type, "asarray"),
                                      is_complex(type) ? bits_of_real(type, number->value.imaginary) : 0};
      for (size_t part = 0; part < (is_complex(type) ? 2 : 1); ++part, next += width)
        std::memcpy(next, &parts[part], width);
    }
    return upload(type, bytes.data(), numbers_.size(), shape_);
  }

 private:
  Shape shape_;
  std::vector<const Literal*> numbers_;
};

}  // namespace

Value::Value(const std::vector<Handle>& arrays) : held_(List(arrays.begin(), arrays.end())) {}
Value::Value(const Shape& shape) : held_(List(shape.begin(), shape.end())) {}
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

const char* Value::description() const {
  if (const auto* number = get<Literal>()) {
    const DType type = number->type;
    return is_complex(type) ? "a complex number" : is_inexact(type) ? "a float" : "an integer";
  }
  constexpr std::array descriptions{"None",   "",        "an array",    "an array", "a string",    "a list",
                                    "a type", "a slice", "an ellipsis", "a device", "a generator", "a function"};
  static_assert(descriptions.size() == std::variant_size_v<decltype(held_)>);
  return descriptions[held_.index()];
}

void check_depth(int depth) {
  if (depth > max_rank) throw ShapeError(fmt::format("lists are nested more than {} deep", max_rank));
}

DType type_of(const Handle& array) { return array->op.type; }

bool is_masked(const Handle& array) { return array->op.is<ops::Masked>(); }

Handle upload_bytes(DType type, const Shape& shape, const void* data, size_t bytes) {
  check_shape(shape, "array");
  check_takes(type, shape, bytes);
  const auto count = static_cast<size_t>(element_count(shape));
  const auto* first = static_cast<const unsigned char*>(data);
  if (type == DType::boolean && std::any_of(first, first + count, [](unsigned char byte) { return byte > 1; }))
    return cast(upload(DType::u8, data, count, shape), type);
  return upload(type, data, count, shape);
}

void download_into(const Handle& array, void* data, size_t bytes) {
  const Handle& settled = masked::settled(array);
  check_takes(type_of(settled), shape_of(settled), bytes);
  download(settled, data, static_cast<size_t>(size_of(settled)), "read");
}

Handle to_array(Value value, const DType* type) {
  if (const auto* number = value.get<Literal>()) return full(type ? *type : own_type(*number), {}, number->value);
  Handle array;
  if (auto* given = value.get<Handle>()) {
    array = std::move(*given);
  } else if (const auto* elements = value.get<Upload>()) {
    array = elements->run();
  } else if (auto* items = value.get<List>()) {
    if (Leaves leaves; leaves.collect(value)) return leaves.uploaded(type ? *type : leaves.common_type());
    std::vector<Handle> rows;
    for (Value& item : *items) rows.push_back(masked::settled(to_array(std::move(item), type)));
    rows = in_one_type(std::move(rows));
    return stack(rows, 0);
  } else {
    throw TypeError(fmt::format("an array cannot be made of {}", value.description()));
  }
  return type ? masked::astype(std::move(array), *type) : array;
}

std::vector<Handle> in_one_type(std::vector<Handle> arrays) {
  DType type = DType::boolean;
  for (const Handle& array : arrays) type = promote(type, type_of(array));
  for (Handle& array : arrays) array = cast(std::move(array), type);
  return arrays;
}

}  // namespace sinter::detail::dynamic
