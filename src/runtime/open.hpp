#pragma once

// A context's OpenCL objects, for this layer and for the one that runs users' kernels.

#include <deque>
#include <map>
#include <tuple>

#include "runtime/command_log.hpp"
#include "runtime/pool.hpp"
#include "runtime/programs.hpp"
#include "runtime/transfers.hpp"
#include "runtime/transforms.hpp"

namespace sinter::detail::runtime {

struct Context::Open {
  Open(const Context& owner, const cl::Context& shared, const cl::CommandQueue& commands)
      : device(owner.device()),
        number(owner.number()),
        context(shared),
        queue(commands),
        pool(device, shared, commands, owner.target()),
        transfers(device, shared, commands),
        programs(device, shared),
        transforms(device, shared, programs),
        log(device) {}

  const cl::Buffer& memory_of(const Buffer& buffer) const { return buffer.for_main_queue(queue, device); }

  /// Counts a launch that is about to be queued, and says whether `note_launch` needs its event.
  bool counts_to_mark();
  /// Traces a launch, and at a mark waits for the one before. It does not throw.
  void note_launch(const cl::Event& event, bool marks, const std::string& label, double queued);
  /// `let_drain`, unless no kernel has been queued since the last one.
  void await_launches();
  /// Takes the launches that have ended into the trace.
  void trace_launches();

  const DeviceInfo& device;
  size_t number;
  cl::Context context;
  cl::CommandQueue queue;
  Pool pool;
  Transfers transfers;
  Programs programs;
  Transforms transforms;
  CommandLog log;

  struct TracedLaunch {
    cl::Event event;
    std::string label;
    double queued;
  };

  std::atomic<std::int64_t> launches = 0, launches_awaited = 0;
  std::mutex mutex;  // for what follows
  std::vector<cl::CommandQueue> other_queues;
  cl::Event mark;
  std::deque<TracedLaunch> traced;
  /// A queued launch does not hold its sampler on PoCL, so the few that there can be are kept.
  std::map<std::tuple<bool, cl_addressing_mode, cl_filter_mode>, cl::Sampler> samplers;
};

/// Work that is still queued at exit can crash a driver, so a thread that queues any calls this.
void finish_when_thread_ends();

/// A context that works in a caller's context and queue. The same queue gives the same one.
Context& adopted_context(const cl::Context& context, const cl::CommandQueue& queue);

}  // namespace sinter::detail::runtime
