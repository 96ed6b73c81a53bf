#include "runtime/context.hpp"

#include <deque>

#include "runtime/blas.hpp"
#include "runtime/counters.hpp"
#include "runtime/driver.hpp"
#include "runtime/pool.hpp"
#include "runtime/programs.hpp"
#include "runtime/trace.hpp"
#include "runtime/transfers.hpp"
#include "sinter/error.hpp"

namespace sinter::runtime {
namespace {

/// The host runs at most twice this many launches ahead, so that a long loop does not fill the driver's memory.
constexpr std::int64_t launches_per_mark = 256;

struct Registry {
  std::mutex mutex;
  std::vector<Context*> opened;
};

Registry& registry() {
  static Registry& only = *new Registry;
  return only;
}

/// Work that is still queued at exit can crash a driver, and `atexit` is too late to finish it. The destructors of a
/// thread's own variables run before any global's.
void finish_when_thread_ends() {
  struct Guard {
    ~Guard() {
      try {
        finish_all();
      } catch (const Error&) {
        // Nobody is left to tell.
      }
    }
  };
  thread_local const Guard guard;
}

struct TracedLaunch {
  cl::Event event;
  std::string label;
  double queued;
};

}  // namespace

struct Context::Open {
  Open(const DeviceInfo& device, const Target& target, const cl::Context& context, const cl::CommandQueue& commands)
      : queue(commands),
        pool(device, context, commands, target.max_buffer_bytes),
        transfers(device, context, commands),
        programs(device, context) {}

  /// Takes the launches that have ended into the trace.
  void trace_launches() {
    const std::scoped_lock lock(mutex);
    for (; !traced.empty() && traced.front().event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE;
         traced.pop_front()) {
      const TracedLaunch& launch = traced.front();
      const auto since_queued = [&](cl_ulong time) {
        return static_cast<double>(time - launch.event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>()) / 1000;
      };
      const double start = since_queued(launch.event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
      const double end = since_queued(launch.event.getProfilingInfo<CL_PROFILING_COMMAND_END>());
      trace_event("kernel", launch.label, launch.queued + start, end - start, true);
    }
  }

  cl::CommandQueue queue;
  Pool pool;
  Transfers transfers;
  Programs programs;
  std::atomic<std::int64_t> launches = 0;
  std::mutex mutex;  // for what follows
  cl::Event mark;
  std::deque<TracedLaunch> traced;
};

Context::Context(const DeviceInfo& device, const Target& target) : device_(device), target_(target) {}

const std::string& Context::name() const { return device_.name; }
bool Context::is_gpu() const { return device_.is_gpu; }

Context::Open& Context::open() {
  if (Open* ready = open_.load(std::memory_order_acquire)) return *ready;
  const std::scoped_lock lock(registry().mutex);
  if (open_ == nullptr) {
    cl_int status = CL_SUCCESS;
    const cl::Context context(device_.device, nullptr, nullptr, nullptr, &status);
    check(status, "creating a context", device_);
    const cl::CommandQueue queue(context, device_.device, tracing() ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    check(status, "creating a queue", device_);
    open_ = new Open(device_, target_, context, queue);
    registry().opened.push_back(this);
  }
  return *open_;
}

std::shared_ptr<Buffer> Context::allocate(std::int64_t bytes, Holds holds) {
  ++allocations_;
  return open().pool.allocate(bytes, holds);
}

void Context::upload(Buffer& buffer, const void* data, std::int64_t bytes) {
  finish_when_thread_ends();
  const TraceSpan span("copy", "upload");
  open().transfers.upload(buffer.memory(), static_cast<const char*>(data), static_cast<size_t>(bytes));
}

void Context::clear(Buffer& buffer, std::int64_t bytes) {
  const std::vector<char> zeros(static_cast<size_t>(bytes));
  open().transfers.upload(buffer.memory(), zeros.data(), zeros.size());
}

void Context::download(const Buffer& buffer, std::int64_t offset, void* data, std::int64_t bytes) {
  const TraceSpan span("copy", "wait and download");
  open().transfers.download(buffer.memory(), static_cast<size_t>(offset), static_cast<char*>(data),
                            static_cast<size_t>(bytes));
  if (tracing()) open().trace_launches();
}

Program& Context::program(const std::string& source) { return open().programs.get(source); }

void Context::launch(Program& program, std::span<const KernelArgument> arguments, std::int64_t groups, int group_size,
                     const std::string& label) {
  finish_when_thread_ends();
  Open& state = open();
  const std::scoped_lock lock(program.mutex);
  cl_uint index = 0;
  for (const KernelArgument& argument : arguments) {
    check(argument.buffer != nullptr
              ? program.kernel.setArg(index, argument.buffer->memory())
              : program.kernel.setArg(index, static_cast<size_t>(argument.bytes), &argument.bits),
          "setting an argument", device_);
    ++index;
  }
  const bool marks = ++state.launches % launches_per_mark == 0;
  const bool saves = !program.unsaved_source.empty();
  const double queued = tracing() ? trace_clock() : 0;
  cl::Event event;
  check(state.queue.enqueueNDRangeKernel(program.kernel, cl::NullRange, static_cast<size_t>(groups * group_size),
                                         static_cast<size_t>(group_size), nullptr,
                                         marks || saves || tracing() ? &event : nullptr),
        "launching a kernel", device_);
  ++counters.launches;

  // The launch stands, so nothing below may throw. A failure shows at the next wait.
  if (saves && event.wait() == CL_SUCCESS) state.programs.save(program);
  if (tracing()) {
    state.trace_launches();
    const std::scoped_lock events(state.mutex);
    state.traced.push_back({event, label, queued});
  }
  if (marks) {
    const std::scoped_lock events(state.mutex);
    if (state.mark() != nullptr) state.mark.wait();
    state.mark = event;
  }
}

void Context::multiply(const Product& product, const Buffer& left, const Buffer& right, Buffer& result) {
  finish_when_thread_ends();
  const TraceSpan span("kernel", "queue a matrix product");
  runtime::multiply(product, left, right, result, open().pool, open().queue(), device_);
  ++counters.launches;
}

void Context::flush() { open().queue.flush(); }

void Context::finish() {
  check(open().queue.finish(), "waiting for queued work", device_);
  if (tracing()) open().trace_launches();
}

void finish_all() {
  for (size_t next = 0;; ++next) {
    std::unique_lock lock(registry().mutex);
    if (next == registry().opened.size()) return;
    Context& context = *registry().opened[next];
    lock.unlock();
    context.finish();
  }
}

}  // namespace sinter::runtime
