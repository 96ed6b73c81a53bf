#pragma once

// One piece of work on arrays, on any queue. It keeps value semantics, and the order against all other work.

#include <functional>
#include <vector>

#include "graph/node.hpp"
#include "opencl/access.hpp"

namespace sinter::detail::opencl {

using graph::Handle;
using BufferHandle = std::shared_ptr<runtime::Buffer>;

class Command {
 public:
  /// With no queue, it runs on the main one.
  Command(runtime::Context& context, const QueueState* queue, const After* after);

  /// Each of these evaluates what it must, and gives null for an empty array. Complex parts are interleaved.
  BufferHandle read(const Handle& array);
  /// A copy, for work that may write to it.
  BufferHandle read_copy(const Handle& array);
  /// Memory that only `variable` will see. It is the array's own if nothing else can see that, and that includes what
  /// has been passed to `read` already. The variable changes in `commit`.
  BufferHandle write(Handle& variable, bool keeps_values);
  BufferHandle write_new(Handle& variable, DType type, const Shape& shape);
  BufferHandle use(BufferHandle buffer, bool writes);

  using Enqueue = std::function<cl_int(cl_command_queue queue, cl_uint waits, const cl_event* list, cl_event* event)>;
  /// Queues the work, and commits. There is no event if neither the caller, the queue nor the command log needs one.
  cl::Event run(const Enqueue& enqueue, const char* doing, bool needs_event = true);
  /// For work that the caller queues on the main queue.
  void leave_to_caller();

 private:
  struct Use {
    BufferHandle buffer;
    bool writes;
  };
  struct Result {
    Handle* variable;
    Handle array;
  };

  BufferHandle copy_of(const BufferHandle& buffer, int64_t bytes);
  void commit();

  runtime::Context& context_;
  const QueueState* other_queue_;
  std::vector<cl::Event> waits_;
  std::vector<Use> uses_;
  std::vector<Result> results_;
};

inline cl_mem memory_of(const BufferHandle& buffer) { return buffer ? buffer->memory()() : nullptr; }

/// The array whose elements, complex ones interleaved, are in the buffer.
Handle array_in(runtime::Context& context, BufferHandle buffer, DType type, const Shape& shape);

}  // namespace sinter::detail::opencl
