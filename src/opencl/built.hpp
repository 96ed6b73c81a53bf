#pragma once

// Users' programs as they are built for a device, cached in memory and on disk.

#include <map>
#include <memory>
#include <mutex>

#include "opencl/reflection.hpp"
#include "opencl/source.hpp"

namespace sinter::detail::opencl {

struct BuiltKernel {
  cl::Kernel kernel;
  std::vector<Parameter> parameters;
  /// The group that its source requires, or zeros; the most items in one; and the local memory left for arguments.
  std::array<size_t, 3> required_group{};
  size_t max_group_size = 0;
  size_t spare_local_bytes = 0;
  /// Held from the first argument to the enqueue, since setting arguments is not thread-safe.
  std::mutex mutex;
};

struct Built {
  cl::Program program;
  std::map<std::string, BuiltKernel, std::less<>> kernels;
};

/// What a `Program` shares with its kernels.
class ProgramState {
 public:
  explicit ProgramState(Source from)
      : source(std::move(from)), home(runtime::current_context()), at_home_(build_for(home)) {}

  Built& built_for(runtime::Context& context);

  const Source source;
  runtime::Context& home;

 private:
  std::shared_ptr<Built> build_for(runtime::Context& context) const;

  const std::shared_ptr<Built> at_home_;
  std::mutex mutex_;
  std::map<const runtime::Context*, std::shared_ptr<Built>> elsewhere_;
};

bool takes_spirv(const runtime::DeviceInfo& device);
/// Empties the cache in memory.
void forget_built_programs();

}  // namespace sinter::detail::opencl
