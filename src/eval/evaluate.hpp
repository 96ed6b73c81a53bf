#pragma once

// Records nodes and evaluates them.

#include <optional>
#include <span>
#include <string>

#include "graph/arena.hpp"
#include "ir/plan.hpp"

namespace sinter::jit {
struct Step;
}

namespace sinter::lazy {

using graph::Handle;

/// Is shown each node that its thread records, before any work on that is started.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void see(const Handle& node) = 0;
};

/// This thread's modes.
struct Modes {
  bool fast_math = false;
  bool unfused = false;
  /// The caller bounds the pending work itself.
  bool puts_off_work = false;
  Observer* observer = nullptr;
};
Modes& modes();

/// Adds a node. If that makes the pending work too long, or lets it hold too much, the older part is started.
Handle record(runtime::Context& context, Op&& op, graph::Inputs&& inputs = {});
/// The same for an op that has been found, whose reference it takes over.
Handle record(runtime::Context& context, const graph::SharedOp& op, std::uint64_t operand, graph::Inputs&& inputs);

/// The `ops::Loop` that takes such steps in one kernel, if any can.
std::optional<Op> loop_for(runtime::Context& context, const jit::Step& step);

/// The error for reading a part of a loop's body.
[[noreturn]] void throw_not_known();

/// Starts computing the nodes, which are all on one device and none of which is empty.
void evaluate(std::span<const Handle* const> roots);
/// The same, but for those whose elements lie in order in some buffer already.
void bring_into_memory(std::span<const Handle* const> roots);
std::string explain(std::span<const Handle* const> roots);
/// What evaluating them would run.
jit::Plan plan_for(std::span<const Handle* const> roots);

/// Whether the node has its buffer, and no check to wait for.
bool is_stored(const Handle& node);
/// Evaluates the node, and waits for its checks.
std::shared_ptr<runtime::Buffer> buffer_of(const Handle& node);

/// Frees the device's plans, and then all that the context caches.
void release_caches(runtime::Context& context);

/// Waits for the node's checks, and throws the error of one that fails.
void raise_failed_check(const Handle& node);

/// Evaluates the node and waits for its checks and its elements.
void download(const Handle& node, void* data);

}  // namespace sinter::lazy
