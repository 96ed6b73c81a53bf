// A row becomes a method for each count of its optional parameters.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "base/containers.hpp"
#include "describe.hpp"

namespace sinter::detail::describe {
namespace {

using dynamic::Function, dynamic::Kind, dynamic::Parameter;

/// Where a function's methods go, and whether its first parameter is `this`.
struct Home {
  const char* name;
  const char* opening;
  bool is_instance;
};

constexpr Home operations{"Operations",
                          "abstract class Operations extends Resource {\n  Operations(long id) { super(id); }", true};
constexpr Home draws{"Draws", "abstract class Draws extends Resource {\n  Draws(long id) { super(id); }", true};
constexpr Home main_functions{"Functions", "abstract class Functions {\n  Functions() {}", false};
const std::map<std::string, Home> modules{
    {"linalg",
     {"Linalg",
      "/** Linear algebra. A matrix is the last two axes. */\npublic final class Linalg {\n  private Linalg() {}",
      false}},
    {"fft", {"Fft", "/** Discrete Fourier transforms. */\npublic final class Fft {\n  private Fft() {}", false}},
    {"ndimage",
     {"Ndimage",
      "/** Filters and objects, for arrays of any rank. */\npublic final class Ndimage {\n  private Ndimage() {}",
      false}},
    {"image",
     {"Images",
      "/** Pictures: (height, width), or with channels last. */\npublic final class Images {\n  private Images() {}",
      false}}};

std::string camel_case(std::string_view name) {
  std::string text;
  for (size_t i = 0; i < name.size(); ++i)
    text += name[i] == '_' ? static_cast<char>(std::toupper(name[++i])) : name[i];
  return text == "default" ? "otherwise" : text;
}

std::string javadoc_of(std::string_view doc) {
  std::string text;
  bool is_code = false;
  for (const char c : doc) {
    if (c == '`') text += (is_code = !is_code) ? "<code>" : "</code>";
    if (c != '`')
      text +=
          std::string_view("<>&@").find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("&#{};", int{c});
  }
  return text;
}

std::string type_of(const Parameter& parameter, bool is_last) {
  const bool may_be_null = parameter.spelled_default == "None";
  switch (parameter.kind) {
    case Kind::array: return "Array";
    case Kind::arrays: return is_last ? "Array..." : "Array[]";
    case Kind::flag: return may_be_null ? "Boolean" : "boolean";
    case Kind::integer: return may_be_null ? "Number" : "long";
    case Kind::integers: return is_last ? "long..." : "long[]";
    case Kind::real: return may_be_null ? "Number" : "double";
    case Kind::number: return "Number";
    case Kind::text: return "String";
    case Kind::type: return "DType";
    case Kind::device: return "Device";
    case Kind::generator: return "Generator";
    default: return !parameter.is_variadic ? "Object" : is_last ? "Object..." : "Object[]";
  }
}

/// The type, and the method of `Native` that gives it.
std::pair<const char*, const char*> result_of(const Function& function) {
  if (function.is_in_place()) return {"void", "update"};
  if (function.results == "texts") return {"String[]", "texts"};
  if (function.result == Kind::arrays || !function.results.empty()) return {"Array[]", "arrays"};
  switch (function.result) {
    case Kind::nothing: return {"void", "call"};
    case Kind::flag: return {"boolean", "flag"};
    case Kind::integer: return {"long", "integer"};
    case Kind::integers: return {"long[]", "integers"};
    case Kind::text: return {"String", "text"};
    default: return {"Array", "array"};
  }
}

/// `shown` are the places of the method's parameters among the function's.
std::string method_for(const Function& function, const Home& home, std::span<const size_t> shown,
                       const char* operand_type) {
  std::vector<std::string> declared;
  std::vector<std::string> passed(function.parameters.size(), "Native.USUAL");
  if (home.is_instance) passed[0] = "this";
  for (const size_t place : shown) {
    const Parameter& parameter = function.parameters[place];
    passed[place] = camel_case(parameter.name);
    declared.push_back((parameter.kind == Kind::operand ? operand_type : type_of(parameter, place == shown.back())) +
                       " " + passed[place]);
  }
  const auto [type, caller] = result_of(function);
  return fmt::format(
      "\n  /** {} In Python, <code>{}</code>. */\n  public {}{} {}({}) {{\n    {}Native.{}(\"{}\", new Object[] "
      "{{{}}});\n  }}\n",
      javadoc_of(function.doc), javadoc_of(short_name(function) + function.signature()),
      home.is_instance ? "" : "static ", type, camel_case(short_name(function)), fmt::join(declared, ", "),
      type == std::string_view("void") ? "" : "return ", caller, function.name, fmt::join(passed, ", "));
}

std::string methods_for(const Function& function, const Home& home) {
  const std::vector<Parameter>& all = function.parameters;
  std::vector<size_t> order(all.size() - (home.is_instance ? 1 : 0));
  std::iota(order.begin(), order.end(), home.is_instance ? 1 : 0);
  // A draw begins with its type and its shape, as in C++.
  const bool is_draw = &home == &draws && function.parameter_named("dtype") != nullptr;
  for (const char* name : {"size", "dtype"})
    std::stable_partition(order.begin(), order.end(), [&](size_t place) { return is_draw && all[place].name == name; });

  std::string text;
  for (size_t count = is_draw ? 2 : 0; count <= order.size(); ++count) {
    const std::span<const size_t> shown(order.data(), count);
    if (any_of(std::span(order).subspan(count), [&](size_t place) { return all[place].spelled_default.empty(); }))
      continue;
    // One operand is an array or a number by its type. For several, that would be too many methods.
    const auto operands =
        std::count_if(shown.begin(), shown.end(), [&](size_t place) { return all[place].kind == Kind::operand; });
    for (const char* type : operands == 1 ? std::vector{"Array", "long", "double"} : std::vector{"Object"})
      text += method_for(function, home, shown, type);
  }
  return text;
}

}  // namespace

Files java_classes() {
  Files files;
  const auto file_of = [&](const Home& home) -> std::string& {
    const std::string opening = "// Written by the build, from the table of functions.\n\npackage sinter;\n\n";
    return files.try_emplace(fmt::format("{}.java", home.name), opening + home.opening + "\n").first->second;
  };
  for (const auto& [module, home] : modules) file_of(home);
  for (const Function& function : dynamic::all_functions()) {
    if (any_of(function.parameters, [](const Parameter& each) { return each.kind == Kind::body; })) continue;
    const std::string module = module_of(function);
    const Home& home = module.empty() ? main_functions : module == "Generator" ? draws : modules.at(module);
    file_of(home) += methods_for(function, home);
    const Kind first = function.parameters.empty() ? Kind::nothing : function.parameters[0].kind;
    if (module.empty() && (first == Kind::array || first == Kind::operand))
      file_of(operations) += methods_for(function, operations);
  }
  for (auto& [name, text] : files) text += "}\n";
  return files;
}

}  // namespace sinter::detail::describe
