#include "runtime/programs.hpp"

#include <algorithm>
#include <utility>

#include "base/host_memory.hpp"
#include "runtime/build.hpp"
#include "runtime/counters.hpp"
#include "runtime/trace.hpp"
#include "sinter/error.hpp"

namespace sinter::detail::runtime {

Program& Programs::get(const std::string& source) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = built_.find(source); known != built_.end()) return *known->second;
  auto program = std::make_unique<Program>();
  if (load(*program, source)) {
    ++counters.disk_hits;
  } else {
    build(*program, source);
    ++counters.compiles;
  }
  const auto& [text, known] = *built_.emplace(source, std::move(program)).first;
  known->source = &text;
  return *known;
}

bool Programs::load(Program& program, const std::string& source) {
  const std::optional<std::string> binary = disk_.load(device_.identity + source);
  if (!binary) return false;
  const TraceSpan span("build", "load from the disk cache");
  cl_int status = CL_SUCCESS;
  program.program = cl::Program(context_, {device_.device}, {{binary->begin(), binary->end()}}, nullptr, &status);
  if (status == CL_SUCCESS) status = runtime::build(program.program, device_, device_.build_options).status;
  if (status == CL_SUCCESS) program.kernel = cl::Kernel(program.program, "fused", &status);
  return status == CL_SUCCESS;
}

void Programs::build(Program& program, const std::string& source) {
  const TraceSpan span("build", "build from source");
  cl_int status = CL_SUCCESS;
  program.program = cl::Program(context_, source, false, &status);
  check(status, "creating a program", device_);
  const BuildResult result = runtime::build(program.program, device_, device_.build_options);
  if (result.status == CL_BUILD_PROGRAM_FAILURE) throw_build_error(device_.name, result.log, source);
  check(result.status, "building a program", device_);
  program.kernel = cl::Kernel(program.program, "fused", &status);
  check(status, "creating a kernel", device_);
  program.is_unsaved = disk_.enabled();
}

void Programs::save(Program& program) try {
  program.is_unsaved = false;
  if (const std::string binary = binary_of(program.program); !binary.empty())
    disk_.save(device_.identity + *program.source, binary);
} catch (const std::exception&) {
  // The next run builds it again.
}

void Programs::release() {
  const std::scoped_lock lock(mutex_);
  built_.clear();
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
