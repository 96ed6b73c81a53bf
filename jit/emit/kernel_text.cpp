#include "emit/kernel_text.hpp"

#include <fmt/core.h>

namespace sinter::jit {

std::string to_string(const KernelText::Array& array) {
  return fmt::format("  {}{} {}[{}] __attribute__((aligned(64)));\n", array.is_local ? "local " : "", array.type,
                     array.name, array.size);
}

Source source_of(const KernelText& text, int group_size, const Target& target) {
  // With contraction on, a result's bits would depend on what it was fused with.
  Source source{"#pragma OPENCL FP_CONTRACT OFF\n", text.aliases};
  for (const std::string& line : text.preamble) source.text += line;
  if (!text.helpers.empty() || !text.user_functions.empty()) {
    source.text +=
        "#define INLINE static inline __attribute__((always_inline))\n#define CALLED static "
        "__attribute__((noinline))\n";
  }
  for (const auto& [name, definition] : text.helpers) {
    source.text += definition;
    source.names.push_back(name);
  }
  source.text += text.user_functions;
  source.names.emplace_back("fused");
  if (!text.user_functions.empty()) source.names.clear();

  std::string parameters;
  for (const auto& [type, name] : text.parameters)
    parameters += fmt::format("{}{} {}", parameters.empty() ? "" : ", ", type, name);
  // A CPU's kernel is in vectors already. Saying so keeps out Intel's vectoriser, which crashes on some under AVX-512.
  source.text += fmt::format("\nkernel __attribute__((reqd_work_group_size({}, 1, 1){}))\nvoid fused({}) {{\n",
                             group_size, target.is_cpu ? ", vec_type_hint(float4)" : "", parameters);
  for (const KernelText::Array& array : text.arrays) source.text += to_string(array);
  if (!text.group.name.empty()) {
    // Unlike `get_group_id` alone, this counts on where work is split into several launches.
    source.text += fmt::format(
        "  const {} {} = {};\n", text.group.type, text.group.name,
        group_size == 1 ? "get_global_id(0)" : fmt::format("get_group_id(0) + get_global_offset(0) / {}", group_size));
  }
  source.text += text.body + "}\n";
  return source;
}

}  // namespace sinter::jit
