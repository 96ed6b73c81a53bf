#pragma once

// Sharing a device and its memory with other OpenCL code. docs/opencl.md has the rules of ownership.

#include <memory>

#include "sinter/opencl/arguments.hpp"

namespace sinter {

/// sinter's own objects. They stay valid until the process ends, and are not the caller's to release.
cl_device_id native_device(const Device& device);
cl_context native_context(const Device& device);
cl_command_queue native_queue(const Device& device);

/// A device whose work runs in your context and on your queue, which must be in order. sinter retains both for good.
Device adopt(cl_context context, cl_command_queue queue);

namespace detail {
Handle wrap_memory(DType type, cl_mem memory, const Shape& shape);
}  // namespace detail

/// Your buffer as an array of the current device, with no copy. sinter retains it, and never writes to it.
template <class T>
Array<T> wrap(cl_mem memory, const Shape& shape) {
  return detail::wrap<T>(detail::wrap_memory(detail::dtype_of<T>, memory, shape));
}

/// A loan of an array's memory, for work that you put on `native_queue` while the loan lasts.
class Loan {
 public:
  /// Only to read.
  template <class T>
  explicit Loan(const Array<T>& array) : Loan(in(array)) {}
  /// `Loan(out(a))` or `Loan(inout(a))`, to write. Leave `a` alone until the writing has been queued.
  explicit Loan(const detail::LaunchArgument& array);

  /// Not the caller's to release. Null for an empty array.
  cl_mem get() const { return memory_; }

 private:
  std::shared_ptr<void> buffer_;
  cl_mem memory_ = nullptr;
};

}  // namespace sinter
