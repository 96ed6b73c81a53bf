#pragma once

#include <string>
#include <vector>

namespace sinter {
namespace runtime {
class Context;
}

/// An OpenCL device. Copies refer to the same context, queue, pool and caches.
class Device {
 public:
  const std::string& name() const;
  bool is_gpu() const;

  friend bool operator==(const Device&, const Device&) = default;

 private:
  friend std::vector<Device> devices();
  friend Device current_device();
  explicit Device(runtime::Context& context) : context_(&context) {}

  runtime::Context* context_;
};

/// Every device of every platform, in the order by which `SINTER_DEVICE` numbers them.
std::vector<Device> devices();

/// Where new arrays live: the device that `SINTER_DEVICE` names, else the best GPU, else the CPU.
Device current_device();

}  // namespace sinter
