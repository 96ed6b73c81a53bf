#pragma once

// What the machine offers.

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "sinter/device.hpp"
#include "sinter/error.hpp"
#include "sinter/opencl/api.hpp"

namespace sinter {

enum class DeviceKind : std::uint8_t { cpu, gpu, accelerator };

struct Platform {
  std::string name, vendor, version;
  std::vector<Device> devices;

  struct Unusable {
    std::string name, reason;
  };
  /// Its devices that sinter cannot use, such as those without OpenCL 1.2.
  std::vector<Unusable> passed_over{};
};

struct DeviceProperties {
  std::string name, vendor, version, driver, platform;
  DeviceKind kind;
  /// The earlier entry of `devices()` that is the same hardware, offered by another platform.
  std::optional<std::size_t> same_as;
  int compute_units;
  std::int64_t max_group_size;
  std::array<std::int64_t, 3> max_group_extents;
  std::int64_t memory_bytes, local_memory_bytes, max_buffer_bytes;
  bool has_fp64, has_fp16, has_images, takes_spirv, runs_out_of_order;
  std::vector<std::string> extensions;

  bool has_extension(const std::string& extension) const;
};

std::vector<Platform> platforms();
std::vector<Device> devices(DeviceKind kind);
DeviceProperties properties(const Device& device);

/// Why new arrays live where they do, outside any `DeviceScope`.
std::string why_chosen();

namespace detail {
std::string query_bytes(const Device& device, cl_device_info what);
}  // namespace detail

/// Any answer of `clGetDeviceInfo`, as a string, a vector or a value. A type of another size is an error.
template <class T>
T query(const Device& device, cl_device_info what) {
  const std::string bytes = detail::query_bytes(device, what);
  if constexpr (std::is_same_v<T, std::string>) {
    return bytes.substr(0, bytes.find('\0'));
  } else {
    T answer{};
    void* data = &answer;
    std::size_t size = sizeof(T);
    if constexpr (requires { answer.resize(0); }) {
      answer.resize(bytes.size() / sizeof(answer[0]));
      data = answer.data();
      size = answer.size() * sizeof(answer[0]);
    }
    if (size != bytes.size())
      throw Error("query: the answer has " + std::to_string(bytes.size()) + " bytes, which do not fit the type");
    if (size > 0) std::memcpy(data, bytes.data(), size);
    return answer;
  }
}

/// Waits for all work, and frees pooled and pinned memory, plans and built programs. Arrays, and the `Program`s that
/// are still held, go on working.
void release_cached_resources();

}  // namespace sinter
