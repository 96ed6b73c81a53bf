#include "runtime/programs.hpp"

#include <fmt/core.h>

#include "runtime/counters.hpp"
#include "runtime/trace.hpp"
#include "sinter/error.hpp"

namespace sinter::runtime {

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
  return *(built_[source] = std::move(program));
}

bool Programs::load(Program& program, const std::string& source) {
  const std::optional<std::string> binary = disk_.load(device_.identity + source);
  if (!binary) return false;
  const TraceSpan span("build", "load from the disk cache");
  cl_int status = CL_SUCCESS;
  program.program = cl::Program(context_, {device_.device}, {{binary->begin(), binary->end()}}, nullptr, &status);
  if (status == CL_SUCCESS) status = program.program.build(device_.build_options.c_str());
  if (status == CL_SUCCESS) program.kernel = cl::Kernel(program.program, "fused", &status);
  return status == CL_SUCCESS;
}

void Programs::build(Program& program, const std::string& source) {
  const TraceSpan span("build", "build from source");
  cl_int status = CL_SUCCESS;
  program.program = cl::Program(context_, source, false, &status);
  check(status, "creating a program", device_);
  status = program.program.build(device_.build_options.c_str());
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw BuildError(fmt::format("{} could not build a kernel:\n{}\nThe source:\n{}", device_.name,
                                 program.program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_.device), source));
  }
  check(status, "building a program", device_);
  program.kernel = cl::Kernel(program.program, "fused", &status);
  check(status, "creating a kernel", device_);
  if (disk_.enabled()) program.unsaved_source = source;
}

void Programs::save(Program& program) {
  const std::string source = std::exchange(program.unsaved_source, "");
  const std::vector<std::vector<unsigned char>> binaries = program.program.getInfo<CL_PROGRAM_BINARIES>();
  if (binaries.size() != 1 || binaries[0].empty()) return;
  disk_.save(device_.identity + source, {reinterpret_cast<const char*>(binaries[0].data()), binaries[0].size()});
}

}  // namespace sinter::runtime
