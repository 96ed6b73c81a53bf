#pragma once

// Built kernels, cached in memory and on disk by source, options, device and driver.
//
// Much of a build's time is the same for any program: 60 ms with NVIDIA's driver, and about 170 with PoCL, which reads
// its headers anew. Both build one program at a time, however many threads ask. So kernels that are needed together are
// built as one program.

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>

#include "base/source.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/driver.hpp"

namespace sinter::detail::runtime {

struct Program {
  cl::Program program;
  /// Of its kernels, until it is on disk.
  std::vector<std::string> sources{};
  /// It goes to the disk once they have all run: PoCL finishes compiling each only then.
  std::atomic<size_t> kernels_to_run = 0;
};

class BuiltKernel {
 public:
  std::string source;
  std::shared_ptr<Program> program;
  cl::Kernel kernel;
  /// Held from the first argument to the enqueue, since setting arguments is not thread-safe.
  std::mutex mutex;
  /// Its program waits for it to run.
  bool is_unsaved = false;
};

class Programs {
 public:
  Programs(const DeviceInfo& device, cl::Context context)
      : device_(device), context_(std::move(context)), disk_(DiskCache::from_environment()) {}

  /// A thread waits only for the builds of kernels that it needs.
  std::vector<std::shared_ptr<BuiltKernel>> get(std::span<const Source> sources);
  /// The binary of a program that has just this kernel.
  std::string binary_for(const std::string& source);

  /// To be called once the kernel's first launch has run. It does not throw.
  void note_first_run(BuiltKernel& kernel);
  void release();

  const DiskCache& disk() const { return disk_; }

 private:
  using Kernels = std::vector<std::shared_ptr<BuiltKernel>>;
  /// By their names on disk.
  using Loaded = std::unordered_map<std::string, std::shared_ptr<Program>>;

  Kernels load_or_build(const std::vector<const Source*>& sources);
  std::shared_ptr<BuiltKernel> load(const std::string& source, Loaded& loaded);
  cl::Program compile(const std::string& text);
  Kernels build(const std::vector<const Source*>& sources);

  const DeviceInfo& device_;
  cl::Context context_;
  DiskCache disk_;
  std::mutex mutex_;
  std::condition_variable has_built_;
  /// Null while a thread builds it.
  std::unordered_map<std::string, std::shared_ptr<BuiltKernel>> built_;
};

/// Empty if the driver gives none. Throws OutOfMemory if the host has too little room for the driver to be asked.
std::string binary_of(const cl::Program& program);

}  // namespace sinter::detail::runtime
