#pragma once

// What lies behind the public handles.

#include <memory>

#include "runtime/open.hpp"
#include "sinter/opencl/image.hpp"

namespace sinter::detail::opencl {

struct QueueState {
  QueueState(runtime::Context& owner, cl::CommandQueue commands, bool main)
      : context(owner), queue(std::move(commands)), is_main(main) {}
  /// Waits for the work.
  ~QueueState();
  QueueState(const QueueState&) = delete;
  QueueState& operator=(const QueueState&) = delete;

  runtime::Context& context;
  cl::CommandQueue queue;
  bool is_main;
};

struct EventState {
  cl::Event event;
  /// If set, the event is to be a marker on this context's main queue.
  runtime::Context* context = nullptr;
  std::once_flag marked;
};

struct ImageState {
  runtime::Context& context;
  std::shared_ptr<runtime::Buffer> memory;
  DType type;
  Shape shape;
  size_t dimensions;
  std::array<size_t, 3> region;
};

struct Access {
  static Event marker_when_needed(runtime::Context& context) {
    Event event;
    event.event_ = std::make_shared<EventState>();
    event.event_->context = &context;
    return event;
  }

  static const QueueState& state_of(const Queue& queue) { return *queue.state_; }
  static const ImageState& state_of(const Image& image) { return *image.state_; }
};

cl::Sampler sampler_for(runtime::Context& context, const Sampler& sampler);

}  // namespace sinter::detail::opencl
