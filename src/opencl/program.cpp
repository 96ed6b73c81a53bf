#include "sinter/opencl/program.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "opencl/built.hpp"

namespace sinter {
namespace {

template <class Map>
std::vector<std::string> names_in(const Map& map) {
  std::vector<std::string> names;
  for (const auto& entry : map) names.push_back(entry.first);
  return names;
}

template <class Map>
const auto& find_kernel(const Map& map, std::string_view name) {
  const auto found = map.find(name);
  if (found == map.end())
    throw Error(fmt::format("there is no kernel named '{}', but there are [{}]", name, fmt::join(names_in(map), ", ")));
  return found->second;
}

}  // namespace

Program::State Program::of_text(std::string_view source, const std::vector<BuildOption>& options) {
  return std::make_shared<opencl::ProgramState>(opencl::complete_source(source, "", options));
}

Program::State Program::of_file(const detail::Path& path, const std::vector<BuildOption>& options) {
  InputFile file(path.text);
  return std::make_shared<opencl::ProgramState>(
      opencl::complete_source(file.read_string(file.remaining(), "the source"), path.text, options));
}

Program Program::from_spirv(std::span<const std::byte> module) {
  std::string bytes(reinterpret_cast<const char*>(module.data()), module.size());
  if (bytes.size() % 4 != 0 || !(bytes.starts_with("\3\2\x23\7") || bytes.starts_with("\7\x23\2\3")))
    throw Error("from_spirv: the bytes are not a module of SPIR-V");
  return Program(std::make_shared<opencl::ProgramState>(opencl::Source{.text = std::move(bytes), .is_spirv = true}));
}

Kernel Program::operator[](std::string_view name) const {
  find_kernel(state_->built_for(state_->home).kernels, name);
  return {state_, name};
}

std::vector<std::string> Program::kernels() const { return names_in(state_->built_for(state_->home).kernels); }

KernelCode Program::code() const {
  const std::vector<std::string> names = kernels();
  return {names.empty() ? "program" : names[0], state_->source.is_spirv ? "" : state_->source.text,
          runtime::binary_of(state_->built_for(state_->home).program)};
}

void ProgramSet::add(const Program& program) {
  const std::vector<std::string> names = program.kernels();
  for (const std::string& name : names) {
    if (programs_.contains(name)) throw Error(fmt::format("the set has a kernel named '{}' already", name));
  }
  for (const std::string& name : names) programs_.emplace(name, program);
}

Kernel ProgramSet::operator[](std::string_view name) const { return find_kernel(programs_, name)[name]; }
std::vector<std::string> ProgramSet::kernels() const { return names_in(programs_); }

void dump(const detail::Path& folder, const std::vector<KernelCode>& codes) {
  std::error_code ignored;  // writing names the cause
  std::filesystem::create_directories(native_path(folder.text), ignored);
  for (const KernelCode& code : codes) {
    const std::string stem = to_utf8(native_path(folder.text) / native_path(code.name).filename());
    const bool is_ptx = code.binary.substr(0, 4096).find("\n.target sm_") != std::string::npos;
    write_whole_file(stem + ".cl", {code.source});
    write_whole_file(stem + (is_ptx ? ".ptx" : ".bin"), {is_ptx ? std::string_view(code.binary.c_str()) : code.binary});
  }
}

}  // namespace sinter
