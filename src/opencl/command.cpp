#include "opencl/command.hpp"

#include "api/complex.hpp"
#include "api/derivatives/marks.hpp"

namespace sinter::detail::opencl {

Handle array_in(runtime::Context& context, BufferHandle buffer, DType type, const Shape& shape) {
  if (is_complex(type))
    return detail::from_interleaved(
        array_in(context, std::move(buffer), detail::part_of(type), {2 * element_count(shape)}), shape);
  Handle node = detail::record(context, {ops::Input{}, type, shape});
  if (buffer) node->store(std::move(buffer));
  return node;
}

Command::Command(runtime::Context& context, const QueueState* queue, const After* after)
    : context_(context), other_queue_(queue != nullptr && !queue->is_main ? queue : nullptr) {
  for (size_t i = 0; after != nullptr && i < after->events.size(); ++i) {
    if (cl_event event = after->events[i].native()) waits_.emplace_back(event, true);
  }
}

BufferHandle Command::use(BufferHandle buffer, bool writes) {
  if (buffer) uses_.push_back({buffer, writes});
  return buffer;
}

BufferHandle Command::read(const Handle& array) {
  if (detail::size_of(array) == 0) return nullptr;
  detail::check_same_device(context_, array->context);
  detail::refuse_derivative(array, "a command of OpenCL");
  return use(lazy::buffer_of(is_complex(array->op.type) ? detail::interleaved(array) : array), false);
}

BufferHandle Command::copy_of(const BufferHandle& buffer, int64_t bytes) {
  runtime::Context::Open& open = context_.open();
  BufferHandle copy = context_.allocate(bytes);
  cl::Event event;
  runtime::check(open.queue.enqueueCopyBuffer(open.memory_of(*buffer), copy->memory(), 0, 0, static_cast<size_t>(bytes),
                                              nullptr, &event),
                 "copying an array", open.device);
  open.log.add(std::move(event), {{{buffer->id(), false}, {copy->id(), true}}});
  return copy;
}

BufferHandle Command::read_copy(const Handle& array) {
  const BufferHandle buffer = read(array);
  return buffer ? use(copy_of(buffer, array->op.bytes()), true) : nullptr;
}

BufferHandle Command::write(Handle& variable, bool keeps_values) {
  if (detail::size_of(variable) == 0) return nullptr;
  detail::check_same_device(context_, variable->context);
  const DType type = variable->op.type;
  const Shape shape = variable->op.shape;
  if (!keeps_values && !lazy::is_stored(variable)) return write_new(variable, type, shape);

  if (keeps_values) detail::refuse_derivative(variable, "a command of OpenCL");
  Handle stored = is_complex(type) ? detail::interleaved(variable) : nullptr;
  const Handle& owner = stored ? stored : variable;
  BufferHandle buffer = lazy::buffer_of(owner);
  if (graph::count_references(*owner) > 1 || buffer.use_count() > 2 || runtime::is_borrowed(*buffer))
    buffer = keeps_values ? copy_of(buffer, variable->op.bytes()) : context_.allocate(variable->op.bytes());
  // A new node even for the same buffer, since what is known of the old one may cease to hold.
  results_.push_back({&variable, array_in(context_, buffer, type == DType::boolean ? DType::u8 : type, shape)});
  results_.back().array = detail::cast(std::move(results_.back().array), type);  // any byte but 0 is true
  return use(std::move(buffer), true);
}

BufferHandle Command::write_new(Handle& variable, DType type, const Shape& shape) {
  const int64_t bytes = element_count(shape) * size_of(type);
  BufferHandle buffer = bytes > 0 ? context_.allocate(bytes) : nullptr;
  results_.push_back(
      {&variable, detail::cast(array_in(context_, buffer, type == DType::boolean ? DType::u8 : type, shape), type)});
  return use(std::move(buffer), true);
}

cl::Event Command::run(const Enqueue& enqueue, const char* doing, bool needs_event) {
  runtime::finish_when_thread_ends();
  runtime::Context::Open& open = context_.open();
  std::vector<runtime::CommandLog::Access> accesses;
  accesses.reserve(uses_.size());
  for (const Use& use : uses_) {
    open.log.check_known(use.buffer->id());
    accesses.push_back({use.buffer->id(), use.writes});
    if (other_queue_ != nullptr) use.buffer->add_waits(use.writes, waits_);
    if (other_queue_ == nullptr) open.memory_of(*use.buffer);
  }
  if (other_queue_ != nullptr) {
    // The main queue keeps no events, so all that it has been given comes first. That covers recycled memory too.
    runtime::check(open.queue.enqueueMarkerWithWaitList(nullptr, &waits_.emplace_back()), doing, open.device);
    open.queue.flush();
  }
  const cl::CommandQueue& queue = other_queue_ != nullptr ? other_queue_->queue : open.queue;
  const bool is_watched = needs_event || other_queue_ != nullptr || open.log.needs_events();
  cl::Event event;
  runtime::check(enqueue(queue(), static_cast<cl_uint>(waits_.size()), waits_.empty() ? nullptr : &waits_[0](),
                         is_watched ? &event() : nullptr),
                 doing, open.device);
  queue.flush();
  open.log.add(event, accesses);
  for (size_t i = 0; other_queue_ != nullptr && i < uses_.size(); ++i)
    uses_[i].buffer->note_use(uses_[i].writes, event);
  commit();
  return event;
}

void Command::leave_to_caller() {
  runtime::finish_when_thread_ends();
  for (const Use& use : uses_) context_.open().memory_of(*use.buffer);
  commit();
}

void Command::commit() {
  for (Result& result : results_) *result.variable = std::move(result.array);
}

}  // namespace sinter::detail::opencl
