#include "emit/helpers.hpp"

#include <fmt/core.h>

#include <array>
#include <cctype>
#include <optional>

#include "base/containers.hpp"
#include "base/operations.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// Built-ins on a CPU give other bits at other widths, so they are always called at this one. It must not be wider:
/// under AVX-512, PoCL 3.1's pow and fmod of eight doubles give wrong values, or never return.
constexpr int builtin_bytes = 32;

constexpr std::string_view marker = "//: ";

const std::map<std::string_view, std::string_view>& sections() {
  static const auto all = [] {
    std::map<std::string_view, std::string_view> found;
    for (size_t start = helper_text.find(marker); start != std::string_view::npos;) {
      const size_t body = helper_text.find('\n', start) + 1;
      const size_t next = helper_text.find(marker, body);
      const std::string_view text = helper_text.substr(body, next - body);
      found[helper_text.substr(start + marker.size(), body - 1 - start - marker.size())] =
          text.substr(0, text.rfind("}\n") + 2);
      start = next;
    }
    return found;
  }();
  return all;
}

std::optional<std::string_view> find_section(std::string_view name, Type type, const Target& target) {
  const std::string element = " " + type_name({type.element});
  const std::string device = target.is_cpu ? " cpu" : " gpu";
  const std::string driver = target.has_ptx && type.lanes == 1 ? " ptx" : device;
  for (const std::string& variant : {driver + element, " " + type_name(type), element, driver, device, std::string()}) {
    const auto section = sections().find(std::string(name) + variant);
    if (section != sections().end()) return section->second;
  }
  return std::nullopt;
}

std::optional<Type> placeholder_type(std::string_view word, Type type) {
  const int bytes = size_of(type.element);
  const Type bits = type.with(detail::unsigned_of_size(bytes));
  if (word == "T") return type;
  if (word == "S") return Type{type.element};
  if (word == "I") return type.with(detail::signed_of_size(bytes));
  if (word == "U") return bits;
  // Small scalars would widen to int, where overflow is undefined.
  if (word == "W") return type.lanes == 1 && bytes < 4 ? Type{DType::u32} : bits;
  if (word == "HALF_T") return Type{type.element, type.lanes / 2};
  if (word == "HALF_I") return Type{detail::signed_of_size(bytes), type.lanes / 2};
  if (word == "HALF_U") return Type{bits.element, type.lanes / 2};
  if (word == "WORDS") return Type{DType::u32, type.lanes * bytes / 4};
  if (word == "DOUBLE") return type.with(DType::f64);
  if (word == "SHORT") return type.with(DType::u16);
  if (word == "INT") return type.with(DType::i32);
  if (word == "LONG") return type.with(DType::u64);
  return std::nullopt;
}

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

}  // namespace

std::string type_name(Type type) {
  static constexpr std::array<std::string_view, 12> names = {"int",    "char", "short", "int",   "long",   "uchar",
                                                             "ushort", "uint", "ulong", "float", "double", "ushort"};
  const std::string name(names[static_cast<size_t>(type.element)]);
  return type.lanes == 1 ? name : name + std::to_string(type.lanes);
}

std::string Helpers::call(std::string_view name, Type type, int cost) {
  std::string function = fmt::format("{}_{}", name, type_name(type));
  if (!places_.contains(function)) {
    const std::optional<std::string_view> section = find_section(name, type, target_);
    places_[function] = 0;  // its own name appears in its text
    std::string text = section ? instantiate(*section, type) : wrap_builtin(name, type);
    places_[function] = functions_.size();
    functions_.push_back({function, std::move(text)});
  }
  if (cost > 0) functions_[places_[function]].cost += cost;
  return function;
}

std::string Helpers::call(const UserFunction& function) {
  return fmt::format("user_function{}", add_once(users_, &function));
}

std::string Helpers::instantiate(std::string_view body, Type type) {
  std::string text;
  while (!body.empty()) {
    if (body.starts_with("//")) body.remove_prefix(body.find('\n'));
    size_t length = 0;
    while (length < body.size() && is_word_character(body[length])) ++length;
    const std::string_view word = body.substr(0, std::max<size_t>(length, 1));
    body.remove_prefix(word.size());
    if (word == "FN") {
      const std::string_view arguments = body.substr(1, body.find(')') - 1);
      body.remove_prefix(arguments.size() + 2);
      const size_t comma = arguments.find(", ");
      const std::optional<Type> other =
          comma == std::string_view::npos ? type : placeholder_type(arguments.substr(comma + 2), type);
      text += call(arguments.substr(0, comma), other.value_or(type));
    } else if (const std::optional<Type> named = placeholder_type(word, type)) {
      text += type_name(*named);
    } else if (const std::optional<Type> to = word.starts_with("AS_") || word.starts_with("TO_")
                                                  ? placeholder_type(word.substr(3), type)
                                                  : std::nullopt) {
      text += (word[0] == 'A' ? "as_" : "convert_") + type_name(*to);
    } else if (word == "VLOAD_HALF" || word == "VSTORE_HALF") {
      text += (word[1] == 'L' ? "vload_half" : "vstore_half") + (type.lanes == 1 ? "" : std::to_string(type.lanes));
    } else if (word == "LANES" || word == "BITS") {
      text += std::to_string(word == "LANES" ? type.lanes : 8 * size_of(type.element));
    } else {
      text += word;
    }
  }
  return text;
}

std::string Helpers::wrap_builtin(std::string_view name, Type type) {
  const std::string_view builtin = name.substr(name.starts_with("builtin_") ? 8 : 0);
  const bool binary =
      any_of(operation_table, [&](const OpcodeInfo& row) { return row.name == builtin && row.arity == 2; });
  const auto arguments = [&](std::string_view pattern) {
    const std::string first = fmt::format(fmt::runtime(pattern), "x");
    return !binary ? first : first + ", " + fmt::format(fmt::runtime(pattern), "y");
  };
  std::string body = fmt::format("{}({})", builtin, arguments("{}"));
  const int builtin_lanes = builtin_bytes / size_of(type.element);
  if (target_.is_cpu && type.lanes > builtin_lanes) {
    const std::string half = call(name, {type.element, type.lanes / 2});
    body = fmt::format("({0})({1}({2}), {1}({3}))", type_name(type), half, arguments("{}.lo"), arguments("{}.hi"));
  } else if (target_.is_cpu && type.lanes < builtin_lanes) {
    const Type twice{type.element, 2 * type.lanes};
    body = fmt::format("{}({}).lo", call(name, twice), arguments("(" + type_name(twice) + ")({0}, {0})"));
  }
  return fmt::format("INLINE {0} {1}_{0}({2}) {{ return {3}; }}\n", type_name(type), name,
                     arguments(type_name(type) + " {}"), body);
}

std::vector<KernelText::Function> Helpers::definitions() const {
  std::vector<KernelText::Function> all;
  for (const Function& function : functions_) {
    std::string definition = function.text;
    if (const size_t place = definition.find("INLINE ");
        function.cost > tuning::max_inlined_text && place != std::string::npos) {
      definition.replace(place, 6, "CALLED");
    }
    all.push_back({function.name, std::move(definition)});
  }
  return all;
}

// `#line` gives each a name for the driver's messages.
std::string Helpers::user_definitions() const {
  const auto declared = [](DType type) {
    return type == DType::boolean ? "bool" : type == DType::f16 ? "float" : type_name({type});
  };
  std::vector<std::string> helpers;
  std::string text;
  for (size_t number = 0; number < users_.size(); ++number) {
    const UserFunction& function = *users_[number];
    if (const size_t known = helpers.size(); add_once(helpers, function.helpers) == known)
      text += fmt::format("#line 1 \"helpers{}\"\n{}\n", number, function.helpers);
    std::string parameters;
    for (size_t i = 0; i < function.types.size(); ++i)
      parameters += fmt::format("{}{} {}", i > 0 ? ", " : "", declared(function.types[i]), function.names[i]);
    text += fmt::format("#line 1 \"function{0}\"\nstatic inline {1} user_function{0}({2}) {{ {3}\n}}\n", number,
                        declared(function.result), parameters, function.body);
  }
  return text.empty() ? text : text + "#line 1 \"kernel\"\n";
}

}  // namespace sinter::jit
