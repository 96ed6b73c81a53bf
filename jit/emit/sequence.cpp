#include "emit/sequence.hpp"

#include <fmt/core.h>

#include "base/containers.hpp"
#include "emit/helpers.hpp"

namespace sinter::jit {
namespace {

void add_definitions(KernelText& all, const KernelText& more) {
  all.preamble.insert(more.preamble.begin(), more.preamble.end());
  for (const std::string& alias : more.aliases) add_once(all.aliases, alias);
  for (const KernelText::Function& helper : more.helpers) {
    if (!any_of(all.helpers, [&](const KernelText::Function& known) { return known.name == helper.name; }))
      all.helpers.push_back(helper);
  }
}

std::string read_argument(const KernelText::Declaration& parameter, const Argument& argument, size_t word) {
  if (!argument.value.is<Argument::Buffer>()) {
    return fmt::format("  const {0} {1} = as_{0}(({2})words[{3}]);\n", parameter.type, parameter.name,
                       type_name({detail::unsigned_of_size(argument.bytes)}), word);
  }
  return fmt::format("  {0} {1} = ({0})(slots[(uchar)words[{2}]] + (words[{2}] >> 8));\n",
                     parameter.type.substr(0, parameter.type.find(" restrict")), parameter.name, word);
}

void add_case(KernelText& all, const Kernel& kernel, size_t number) {
  const KernelText& text = *kernel.text;
  add_definitions(all, text);
  all.body += fmt::format("  case {}: {{\n", number);
  for (size_t i = 0; i < text.parameters.size(); ++i)
    all.body += read_argument(text.parameters[i], kernel.arguments[i], i);
  all.body += fmt::format("  words += {};\n", text.parameters.size());
  for (const KernelText::Array& array : text.arrays) {
    if (!array.is_local) {
      all.body += to_string(array);
      continue;
    }
    // Local memory can be declared only at a kernel's top.
    std::string& name = all.arrays.emplace_back(array).name = fmt::format("{}_{}", array.name, number);
    all.body += fmt::format("  local {}* {} = {};\n", array.type, array.name, name);
  }
  all.body +=
      fmt::format("  for ({0} {1} = 0; {1} < groups; ++{1}) {{\n{2}{3}  }}\n  break;\n  }}\n", text.group.type,
                  text.group.name, text.body, kernel.local_bytes > 0 ? "  barrier(CLK_LOCAL_MEM_FENCE);\n" : "");
}

}  // namespace

Source source_of_sequence(const std::vector<const Kernel*>& kernels, const Target& target) {
  KernelText all;
  std::string slots;
  for (size_t slot = 0; slot < sequence_slots; ++slot) {
    all.parameters.push_back({"global uchar*", fmt::format("slot{}", slot)});
    slots += (slot > 0 ? ", " : "") + all.parameters.back().name;
  }
  append(all.parameters, {{"global const ulong* restrict", "table"}, {"int", "first"}, {"int", "count"}});

  all.body = fmt::format(
      "  global uchar* const slots[] = {{{}}};\n"
      "  global const ulong* words = table + first;\n"
      "  for (int turn = 0; turn < count; ++turn) {{\n"
      "  const ulong entry = *words++;\n"
      "  const int groups = entry >> 32;\n"
      "  switch ((uint)entry) {{\n",
      slots);
  for (size_t number = 0; number < kernels.size(); ++number) add_case(all, *kernels[number], number);
  const int group_size = kernels[0]->group_size;
  all.body += fmt::format("  }}\n{}  }}\n", group_size > 1 ? "  barrier(CLK_GLOBAL_MEM_FENCE);\n" : "");
  return source_of(all, group_size, target);
}

}  // namespace sinter::jit
