#pragma once

// Built kernels, cached in memory and on disk by source, options, device and driver.

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "runtime/disk_cache.hpp"
#include "runtime/driver.hpp"

namespace sinter::detail::runtime {

class Program {
 public:
  cl::Program program;
  cl::Kernel kernel;
  /// Held from the first argument to the enqueue, since setting arguments is not thread-safe.
  std::mutex mutex;
  const std::string* source = nullptr;
  /// Its binary is still to go to the disk cache.
  bool is_unsaved = false;
};

class Programs {
 public:
  Programs(const DeviceInfo& device, cl::Context context)
      : device_(device), context_(std::move(context)), disk_(DiskCache::from_environment()) {}

  Program& get(const std::string& source);

  /// To be called once the first launch has run: PoCL finishes compiling only then. It does not throw.
  void save(Program& program);
  void release();

  const DiskCache& disk() const { return disk_; }

 private:
  bool load(Program& program, const std::string& source);
  void build(Program& program, const std::string& source);

  const DeviceInfo& device_;
  cl::Context context_;
  DiskCache disk_;
  std::mutex mutex_;
  std::unordered_map<std::string, std::unique_ptr<Program>> built_;
};

/// Empty if the driver gives none. Throws OutOfMemory if the host has too little room for the driver to be asked.
std::string binary_of(const cl::Program& program);

}  // namespace sinter::detail::runtime
