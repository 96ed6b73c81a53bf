#include "opencl/types.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <map>

namespace sinter {
namespace {

const std::map<std::string, detail::DataType, std::less<>>& built_in_types() {
  static const auto all = [] {
    std::map<std::string, detail::DataType, std::less<>> types;
    for (auto code = static_cast<int>(DType::i8); code <= static_cast<int>(DType::f16); ++code) {
      for (const int lanes : {1, 2, 3, 4, 8, 16}) {
        const auto element = static_cast<DType>(code);
        const int room = lanes == 3 ? 4 : lanes;
        types[spelling_of(detail::DataType{element, lanes})] = {element, room,
                                                                static_cast<size_t>(room * size_of(element))};
      }
    }
    return types;
  }();
  return all;
}

std::string scalar_literal(DType type, Bits bits) {
  const std::string name = spelling_of(detail::DataType{type, 1});
  if (is_inexact(type)) {
    const double value = real_of_bits(type, bits);
    if (!std::isfinite(value))
      return fmt::format("as_{}(({}){:#x}UL)", name,
                         spelling_of(detail::DataType{detail::unsigned_of_size(size_of(type)), 1}), bits);
    return fmt::format("({}{:a}{})", type == DType::f16 ? "(half)" : "", value, type == DType::f64 ? "" : "f");
  }
  // An int and a long are written with no cast, so that #if can read them.
  const char* suffix = type == DType::i64 ? "L" : type == DType::u64 ? "UL" : type == DType::u32 ? "U" : "";
  const int64_t value = signed_value(type, bits);
  std::string text =
      !is_signed(type) || value >= 0 ? fmt::format("{}{}", bits, suffix) : fmt::format("(-{}{} - 1)", ~value, suffix);
  return size_of(type) < 4 ? fmt::format("(({}){})", name, text) : text;
}

}  // namespace

std::string detail::spelling_of(const DataType& type) {
  static constexpr std::string_view names[] = {"uchar",  "char", "short", "int",   "long",   "uchar",
                                               "ushort", "uint", "ulong", "float", "double", "half"};
  if (type.lanes == 0) return fmt::format("a struct of {} bytes", type.size);
  return fmt::format("{}{}", names[static_cast<size_t>(type.element)],
                     type.lanes == 1 ? "" : std::to_string(type.lanes));
}

std::string detail::literal_of(const DataType& type, const void* value) {
  std::string lanes;
  for (int lane = 0; lane < type.lanes; ++lane) {
    Bits bits = 0;
    std::memcpy(&bits, static_cast<const char*>(value) + lane * size_of(type.element),
                static_cast<size_t>(size_of(type.element)));
    lanes += (lane > 0 ? ", " : "") + scalar_literal(type.element, bits);
  }
  return type.lanes == 1 ? lanes : fmt::format("(({})({}))", spelling_of(type), lanes);
}

std::optional<detail::DataType> opencl::built_in_type(std::string_view name) {
  const auto known = built_in_types().find(name);
  return known != built_in_types().end() ? std::optional(known->second) : std::nullopt;
}

}  // namespace sinter
