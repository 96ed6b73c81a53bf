#include "runtime/programs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/containers.hpp"
#include "base/hash.hpp"
#include "base/host_memory.hpp"
#include "runtime/build.hpp"
#include "runtime/counters.hpp"
#include "runtime/trace.hpp"
#include "sinter/error.hpp"

namespace sinter::detail::runtime {
namespace {

/// On disk, a shared program stands under a name of its own. Each of its kernels has this, then that name, a new line
/// and the kernel's name.
constexpr std::string_view shared_mark = "sinter's shared program ";

/// None starts another: Oclgrind would give the shorter name's kernel the local memory of both.
std::string suffix(size_t place) { return fmt::format("_{}_", place); }

std::string kernel_name(size_t place, size_t count) { return count == 1 ? "fused" : "fused" + suffix(place); }

std::string joined(const std::vector<const Source*>& sources) {
  if (sources.size() == 1) return sources[0]->text;
  std::string text;
  for (size_t place = 0; place < sources.size(); ++place) {
    for (const std::string& name : sources[place]->names)
      text += fmt::format("#define {0} {0}{1}\n", name, suffix(place));
    text += sources[place]->text;
    for (const std::string& name : sources[place]->names) text += fmt::format("#undef {}\n", name);
  }
  return text;
}

std::shared_ptr<BuiltKernel> kernel_of(std::shared_ptr<Program> program, const std::string& name,
                                       const std::string& source, cl_int& status) {
  auto built = std::make_shared<BuiltKernel>();
  built->source = source;
  built->kernel = cl::Kernel(program->program, name.c_str(), &status);
  built->program = std::move(program);
  return built;
}

}  // namespace

Programs::Kernels Programs::get(std::span<const Source> sources) {
  std::unique_lock lock(mutex_);
  has_built_.wait(lock, [&] {
    return all_of(sources,
                  [&](const Source& source) { return !built_.contains(source.text) || built_.at(source.text); });
  });
  Kernels kernels;
  std::vector<const Source*> missing;
  for (const Source& source : sources) {
    const auto [entry, is_new] = built_.try_emplace(source.text);
    kernels.push_back(entry->second);
    if (is_new) missing.push_back(&source);
  }
  if (missing.empty()) return kernels;

  lock.unlock();
  Kernels fresh;
  std::exception_ptr failure;
  try {
    fresh = load_or_build(missing);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  for (const Source* source : missing) built_.erase(source->text);
  has_built_.notify_all();
  if (failure) std::rethrow_exception(failure);
  for (const std::shared_ptr<BuiltKernel>& kernel : fresh) built_[kernel->source] = kernel;
  for (size_t i = 0; i < kernels.size(); ++i) {
    if (!kernels[i]) kernels[i] = built_.at(sources[i].text);
  }
  return kernels;
}

Programs::Kernels Programs::load_or_build(const std::vector<const Source*>& sources) {
  Kernels kernels;
  if (device_.is_dry()) {
    for (const Source* source : sources) kernels.emplace_back(std::make_shared<BuiltKernel>())->source = source->text;
    counters.compiles += std::ssize(sources);
    return kernels;
  }
  Loaded loaded;
  std::vector<const Source*> shared;
  for (const Source* source : sources) {
    if (std::shared_ptr<BuiltKernel> kernel = load(source->text, loaded)) {
      kernels.push_back(std::move(kernel));
      ++counters.disk_hits;
    } else if (source->names.empty()) {
      append(kernels, build({source}));
    } else {
      shared.push_back(source);
    }
  }
  if (!shared.empty()) append(kernels, build(shared));
  return kernels;
}

std::shared_ptr<BuiltKernel> Programs::load(const std::string& source, Loaded& loaded) {
  std::optional<std::string> entry = disk_.load(device_.identity + source);
  if (!entry) return nullptr;
  const bool is_shared = entry->starts_with(shared_mark);
  const std::string program_name = is_shared ? entry->substr(0, entry->find('\n')) : source;
  const std::string name = is_shared ? entry->substr(entry->find('\n') + 1) : "fused";
  cl_int status = CL_SUCCESS;
  if (!loaded.contains(program_name)) {
    if (is_shared) entry = disk_.load(device_.identity + program_name);
    if (!entry) return nullptr;
    const TraceSpan span("build", "load from the disk cache");
    auto program = std::make_shared<Program>();
    program->program = cl::Program(context_, {device_.device}, {{entry->begin(), entry->end()}}, nullptr, &status);
    if (status == CL_SUCCESS) status = runtime::build(program->program, device_, device_.build_options).status;
    if (status != CL_SUCCESS) return nullptr;
    loaded[program_name] = std::move(program);
  }
  std::shared_ptr<BuiltKernel> kernel = kernel_of(loaded[program_name], name, source, status);
  return status == CL_SUCCESS ? kernel : nullptr;
}

cl::Program Programs::compile(const std::string& text) {
  const TraceSpan span("build", "build from source");
  cl_int status = CL_SUCCESS;
  cl::Program program(context_, text, false, &status);
  check(status, "creating a program", device_);
  const BuildResult result = runtime::build(program, device_, device_.build_options);
  if (result.status == CL_BUILD_PROGRAM_FAILURE) throw_build_error(device_.name, result.log, text);
  check(result.status, "building a program", device_);
  return program;
}

Programs::Kernels Programs::build(const std::vector<const Source*>& sources) {
  const auto program = std::make_shared<Program>();
  program->program = compile(joined(sources));
  Kernels kernels;
  for (const Source* source : sources) {
    cl_int status = CL_SUCCESS;
    kernels.push_back(kernel_of(program, kernel_name(kernels.size(), sources.size()), source->text, status));
    check(status, "creating a kernel", device_);
    kernels.back()->is_unsaved = disk_.enabled();
    if (disk_.enabled()) program->sources.push_back(source->text);
  }
  program->kernels_to_run = sources.size();
  counters.compiles += std::ssize(sources);
  return kernels;
}

std::string Programs::binary_for(const std::string& source) { return binary_of(compile(source)); }

void Programs::note_first_run(BuiltKernel& kernel) try {
  kernel.is_unsaved = false;
  if (--kernel.program->kernels_to_run > 0) return;
  const std::vector<std::string> sources = std::exchange(kernel.program->sources, {});
  const std::string binary = binary_of(kernel.program->program);
  if (binary.empty()) return;
  if (sources.size() == 1) return disk_.save(device_.identity + sources[0], binary);

  std::string name(shared_mark);
  for (const std::string& source : sources) name += fmt::format("{:016x}", hash_bytes(source.data(), source.size()));
  disk_.save(device_.identity + name, binary);
  for (size_t place = 0; place < sources.size(); ++place)
    disk_.save(device_.identity + sources[place], fmt::format("{}\n{}", name, kernel_name(place, sources.size())));
} catch (const std::exception&) {
  // The next run builds it again.
}

void Programs::release() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(built_, [](const auto& entry) { return entry.second != nullptr; });
}

std::string binary_of(const cl::Program& program) {
  if (!make_host_room(compiler_bytes)) throw_no_host_room("the driver to hand over a program's binary");
  // A context may have several devices, and the program is built for one.
  const std::vector<size_t> sizes = ask<CL_PROGRAM_BINARY_SIZES>(program);
  std::string binary(sizes.empty() ? 0 : *std::max_element(sizes.begin(), sizes.end()), '\0');
  std::vector<char*> places;
  for (const size_t size : sizes) places.push_back(size == binary.size() ? binary.data() : nullptr);
  if (!binary.empty())
    check_query(
        clGetProgramInfo(program(), CL_PROGRAM_BINARIES, places.size() * sizeof(char*), places.data(), nullptr));
  return binary;
}

}  // namespace sinter::detail::runtime
