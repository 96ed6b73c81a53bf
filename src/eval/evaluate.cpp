#include "eval/evaluate.hpp"

#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>

#include "base/containers.hpp"
#include "base/host_memory.hpp"
#include "compile.hpp"
#include "eval/companions.hpp"
#include "eval/dump.hpp"
#include "eval/execute.hpp"
#include "eval/flush_policy.hpp"
#include "eval/loop_cache.hpp"
#include "eval/pending.hpp"
#include "eval/plan_cache.hpp"
#include "eval/retention.hpp"
#include "eval/stored_range.hpp"
#include "sinter/error.hpp"

namespace sinter::lazy {
namespace {

/// Each open check holds a buffer, or the work that it tests.
constexpr size_t max_open_checks = 16;

/// What this layer keeps for a device, under that device's graph mutex.
struct DeviceState {
  PlanCache plans;
  LoopCache loops;
  FlushPolicy flush_policy;
  Retention retention;
};

DeviceState& state_of(const runtime::Context& context) {
  thread_local std::pair<const runtime::Context*, DeviceState*> last;
  if (last.first != &context) {
    static std::mutex mutex;
    static auto& states = *new std::map<const runtime::Context*, DeviceState>;
    const std::scoped_lock lock(mutex);
    last = {&context, &states[&context]};
  }
  return *last.second;
}

bool fusion_is_on() {
  static const bool allowed = [] {
    const char* variable = std::getenv("SINTER_FUSE");
    return variable == nullptr || std::string_view(variable) != "0";
  }();
  return allowed && !modes().unfused;
}

/// The buffer that holds just the node's elements already, if there is one.
std::shared_ptr<runtime::Buffer> whole_buffer(const Node& node) {
  const std::optional<StoredRange> range = find_stored_range(node);
  return range && range->holder->op.size() == node.op.size() ? range->holder->buffer() : nullptr;
}

/// The nodes and their checks' assertions, which can often be tested in the same kernels.
std::vector<const Handle*> with_assertions(std::span<const Handle* const> nodes) {
  std::vector<const Handle*> all(nodes.begin(), nodes.end());
  for (const Handle* node : nodes) {
    if ((*node)->symbol != 0) throw_not_known();
    for (size_t i = 0; (*node)->checks && i < (*node)->checks->size(); ++i) {
      // One that a loop's body has made is tested by that loop.
      const Handle& assertion = (*(*node)->checks)[i]->assertion;
      if (assertion && assertion->symbol == 0) add_once(all, &assertion);
    }
  }
  return all;
}

/// Lets go of a mutex for as long as it lives.
class Unlocked {
 public:
  explicit Unlocked(std::mutex& mutex) : mutex_(mutex) { mutex_.unlock(); }
  ~Unlocked() { mutex_.lock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

 private:
  std::mutex& mutex_;
};

/// The roots that need a kernel. The others get their buffers here.
std::vector<const Handle*> still_to_compute(std::span<const Handle* const> roots) {
  std::vector<const Handle*> wanted;
  for (const Handle* root : roots) {
    if (std::shared_ptr<runtime::Buffer> buffer = whole_buffer(**root)) {
      (*root)->store(std::move(buffer));
    } else {
      (*root)->context.check_fits((*root)->op.bytes());
      wanted.push_back(root);
    }
  }
  return wanted;
}

/// The work under the roots, and under its companions, which are put in `companions`.
Pending prepared(const std::vector<const Handle*>& roots, std::vector<Handle>& companions) {
  Pending pending(roots);
  if (needs_companions(pending)) companions = add_companions(pending, roots).nodes;
  pending.prepare();
  return pending;
}

/// The caller holds the graph mutex. If a plan has to be made, that is let go meanwhile, so that one thread's build
/// does not stop another's work. The graph may then have changed, and is looked at again.
void start(std::span<const Handle* const> roots) {
  const std::vector<const Handle*> wanted = still_to_compute(roots);
  if (wanted.empty()) return;
  runtime::Context& context = (*wanted[0])->context;
  PlanCache& plans = state_of(context).plans;
  state_of(context).flush_policy.note_evaluation();
  std::vector<Handle> companions;
  Pending pending = prepared(wanted, companions);
  PlanCache::Key key = pending.key();
  key.push_back(fusion_is_on() ? 1 : 0);
  BuiltPlan* known = plans.find(key);
  std::string refused;
  try {
    if (known != nullptr) return execute(*known, pending, context);
  } catch (const runtime::GroupRefused& group) {
    refused = group.source;
  }

  std::vector<Handle> kept;
  for (const Handle* root : wanted) kept.push_back(*root);
  if (known == nullptr) {
    const jit::Tape tape = pending.tape();
    const jit::Options options{fusion_is_on(), plans.refusals(), is_dumping()};
    BuiltPlan built = [&] {
      const Unlocked unlocked(context.graph_mutex());
      return build_plan(tape, context, options);
    }();
    plans.add(std::move(key), std::move(built));
    return start(addresses_of(kept));
  }
  plans.avoid(refused);
  try {
    start(addresses_of(kept));
  } catch (const Error&) {
    plans.allow(refused);  // the group was not the cause
    throw;
  }
}

void evaluate_locked(std::span<const Handle* const> roots) {
  with_host_memory("planning the work", [&] { start(with_assertions(roots)); });
}

/// The assertions of a node that another thread is recording may still change, so these go without theirs.
void start_unasked(const std::vector<Handle>& work) {
  with_host_memory("planning the work", [&] { start(addresses_of(work)); });
}

void bound_memory(runtime::Context& context, const graph::Inputs& inputs) {
  Retention& retention = state_of(context).retention;
  if (!any_of(inputs.all(), graph::leads_to_large_array) || !retention.is_due(context)) return;
  const std::scoped_lock lock(context.graph_mutex());
  start_unasked(retention.work_to_start(context));
}

/// Waits for the node's assertions, and returns a check that has failed, if one has.
const graph::Check* settle_checks(const Handle& node) {
  if (!node->checks) return nullptr;
  const std::vector<const Handle*> roots = with_assertions(std::array{&node});
  evaluate_locked(std::span(roots).subspan(1));
  const graph::Check* failed = nullptr;
  for (const std::shared_ptr<graph::Check>& check : *node->checks) {
    if (const Handle assertion = check->assertion; assertion && assertion->symbol == 0) {
      if (!node->context.is_dry())
        node->context.download(*assertion->buffer(), 0, &check->value, size_of(assertion->op.type));
      check->state = check->value == 0 ? graph::Check::State::passed : graph::Check::State::failed;
      check->assertion = nullptr;
    }
    if (failed == nullptr && check->value != 0) failed = check.get();
  }
  return failed;
}

}  // namespace

Modes& modes() {
  thread_local Modes own;
  return own;
}

Handle record(runtime::Context& context, Op&& op, graph::Inputs&& inputs) {
  runtime::check_not_forked();  // before any lock is taken
  const uint64_t operand = graph::take_operand(op, inputs);
  return record(context, graph::SharedOp::find(std::move(op)), operand, std::move(inputs));
}

Handle record(runtime::Context& context, const graph::SharedOp& op, uint64_t operand, graph::Inputs&& inputs) {
  runtime::check_not_forked();
  const Modes& own = modes();
  if (!inputs.all().empty() && !own.puts_off_work) bound_memory(context, inputs);

  Handle node = graph::make_node(context, op, operand, std::move(inputs));
  if (own.observer != nullptr) own.observer->see(node);
  if (node->symbol != 0) return node;
  if (!node->inputs().empty()) note_if_small_result(*node, *node->inputs()[0]);
  if (node->is_over_large_array) Retention::watch(node);
  if (node->checks && node->checks->size() > max_open_checks) {
    const std::scoped_lock lock(context.graph_mutex());
    settle_checks(node);
    node->checks = graph::merge(node->checks, nullptr);
  }
  if (!FlushPolicy::is_checkpoint(*node) || own.puts_off_work) return node;

  const std::scoped_lock lock(context.graph_mutex());
  const std::vector<Handle> work = state_of(context).flush_policy.work_to_start(node);
  evaluate_locked(addresses_of(work));
  if (!work.empty()) Pending(std::array{static_cast<const Handle*>(&node)});  // brings the depths down
  return node;
}

void throw_not_known() {
  throw Error(
      "an array that depends on the arguments of a loop's body was read, or used outside that body, which is recorded "
      "once for all steps: carry the array out in the loop's state, or use a plain loop. Masks and other functions "
      "whose result has a size that depends on values read their operands");
}

std::optional<Op> loop_for(runtime::Context& context, const jit::Step& step) {
  return fusion_is_on() ? state_of(context).loops.find(step, context.target()) : std::nullopt;
}

void evaluate(std::span<const Handle* const> roots) {
  if (roots.empty()) return;
  const std::scoped_lock lock((*roots[0])->context.graph_mutex());
  evaluate_locked(roots);
}

void bring_into_memory(std::span<const Handle* const> roots) {
  const std::scoped_lock lock((*roots[0])->context.graph_mutex());
  std::vector<const Handle*> wanted(roots.begin(), roots.end());
  std::erase_if(wanted, [](const Handle* root) { return find_stored_range(**root).has_value(); });
  evaluate_locked(wanted);
}

jit::Plan plan_for(std::span<const Handle* const> roots) {
  runtime::Context& context = (*roots[0])->context;
  std::unique_lock lock(context.graph_mutex());
  std::vector<const Handle*> wanted = with_assertions(roots);
  std::erase_if(wanted, [](const Handle* root) { return whole_buffer(**root) != nullptr; });
  std::vector<Handle> companions;
  const jit::Tape tape = prepared(wanted, companions).tape();
  const jit::Options options{fusion_is_on(), state_of(context).plans.refusals()};
  lock.unlock();
  return jit::compile(tape, context.target(), options);
}

std::string explain(std::span<const Handle* const> roots) {
  return to_string(roots.empty() ? jit::Plan() : plan_for(roots));
}

bool is_stored(const Handle& node) {
  const std::scoped_lock lock(node->context.graph_mutex());
  return node->is_stored() && !node->checks;
}

std::shared_ptr<runtime::Buffer> buffer_of(const Handle& node) {
  const std::scoped_lock lock(node->context.graph_mutex());
  if (!node->is_stored()) evaluate_locked(std::array{&node});
  if (const graph::Check* failed = settle_checks(node)) failed->raise(failed->value);
  return node->buffer();
}

void release_caches(runtime::Context& context) {
  const std::scoped_lock lock(context.graph_mutex());
  state_of(context).plans.clear();
  state_of(context).loops.clear();
  context.release_caches();
}

void raise_failed_check(const Handle& node) {
  const std::scoped_lock lock(node->context.graph_mutex());
  if (const graph::Check* failed = settle_checks(node)) failed->raise(failed->value);
}

void download(const Handle& node, void* data) {
  std::unique_lock lock(node->context.graph_mutex());
  if (!find_stored_range(*node)) evaluate_locked(std::array{&node});
  if (const graph::Check* failed = settle_checks(node)) failed->raise(failed->value);
  const StoredRange range = *find_stored_range(*node);
  const std::shared_ptr<runtime::Buffer> buffer = range.holder->buffer();
  lock.unlock();
  node->context.download(*buffer, range.first * size_of(node->op.type), data, node->op.bytes());
}

}  // namespace sinter::lazy
