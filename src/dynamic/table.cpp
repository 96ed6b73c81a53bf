#include "dynamic/table.hpp"

#include <fmt/core.h>

#include <map>

#include "dynamic/failure.hpp"

namespace sinter::detail::dynamic {
namespace {

/// Second names for rows of functions/. Those of operations are in the table of operations.
constexpr std::pair<std::string_view, std::string_view> aliases[] = {
    {"amax", "max"},
    {"amin", "min"},
    {"around", "round"},
    {"asanyarray", "asarray"},
    {"ascontiguousarray", "asarray"},
    {"concatenate", "concat"},
    {"conjugate", "conj"},
    {"cross", "linalg.cross"},
    {"empty", "zeros"},
    {"empty_like", "zeros_like"},
    {"fix", "trunc"},
    {"linalg.matmul", "matmul"},
    {"linalg.matrix_transpose", "matrix_transpose"},
    {"linalg.tensordot", "tensordot"},
    {"linalg.vecdot", "vecdot"},
    {"nanstddev", "nanstd"},
    {"stddev", "std"},
    {"transpose", "permute_dims"},
};

constexpr std::string_view dressed[] = {
    "accumulate", "assign", "elementwise",      "fori_loop",    "load",        "reduction", "save",
    "savetxt",    "savez",  "savez_compressed", "scan",         "store",       "subscript", "while_loop",
    "jvp",        "vjp",    "value_and_grad",   "sobol_points", "sobol_tables"};

Functions sorted_functions() {
  std::map<std::string_view, Function> named;
  for (const auto rows :
       {creation_functions, elementwise_functions, evaluation_functions, fft_functions, file_functions, image_functions,
        indexing_functions, linalg_functions, manipulation_functions, ndimage_functions, numerical_functions,
        random_functions, reduction_functions, sorting_functions}) {
    for (const Function& function : rows()) named.insert_or_assign(function.name, function);
  }
  for (const auto& [alias, name] : aliases) named.emplace(alias, named.at(name)).first->second.name = alias;
  for (const std::string_view name : dressed) named.at(name).is_dressed = true;
  Functions all;
  for (const auto& [name, function] : named) all.push_back(function);
  return all;
}

}  // namespace

const Functions& all_functions() {
  static const auto& all = *new Functions(sorted_functions());  // threads may outlive the globals
  return all;
}

const Function& function_named(std::string_view name) {
  const Functions& all = all_functions();
  const auto found =
      std::partition_point(all.begin(), all.end(), [&](const Function& each) { return each.name < name; });
  if (found == all.end() || found->name != name) throw TypeError(fmt::format("there is no function '{}'", name));
  return *found;
}

Value call(std::string_view name, List arguments) { return function_named(name)(arguments); }

}  // namespace sinter::detail::dynamic
