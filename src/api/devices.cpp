#include "api/derivatives/marks.hpp"
#include "api/host.hpp"
#include "api/record.hpp"
#include "sinter/device.hpp"

namespace sinter {

using detail::DeviceAccess;

const std::string& Device::name() const { return context_->name(); }
bool Device::is_gpu() const { return context_->is_gpu(); }

std::vector<Device> devices() {
  std::vector<Device> all;
  for (runtime::Context* context : runtime::all_contexts()) all.push_back(DeviceAccess::device_of(*context));
  return all;
}

Device current_device() { return DeviceAccess::device_of(runtime::current_context()); }

DeviceScope::DeviceScope(const Device& device)
    : before_(runtime::exchange_scoped_context(&DeviceAccess::context_of(device))) {}
DeviceScope::~DeviceScope() { runtime::exchange_scoped_context(before_); }

Device detail::device_of(const Handle& array) {
  return array ? DeviceAccess::device_of(array->context) : current_device();
}

// Contexts share no memory, so the way leads through the host.
detail::Handle detail::to_device(Handle array, const Device& device) {
  if (device_of(array) == device) return array;
  return without_derivative(upload_to(device, array->op.type, download_bytes(array).data(), array->op.shape), {array},
                            "to_device");
}

}  // namespace sinter
