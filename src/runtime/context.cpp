#include "runtime/context.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

#include "base/host_memory.hpp"
#include "runtime/counters.hpp"
#include "runtime/open.hpp"
#include "runtime/trace.hpp"
#include "runtime/waits.hpp"
#include "sinter/error.hpp"

namespace sinter::detail::runtime {
namespace {

/// At each mark, the host waits for the one before.
constexpr std::int64_t launches_per_mark = max_launches_ahead / 2;

cl::CommandQueue new_queue(const cl::Context& context, const DeviceInfo& device) {
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(context, device.device, tracing() ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
  check(status, "creating a queue", device);
  return queue;
}

struct Registry {
  std::mutex mutex;
  std::vector<Context*> opened;
};

Registry& registry() {
  static Registry& only = *new Registry;
  return only;
}

void release_pools_on_host() {
  if (is_forked()) return;
  for (Context* context : opened_contexts()) {
    if (!context->device().shares_host_memory || !context->open().pool.release()) continue;
    // PoCL 7 gives a buffer's memory back a moment later, on a thread of its own.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

/// The specification has each of these for a group that is too large for the kernel.
bool refuses_group(cl_int status) {
  return status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE || status == CL_OUT_OF_RESOURCES;
}

}  // namespace

// `atexit` is too late. The destructors of a thread's own variables run before any global's.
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

bool Context::Open::counts_to_mark() { return ++launches % launches_per_mark == 0; }

void Context::Open::note_launch(const cl::Event& event, bool marks, const std::string& label, double queued) {
  if (tracing()) {
    trace_launches();
    const std::scoped_lock lock(mutex);
    traced.push_back({event, label, queued});
  }
  if (marks) {
    std::unique_lock lock(mutex);
    const cl::Event earlier = std::exchange(mark, event);
    lock.unlock();
    if (earlier() != nullptr) wait_for(earlier, queue, device);
  }
}

void Context::Open::await_launches() {
  prepare_to_wait();
  if (const std::int64_t count = launches; count != launches_awaited) {
    let_drain(queue, device);
    launches_awaited = count;
  }
}

void Context::Open::trace_launches() {
  const std::scoped_lock lock(mutex);
  for (; !traced.empty() && is_done(traced.front().event); traced.pop_front()) {
    const TracedLaunch& launch = traced.front();
    std::array<cl_ulong, 3> times{};
    if (launch.event.getProfilingInfo(CL_PROFILING_COMMAND_QUEUED, &times[0]) != CL_SUCCESS ||
        launch.event.getProfilingInfo(CL_PROFILING_COMMAND_START, &times[1]) != CL_SUCCESS ||
        launch.event.getProfilingInfo(CL_PROFILING_COMMAND_END, &times[2]) != CL_SUCCESS)
      continue;  // as on an adopted queue that keeps no times
    const double start = static_cast<double>(times[1] - times[0]) / 1000;
    const double end = static_cast<double>(times[2] - times[0]) / 1000;
    trace_event("kernel", launch.label, launch.queued + start, end - start, number);
  }
}

Context::Context(const DeviceInfo& device, const Target& target) : device_(device), target_(target) {
  note_driver_in_use();
  set_idle_memory_releaser(release_pools_on_host);
}

const std::string& Context::name() const { return device_.name; }
bool Context::is_gpu() const { return device_.is_gpu; }
bool Context::is_dry() const { return device_.is_dry(); }

size_t Context::number() const {
  if (is_dry()) return SIZE_MAX;
  const std::vector<Context*>& all = all_contexts();
  return static_cast<size_t>(std::find(all.begin(), all.end(), this) - all.begin());
}

std::string Context::label() const {
  return number() < all_contexts().size() ? fmt::format("device {} ({})", number(), name())
                                          : fmt::format("an adopted context of {}", name());
}

Context::Open& Context::open() {
  check_not_forked();
  if (Open* ready = open_.load(std::memory_order_acquire)) return *ready;
  const std::scoped_lock lock(registry().mutex);
  if (open_ == nullptr) {
    cl_int status = CL_SUCCESS;
    const cl::Context context(device_.device, nullptr, nullptr, nullptr, &status);
    check(status, "creating a context", device_);
    open_ = new Open(*this, context, new_queue(context, device_));
    registry().opened.push_back(this);
  }
  return *open_;
}

void Context::open_as(Open* state) {
  const std::scoped_lock lock(registry().mutex);
  open_ = state;
  registry().opened.push_back(this);
}

Context& Context::described_as(const Target& target) {
  const cl::CommandQueue queue = is_dry() ? cl::CommandQueue() : new_queue(open().context, device_);
  Context& other = *new Context(device_, target);
  other.open_as(new Open(other, open().context, queue));
  return other;
}

std::shared_ptr<Buffer> Context::allocate(std::int64_t bytes, Holds holds) {
  return open().pool.allocate(bytes, holds);
}

Usage Context::usage() const {
  const Open* state = open_.load(std::memory_order_acquire);
  return state != nullptr ? state->pool.usage() : Usage();
}

void Context::check_fits(std::int64_t bytes) const { check_within_limit(bytes, target_.max_buffer_bytes, device_); }

void Context::upload(Buffer& buffer, const void* data, std::int64_t bytes) {
  if (is_dry()) return;
  finish_when_thread_ends();
  const TraceSpan span("copy", "upload");
  Open& state = open();
  if (state.transfers.waits_to_upload(static_cast<size_t>(bytes))) state.await_launches();
  for (cl::Event& event :
       state.transfers.upload(state.memory_of(buffer), static_cast<const char*>(data), static_cast<size_t>(bytes)))
    state.log.add(std::move(event), {{{buffer.id(), true}}});
}

void Context::clear(Buffer& buffer, std::int64_t bytes) {
  upload(buffer, std::vector<char>(static_cast<size_t>(bytes)).data(), bytes);
}

bool Context::is_lost(const Buffer& buffer) { return open().log.is_lost(buffer.id()); }

void Context::download(const Buffer& buffer, std::int64_t offset, void* data, std::int64_t bytes) {
  if (is_dry()) {
    *static_cast<char*>(std::memset(data, 0, static_cast<size_t>(bytes))) = 1;
    return;
  }
  const TraceSpan span("copy", "wait and download");
  open().await_launches();
  open().transfers.download(open().memory_of(buffer), static_cast<size_t>(offset), static_cast<char*>(data),
                            static_cast<size_t>(bytes));
  if (tracing()) open().trace_launches();
  open().log.check(buffer.id());
}

std::vector<std::shared_ptr<BuiltKernel>> Context::kernels(std::span<const Source> sources) {
  return open().programs.get(sources);
}

void Context::launch(BuiltKernel& built, std::span<const KernelArgument> arguments, const Groups& grid,
                     const std::string& label) {
  finish_when_thread_ends();
  Open& state = open();
  const std::scoped_lock lock(built.mutex);
  std::vector<CommandLog::Access> accesses;
  accesses.reserve(arguments.size());
  cl_uint index = 0;
  for (const KernelArgument& argument : arguments) {
    check(argument.buffer != nullptr ? built.kernel.setArg(index, state.memory_of(*argument.buffer))
                                     : built.kernel.setArg(index, static_cast<size_t>(argument.bytes), &argument.bits),
          "setting an argument", device_);
    if (argument.buffer != nullptr) accesses.push_back({argument.buffer->id(), argument.is_written});
    ++index;
  }
  const auto items = [&](std::int64_t groups) { return cl::NDRange(static_cast<size_t>(groups * grid.group_size)); };
  for (std::int64_t first = 0; first < grid.groups; first += grid.groups_per_launch) {
    if (first > 0) flush();  // a watchdog times all that is handed over together
    const double queued = tracing() ? trace_clock() : 0;
    const bool marks = state.counts_to_mark();
    const bool is_watched = state.log.needs_events() || marks || built.is_unsaved || tracing();
    cl::Event event;
    const cl_int status = state.queue.enqueueNDRangeKernel(built.kernel, first > 0 ? items(first) : cl::NullRange,
                                                           items(std::min(grid.groups_per_launch, grid.groups - first)),
                                                           items(1), nullptr, is_watched ? &event : nullptr);
    if (first == 0 && grid.group_size > 1 && refuses_group(status)) throw GroupRefused{built.source};
    for (size_t i = 0; first > 0 && status != CL_SUCCESS && i < accesses.size(); ++i) {
      if (accesses[i].writes) state.log.lose(accesses[i].buffer, status);
    }
    check(status, "launching a kernel", device_);
    ++counters.launches;

    // The launch stands, so nothing below may throw. A failure shows at the next wait.
    if (built.is_unsaved && wait_for(event, state.queue, device_)) state.programs.note_first_run(built);
    state.note_launch(event, marks, label, queued);
    state.log.add(std::move(event), accesses);
  }
}

void Context::prepare(const Transform& transform) {
  if (!is_dry()) open().transforms.prepare(transform);
}

void Context::run(const Transform& transform, const Buffer& input, Buffer& result) {
  finish_when_thread_ends();
  const TraceSpan span("kernel", "queue a Fourier transform");
  Open& state = open();
  state.transforms.run(transform, state.memory_of(input), state.memory_of(result), state.pool, state.queue);
  state.launches_awaited = -1;
  cl::Event event;
  if (state.log.needs_events())
    check(state.queue.enqueueMarkerWithWaitList(nullptr, &event), "running an FFT", device_);
  state.log.add(std::move(event), {{{input.id(), false}, {result.id(), true}}});
}

void Context::flush() {
  if (!is_dry()) open().queue.flush();
}

void Context::finish() {
  if (is_dry()) return;
  Open& state = open();
  std::unique_lock lock(state.mutex);
  std::vector<cl::CommandQueue> queues = state.other_queues;
  lock.unlock();
  queues.push_back(state.queue);
  for (const cl::CommandQueue& queue : queues) {
    let_drain(queue, device_);
    check(queue.finish(), "waiting for queued work", device_);
  }
  if (tracing()) state.trace_launches();
  state.log.check_all();
}

void Context::release_caches() {
  finish();
  open().programs.release();
  if (!is_dry()) open().transfers.release();
  open().pool.release();
  open().transforms.release();
  const std::scoped_lock lock(open().mutex);
  open().mark = cl::Event();
}

std::vector<Context*> opened_contexts() {
  const std::scoped_lock lock(registry().mutex);
  return registry().opened;
}

void finish_all() {
  for (Context* context : opened_contexts()) context->finish();
}

}  // namespace sinter::detail::runtime
