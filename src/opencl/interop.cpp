#include "sinter/opencl/interop.hpp"

#include <fmt/core.h>

#include "api/record.hpp"
#include "opencl/command.hpp"

namespace sinter {

using detail::DeviceAccess;

cl_device_id native_device(const Device& device) { return DeviceAccess::context_of(device).device().device(); }
cl_context native_context(const Device& device) { return DeviceAccess::context_of(device).open().context(); }
cl_command_queue native_queue(const Device& device) { return DeviceAccess::context_of(device).open().queue(); }

Device adopt(cl_context context, cl_command_queue queue) {
  if (context == nullptr || queue == nullptr) throw Error("adopt: the context or the queue is null");
  const cl::CommandQueue commands(queue, true);
  if (runtime::ask<CL_QUEUE_CONTEXT>(commands)() != context) throw Error("adopt: the queue belongs to another context");
  if ((runtime::ask<CL_QUEUE_PROPERTIES>(commands) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
    throw Error("adopt: the queue runs out of order, and lazy work needs one that runs in order");
  return DeviceAccess::device_of(runtime::adopted_context(cl::Context(context, true), commands));
}

detail::Handle detail::wrap_memory(DType type, cl_mem memory, const Shape& shape) {
  check_shape(shape, "wrap");
  runtime::Context& context = runtime::current_context();
  const int64_t bytes = element_count(shape) * size_of(type);
  if (bytes == 0) return opencl::array_in(context, nullptr, type, shape);
  if (memory == nullptr) throw Error("wrap: the buffer is null");
  cl::Buffer buffer(memory, true);
  if (runtime::ask<CL_MEM_TYPE>(buffer) != CL_MEM_OBJECT_BUFFER ||
      (runtime::ask<CL_MEM_FLAGS>(buffer) & CL_MEM_WRITE_ONLY) != 0)
    throw Error("wrap: the memory is an image, or kernels may not read it");
  if (runtime::ask<CL_MEM_CONTEXT>(buffer)() != context.open().context())
    throw DeviceError(fmt::format("wrap: the buffer is not in the context of {}; adopt its own, and use a DeviceScope",
                                  context.name()));
  if (const size_t size = runtime::ask<CL_MEM_SIZE>(buffer); size < static_cast<size_t>(bytes))
    throw ShapeError(
        fmt::format("wrap: {}{} takes {} bytes, and the buffer has {}", name_of(type), to_string(shape), bytes, size));
  return opencl::array_in(context, std::make_shared<runtime::Buffer>(std::move(buffer)), type, shape);
}

Loan::Loan(const detail::LaunchArgument& array) {
  if (array.kind != detail::LaunchArgument::Kind::array) throw Error("Loan: only an array has memory to lend");
  auto& variable = *static_cast<detail::Handle*>(const_cast<void*>(array.data));
  if (detail::size_of(variable) == 0) return;
  opencl::Command command(variable->context, nullptr, nullptr);
  opencl::BufferHandle buffer = array.writes ? command.write(variable, array.reads) : command.read(variable);
  command.leave_to_caller();
  memory_ = opencl::memory_of(buffer);
  buffer_ = std::move(buffer);
}

}  // namespace sinter
