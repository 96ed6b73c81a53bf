#include "sinter/opencl/queue.hpp"

#include <fmt/core.h>

#include "opencl/command.hpp"

namespace sinter {

opencl::QueueState::~QueueState() {
  if (is_main || runtime::is_forked()) return;
  queue.finish();
  runtime::Context::Open& open = context.open();
  const std::scoped_lock lock(open.mutex);
  std::erase_if(open.other_queues, [&](const cl::CommandQueue& other) { return other() == queue(); });
}

Event::Event(cl_event event) {
  if (event == nullptr) return;
  event_ = std::make_shared<opencl::EventState>();
  event_->event = cl::Event(event, true);
}

cl_event Event::native() const {
  if (!event_) return nullptr;
  if (runtime::Context* context = event_->context) {
    std::call_once(event_->marked, [&] {
      runtime::check(context->open().queue.enqueueMarkerWithWaitList(nullptr, &event_->event), "making an event",
                     context->device());
      context->flush();
    });
  }
  return event_->event();
}

void Event::wait() const {
  runtime::check_not_forked();
  cl_event event = native();
  if (event == nullptr) return;
  const cl_int status = clWaitForEvents(1, &event);
  // The work may have run on what an earlier command has failed to write.
  for (runtime::Context* context : runtime::opened_contexts()) context->open().log.check_all();
  if (status != CL_SUCCESS) throw DeviceError(fmt::format("the work of an event failed, with OpenCL error {}", status));
}

bool Event::is_done() const {
  return !event_ || runtime::ask<CL_EVENT_COMMAND_EXECUTION_STATUS>(cl::Event(native(), true)) <= CL_COMPLETE;
}

Event::Times Event::times() const {
  wait();
  const auto seconds = [&](cl_profiling_info which) {
    cl_ulong nanoseconds = 0;
    const cl_int status =
        event_ ? clGetEventProfilingInfo(native(), which, sizeof(nanoseconds), &nanoseconds, nullptr) : CL_SUCCESS;
    if (runtime::is_lack_of_resources(status)) runtime::check_query(status);
    if (status != CL_SUCCESS || (event_ && nanoseconds == 0))  // as rusticl answers
      throw Error("times: this event's queue keeps no times; run the work on a sinter::Queue that you have made");
    return static_cast<double>(nanoseconds) * 1e-9;
  };
  return {seconds(CL_PROFILING_COMMAND_QUEUED), seconds(CL_PROFILING_COMMAND_START), seconds(CL_PROFILING_COMMAND_END)};
}

void Event::on_completion(std::function<void(bool)> callback) const {
  using Callback = std::function<void(bool)>;
  if (!event_) return callback(true);
  auto owned = std::make_unique<Callback>(std::move(callback));
  const auto notify = [](cl_event /*event*/, cl_int status, void* data) noexcept {
    (*std::unique_ptr<Callback>(static_cast<Callback*>(data)))(status == CL_COMPLETE);
  };
  if (const cl_int status = clSetEventCallback(native(), CL_COMPLETE, notify, owned.get()); status != CL_SUCCESS)
    throw DeviceError(fmt::format("setting a callback failed, with OpenCL error {}", status));
  static_cast<void>(owned.release());  // NOLINT(bugprone-unused-return-value): the callback frees itself
}

Queue::Queue(QueueOrder order) {
  runtime::Context& context = runtime::current_context();
  runtime::Context::Open& open = context.open();
  const cl_command_queue_properties wanted =
      order == QueueOrder::out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
  const cl_command_queue_properties offered = runtime::ask<CL_DEVICE_QUEUE_PROPERTIES>(open.device.device);
  cl_int status = CL_SUCCESS;
  const cl::CommandQueue queue(open.context, open.device.device, CL_QUEUE_PROFILING_ENABLE | (wanted & offered),
                               &status);
  runtime::check(status, "creating a queue", open.device);
  state_ = std::make_shared<opencl::QueueState>(context, queue, false);
  const std::scoped_lock lock(open.mutex);
  open.other_queues.push_back(queue);
}

Queue Queue::of(const Device& device) {
  runtime::Context& context = detail::DeviceAccess::context_of(device);
  return Queue(std::make_shared<opencl::QueueState>(context, context.open().queue, true));
}

void Queue::finish() const {
  runtime::Context::Open& open = state_->context.open();
  runtime::check(state_->queue.finish(), "waiting for queued work", open.device);
  open.log.check_all();
}
cl_command_queue Queue::native() const { return state_->queue(); }

Event Queue::upload_bytes(DType type, const void* from, size_t count, detail::Handle& to, const After& after) const {
  opencl::Command command(state_->context, state_.get(), &after);
  const bool fits = to && static_cast<size_t>(detail::size_of(to)) == count;
  const opencl::BufferHandle buffer = fits && &to->context == &state_->context
                                          ? command.write(to, false)
                                          : command.write_new(to, type, fits ? detail::shape_of(to) : Shape{count});
  return Event(command.run(
      [&](cl_command_queue queue, cl_uint waits, const cl_event* list, cl_event* event) {
        if (!buffer) return clEnqueueMarkerWithWaitList(queue, waits, list, event);
        return clEnqueueWriteBuffer(queue, buffer->memory()(), CL_FALSE, 0, count * static_cast<size_t>(size_of(type)),
                                    from, waits, list, event);
      },
      "uploading")());
}

Event Queue::download_bytes(const detail::Handle& from, void* to, size_t count, const After& after) const {
  if (static_cast<size_t>(detail::size_of(from)) != count) {
    throw ShapeError(fmt::format("download: an array of shape {} has {} elements, not {}",
                                 to_string(detail::shape_of(from)), detail::size_of(from), count));
  }
  opencl::Command command(state_->context, state_.get(), &after);
  const opencl::BufferHandle buffer = command.read(from);
  return Event(command.run(
      [&](cl_command_queue queue, cl_uint waits, const cl_event* list, cl_event* event) {
        if (!buffer) return clEnqueueMarkerWithWaitList(queue, waits, list, event);
        return clEnqueueReadBuffer(queue, buffer->memory()(), CL_FALSE, 0, static_cast<size_t>(from->op.bytes()), to,
                                   waits, list, event);
      },
      "downloading")());
}

Event Queue::copy_bytes(const detail::Handle& from, detail::Handle& to, const After& after) const {
  opencl::Command command(state_->context, state_.get(), &after);
  const opencl::BufferHandle source = command.read(from);
  const opencl::BufferHandle target = command.write_new(to, from->op.type, from->op.shape);
  return Event(command.run(
      [&](cl_command_queue queue, cl_uint waits, const cl_event* list, cl_event* event) {
        if (!source) return clEnqueueMarkerWithWaitList(queue, waits, list, event);
        return clEnqueueCopyBuffer(queue, source->memory()(), target->memory()(), 0, 0,
                                   static_cast<size_t>(from->op.bytes()), waits, list, event);
      },
      "copying an array")());
}

}  // namespace sinter
