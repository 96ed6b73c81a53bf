#include <fmt/core.h>

#include "api/scalars.hpp"
#include "dynamic/table.hpp"
#include "sinter/error.hpp"
#include "sinter/npz.hpp"
#include "sinter/text.hpp"

namespace sinter::detail::dynamic {
namespace {

using Text = std::optional<std::string>;

char character_in(const Text& text, std::string_view what) {
  if (text && text->size() != 1)
    throw Error(fmt::format("loadtxt: {} is '{}', and must be one character", what, *text));
  return text ? text->front() : '\0';
}

Handle table_in(const std::string& path, std::optional<DType> type, const Text& comments, const Text& delimiter,
                int64_t skipped, std::optional<std::vector<int64_t>> columns, bool is_unpacked, int rank,
                const Text& decimal, std::optional<Literal> missing) {
  TextLayout layout{character_in(delimiter, "the delimiter"),        character_in(decimal, "the decimal mark"),
                    character_in(comments, "the mark of a comment"), skipped,
                    columns.value_or(std::vector<int64_t>()),        rank};
  if (missing && missing->type == DType::boolean) layout.missing = missing->value.bits != 0;
  if (missing && missing->type != DType::boolean) layout.missing = to_real(missing->value);
  const Handle table = loadtxt(type.value_or(DType::f64), path, layout);
  return is_unpacked ? permute_dims(table, none) : table;
}

template <bool is_compressed>
void save_archive(const std::string& path, Argument names, const std::vector<Handle>& arrays) {
  List all = as<List>(names);
  if (all.size() != arrays.size())
    throw Error(fmt::format("savez: there are {} names for {} arrays", all.size(), arrays.size()));
  std::vector<NamedArray> members;
  for (size_t i = 0; i < all.size(); ++i) members.emplace_back(as<std::string>(names.with(all[i])), arrays[i]);
  savez(path, members, is_compressed);
}

}  // namespace

Functions file_functions() {
  return {
      {"load(file, name=None, *, dtype=None, device=None)",
       "Reads a .npy file, or one array of a .npz archive. It converts to `dtype` only if no value could change.",
       +[](const std::string& path, const Text& name, std::optional<DType> type) {
         return name ? load_named(type, path, *name) : load(type, path);
       }},
      {"save(file, x)", "Writes a .npy file, whole or not at all.",
       +[](const std::string& path, const Handle& x) { save(path, type_of(x), x); }},
      {"savez(file, names, arrays)", "Writes a .npz archive, whole or not at all.", save_archive<false>},
      {"savez_compressed(file, names, arrays)", "As `savez`, and compressed.", save_archive<true>},
      {"npz_names(file) -> texts", "The names of an archive's arrays.",
       +[](const std::string& path) -> Value {
         const std::vector<std::string> names = npz_names(path);
         return List(names.begin(), names.end());
       }},
      {"loadtxt(file|fname, dtype=None, comments='#', delimiter=None, *, skiprows=0, usecols=None, unpack=False, "
       "ndmin=0, "
       "decimal=None, "
       "missing=None, device=None)",
       "Reads a table of numbers. It finds the delimiter and the decimal mark, and passes over titles and headers.",
       table_in},
      {"savetxt(file|fname, x, *, delimiter=' ', header='', digits=0)",
       "Writes a matrix, or a vector as a column. With 0 digits, each number has the fewest that read back as it.",
       +[](const std::string& path, const Handle& x, std::string delimiter, std::string header, int digits) {
         savetxt(path, type_of(x), x, {std::move(delimiter), std::move(header), digits});
       }},
  };
}

}  // namespace sinter::detail::dynamic
