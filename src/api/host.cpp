#include "api/host.hpp"

#include <fmt/core.h>

#include "api/evaluation.hpp"
#include "base/host_memory.hpp"

namespace sinter::detail {

std::string host_bytes(int64_t count, std::string prefix) {
  with_host_memory(fmt::format("{} bytes", count), [&] { prefix.resize(prefix.size() + static_cast<size_t>(count)); });
  return prefix;
}

void allocate_on_host(void (*allocate)(void*), void* state) {
  with_host_memory("an array's elements", [&] { allocate(state); });
}

std::string download_bytes(const Handle& array, std::string prefix) {
  if (size_of(array) == 0) return prefix;
  // First, so that an array too large for the device fails there. A slice of a stored one is read where it lies.
  bring_into_memory(array);
  const size_t start = prefix.size();
  std::string bytes = host_bytes(array->op.bytes(), std::move(prefix));
  download(array, &bytes[start], static_cast<size_t>(size_of(array)), "download");
  return bytes;
}

Handle upload_to(const Device& device, DType type, const void* elements, const Shape& shape) {
  const DeviceScope scope(device);
  return upload(type, elements, static_cast<size_t>(element_count(shape)), shape);
}

Handle upload_reals(const Device& device, DType type, const std::vector<double>& values, const Shape& shape) {
  if (type == DType::f64) return upload_to(device, type, values.data(), shape);
  return upload_to(device, type, std::vector<float>(values.begin(), values.end()).data(), shape);
}

}  // namespace sinter::detail
