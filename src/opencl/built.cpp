#include "opencl/built.hpp"

#include <fmt/core.h>

#include <list>

#include "runtime/build.hpp"
#include "runtime/counters.hpp"
#include "runtime/trace.hpp"

namespace sinter::detail::opencl {
namespace {

/// Programs that nothing holds any more are kept up to this many, in case their source comes again.
constexpr size_t max_kept_programs = 128;

struct Kept {
  const runtime::Context* context;
  std::string key;
  std::shared_ptr<Built> built;
};

struct MemoryCache {
  std::mutex mutex;
  std::list<Kept> newest_first;
};

MemoryCache& memory_cache() {
  static MemoryCache& only = *new MemoryCache;
  return only;
}

/// The extension's entry serves OpenCL 1.2, and drivers of later versions offer it too.
clCreateProgramWithILKHR_fn spirv_entry(const runtime::DeviceInfo& device) {
  return reinterpret_cast<clCreateProgramWithILKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(device.platform, "clCreateProgramWithILKHR"));
}

class ProgramBuilder {
 public:
  ProgramBuilder(runtime::Context& context, const Source& source)
      : open_(context.open()),
        device_(open_.device),
        source_(source),
        flags_(device_.user_build_options + source.flags) {}

  /// Another format of an entry needs another number.
  std::string key() const { return fmt::format("{}user program 2 {}\n{}", device_.identity, flags_, source_.text); }

  std::shared_ptr<Built> from_disk() const {
    std::optional<std::string> entry = open_.programs.disk().load(key());
    const std::optional<Signatures> signatures = entry ? deserialize(*entry) : std::nullopt;
    if (!signatures) return nullptr;
    cl_int status = CL_SUCCESS;
    cl::Program program(open_.context, {device_.device}, {{entry->begin(), entry->end()}}, nullptr, &status);
    if (status != CL_SUCCESS || runtime::build(program, device_, flags_).status != CL_SUCCESS) return nullptr;
    ++runtime::counters.disk_hits;
    return with_kernels(program, *signatures);
  }

  std::shared_ptr<Built> from_source() const {
    const runtime::TraceSpan span("build", "build from source");
    cl::Program program = source_.is_spirv ? load_spirv() : create(source_.text);
    runtime::BuildResult result = runtime::build(program, device_, flags_ + " -cl-kernel-arg-info");
    // NVIDIA cannot describe a kernel that has no parameters, and then fails. Such a program's types go unchecked.
    if (result.log.find("ptxas") != std::string::npos) result = runtime::build(program, device_, flags_);
    if (result.status == CL_INVALID_BUILD_OPTIONS)
      result.log = fmt::format("it does not take the flags {}\n{}", flags_, result.log);
    if (result.status == CL_BUILD_PROGRAM_FAILURE || result.status == CL_INVALID_BUILD_OPTIONS)
      runtime::throw_build_error(device_.name, result.log, source_.is_spirv ? "SPIR-V" : source_.text);
    runtime::check(result.status, "building a program", device_);
    ++runtime::counters.compiles;

    const Signatures signatures = read_signatures(program, open_, [&](const std::string& more) {
      if (source_.is_spirv) return std::optional<cl::Program>();
      cl::Program longer = create(source_.text + more);
      const cl_int status = runtime::build(longer, device_, flags_).status;
      if (status != CL_BUILD_PROGRAM_FAILURE) runtime::check(status, "building a program", device_);
      return status == CL_SUCCESS ? std::optional(longer) : std::nullopt;
    });
    save(program, signatures);
    return with_kernels(program, signatures);
  }

 private:
  void save(const cl::Program& program, const Signatures& signatures) const try {
    if (const runtime::DiskCache& disk = open_.programs.disk(); disk.enabled())
      disk.save(key(), serialize(signatures) + runtime::binary_of(program));
  } catch (const std::exception&) {
    // The next run builds it again.
  }

  cl::Program create(const std::string& text) const {
    cl_int status = CL_SUCCESS;
    cl::Program program(open_.context, text, false, &status);
    runtime::check(status, "creating a program", device_);
    return program;
  }

  cl::Program load_spirv() const {
    if (!takes_spirv(device_)) throw DeviceError(fmt::format("{} takes no SPIR-V: give it OpenCL C", device_.name));
    cl_int status = CL_SUCCESS;
    cl::Program program(spirv_entry(device_)(open_.context(), source_.text.data(), source_.text.size(), &status));
    if (status == CL_INVALID_VALUE)
      throw BuildError(fmt::format("{} refused the SPIR-V module as malformed", device_.name));
    runtime::check(status, "reading SPIR-V", device_);
    return program;
  }

  std::shared_ptr<Built> with_kernels(const cl::Program& program, const Signatures& signatures) const {
    auto built = std::make_shared<Built>();
    built->program = program;
    for (const auto& [name, parameters] : signatures) {
      BuiltKernel& each = built->kernels[name];
      cl_int status = CL_SUCCESS;
      each.kernel = cl::Kernel(program, name.c_str(), &status);
      runtime::check(status, "creating a kernel", device_);
      each.parameters = parameters;
      const auto read = [&](cl_kernel_work_group_info what, auto& answer) {
        runtime::check_query(
            clGetKernelWorkGroupInfo(each.kernel(), device_.device(), what, sizeof(answer), &answer, nullptr));
      };
      read(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, each.required_group);
      read(CL_KERNEL_WORK_GROUP_SIZE, each.max_group_size);
      cl_ulong taken = 0;
      read(CL_KERNEL_LOCAL_MEM_SIZE, taken);
      const cl_ulong local = runtime::ask<CL_DEVICE_LOCAL_MEM_SIZE>(device_.device);
      each.spare_local_bytes = local - std::min(local, taken);
    }
    return built;
  }

  runtime::Context::Open& open_;
  const runtime::DeviceInfo& device_;
  const Source& source_;
  std::string flags_;
};

}  // namespace

std::shared_ptr<Built> ProgramState::build_for(runtime::Context& context) const {
  const ProgramBuilder builder(context, source);
  std::string key = builder.key();
  MemoryCache& cache = memory_cache();
  const std::scoped_lock lock(cache.mutex);
  std::list<Kept>& kept = cache.newest_first;
  const auto known = std::find_if(kept.begin(), kept.end(),
                                  [&](const Kept& each) { return each.context == &context && each.key == key; });
  if (known != kept.end()) {
    kept.splice(kept.begin(), kept, known);
  } else {
    std::shared_ptr<Built> built = builder.from_disk();
    kept.push_front({&context, std::move(key), built ? std::move(built) : builder.from_source()});
    if (kept.size() > max_kept_programs) kept.pop_back();
  }
  return kept.front().built;
}

Built& ProgramState::built_for(runtime::Context& context) {
  if (&context == &home) return *at_home_;
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Built>& built = elsewhere_[&context];
  if (!built) built = build_for(context);
  return *built;
}

bool takes_spirv(const runtime::DeviceInfo& device) {
  std::string versions;
  if (const cl_int status = device.device.getInfo(CL_DEVICE_IL_VERSION_KHR, &versions);
      runtime::is_lack_of_resources(status))
    runtime::check_query(status);
  return versions.find("SPIR-V") != std::string::npos && spirv_entry(device) != nullptr;
}

void forget_built_programs() {
  const std::scoped_lock lock(memory_cache().mutex);
  memory_cache().newest_first.clear();
}

}  // namespace sinter::detail::opencl
