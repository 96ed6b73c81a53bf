#pragma once

#include <string>
#include <vector>

namespace sinter {
namespace detail::runtime {
class Context;
}

namespace detail {
struct DeviceAccess;
}

/// An OpenCL device. Copies refer to the same context, queue, pool and caches.
class Device {
 public:
  const std::string& name() const;
  bool is_gpu() const;

  friend bool operator==(const Device&, const Device&) = default;

 private:
  friend struct detail::DeviceAccess;
  explicit Device(detail::runtime::Context& context) : context_(&context) {}

  detail::runtime::Context* context_;
};

struct detail::DeviceAccess {
  static detail::runtime::Context& context_of(const Device& device) { return *device.context_; }
  static Device device_of(detail::runtime::Context& context) { return Device(context); }
};

/// While one lives, this thread's new arrays live on its device.
class [[nodiscard]] DeviceScope {
 public:
  explicit DeviceScope(const Device& device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  detail::runtime::Context* before_;
};

/// Every device of every platform, in the order by which `SINTER_DEVICE` numbers them.
std::vector<Device> devices();

/// Where new arrays live: that of a `DeviceScope`, else the one that `SINTER_DEVICE` names, else the best GPU, else the
/// CPU.
Device current_device();

}  // namespace sinter
