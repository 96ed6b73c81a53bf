#include "opencl/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/containers.hpp"
#include "base/files.hpp"
#include "base/hash.hpp"
#include "sinter/error.hpp"

namespace sinter::detail::opencl {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view group_library_name = "sinter/group.cl";
constexpr size_t max_source_bytes = 64 << 20;

std::string_view without_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// What follows `#word`, if the line is that directive.
std::optional<std::string_view> directive(std::string_view line, std::string_view word) {
  line = without_blanks(line);
  if (!line.starts_with('#') || !without_blanks(line.substr(1)).starts_with(word)) return std::nullopt;
  return without_blanks(without_blanks(line.substr(1)).substr(word.size()));
}

/// Whether a block comment is open at the end of the line.
bool ends_in_comment(std::string_view line, bool in_comment) {
  bool in_string = false;
  for (size_t at = 0; at < line.size(); ++at) {
    const std::string_view pair = line.substr(at, 2);
    if (!in_string && pair == (in_comment ? "*/" : "/*")) {
      in_comment = !in_comment;
      ++at;
    } else if (!in_comment) {
      if (!in_string && pair == "//") break;
      if (line[at] == '"') in_string = !in_string;
      if (line[at] == '\\' || pair == "'\"") ++at;
    }
  }
  return in_comment;
}

/// A file's name stands in the source between quotes, and must not end them.
std::string harmless(std::string name) {
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return c < ' ' || c == '"' || c == '\\' || c == '?'; }, '_');
  return name;
}

class Includer {
 public:
  explicit Includer(std::vector<fs::path> folders) : folders_(std::move(folders)) {}

  /// Conditions are left to the driver. So a missing file becomes an #error, which counts only where it is reached.
  void expand(std::string_view text, const fs::path& path, std::string& out) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    const std::string name = path.empty() ? "source" : harmless(to_utf8(path.filename()));
    const auto mark = [&](int number) { out += fmt::format("#line {} \"{}\"\n", number, name); };
    open_.push_back(path);
    mark(1);
    bool in_comment = false;
    bool once = false;
    for (int number = 1; !text.empty(); ++number) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      const std::optional<std::string_view> target = in_comment ? std::nullopt : directive(line, "include");
      const bool was_in_comment = std::exchange(in_comment, ends_in_comment(line, in_comment));
      if (target) {
        include(*target, path, out);
        mark(number + (in_comment ? 0 : 1));
        if (in_comment) out += "/*\n";
      } else if (!was_in_comment && !once && directive(line, "pragma").value_or("").starts_with("once")) {
        once = true;
        out += fmt::format("#ifndef SINTER_ONCE_{0}\n#define SINTER_ONCE_{0}\n", hash_name(to_utf8(path)));
        mark(number + 1);
      } else {
        out.append(line).push_back('\n');
      }
      if (!was_in_comment && (directive(line, "else") || directive(line, "elif") || directive(line, "endif")) &&
          !in_comment)
        mark(number + 1);  // the marks within a skipped branch were skipped too
    }
    if (once) out += "#endif\n";
    open_.pop_back();
  }

 private:
  void include(std::string_view target, const fs::path& from, std::string& out) {
    const size_t end = target.find(target.starts_with('<') ? '>' : '"', 1);
    if ((!target.starts_with('<') && !target.starts_with('"')) || end == std::string_view::npos) {
      out += "#error \"an include must name its file, and not through a macro\"\n";
      return;
    }
    const std::string name(target.substr(1, end - 1));
    if (name == group_library_name) {
      if (out.size() > max_source_bytes) throw Error("with its includes, the program is longer than 64 MB");
      return expand(group_library, name, out);
    }
    std::vector<fs::path> folders = folders_;
    if (target.starts_with('"')) folders.insert(folders.begin(), from.parent_path());
    for (const fs::path& folder : folders) {
      std::error_code error;
      const fs::path path = fs::canonical(folder / native_path(name), error);
      if (error || !fs::is_regular_file(path, error)) continue;
      // A file that includes itself has a guard, or would never end.
      if (contains(open_, path)) return;
      InputFile file(to_utf8(path));
      if (out.size() + file.remaining() > max_source_bytes)
        file.fail("with it, the program would be longer than 64 MB");
      return expand(file.read_string(file.remaining(), "the source"), path, out);
    }
    out += fmt::format("#error \"the included file {} was not found; add its folder with include_path\"\n", name);
  }

  std::vector<fs::path> folders_, open_;
};

}  // namespace

Source complete_source(std::string_view text, const std::string& path, const std::vector<BuildOption>& options) {
  Source source{
      "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"
      "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"};
  std::vector<fs::path> folders;
  for (const BuildOption& option : options) {
    if (option.kind == BuildOption::Kind::folder) {
      folders.push_back(native_path(option.text));
    } else if (option.kind == BuildOption::Kind::flags) {
      source.flags += " " + option.text;
    } else if (option.text.empty() || (option.text + option.value).find_first_of("\r\n") != std::string::npos) {
      throw Error(fmt::format("define: '{}' must have a name, and lie on one line", option.text));
    } else {
      source.text += fmt::format("#define {} {}\n", option.text, option.value);
    }
  }
  if (source.flags.find(" -I") != std::string::npos)
    throw Error("build_flags: use include_path for -I, so that the caches see what is included");
  std::error_code error;
  Includer(std::move(folders))
      .expand(text, path.empty() ? fs::path() : fs::weakly_canonical(native_path(path), error), source.text);
  return source;
}

}  // namespace sinter::detail::opencl
