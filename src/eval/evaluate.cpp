#include "eval/evaluate.hpp"

#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>

#include "base/containers.hpp"
#include "compile.hpp"
#include "eval/backlog.hpp"
#include "eval/execute.hpp"
#include "eval/pending.hpp"
#include "eval/plan_cache.hpp"
#include "eval/stored_range.hpp"

namespace sinter::lazy {
namespace {

/// Each open check holds a buffer, or the work that it tests.
constexpr size_t max_open_checks = 16;

/// What this layer keeps for a device, under that device's graph mutex.
struct DeviceState {
  PlanCache plans;
  Backlog backlog;
};

DeviceState& state_of(const runtime::Context& context) {
  static std::mutex mutex;
  static auto& states = *new std::map<const runtime::Context*, DeviceState>;
  const std::scoped_lock lock(mutex);
  return states[&context];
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
  return range && range->holder->step.size() == node.step.size() ? range->holder->buffer() : nullptr;
}

/// The nodes and their checks' alarms, which can often be tested in the same kernels.
std::vector<const Handle*> with_alarms(std::span<const Handle* const> nodes) {
  std::vector<const Handle*> all(nodes.begin(), nodes.end());
  for (const Handle* node : nodes) {
    for (size_t i = 0; (*node)->checks && i < (*node)->checks->size(); ++i) {
      if (const Handle& alarm = (*(*node)->checks)[i]->alarm) add_once(all, &alarm);
    }
  }
  return all;
}

void evaluate_locked(std::span<const Handle* const> roots) {
  std::vector<const Handle*> wanted;
  for (const Handle* root : with_alarms(roots)) {
    if (std::shared_ptr<runtime::Buffer> buffer = whole_buffer(**root)) {
      (*root)->store(std::move(buffer));
    } else {
      wanted.push_back(root);
    }
  }
  if (wanted.empty()) return;
  runtime::Context& context = (*wanted[0])->context;
  PlanCache& plans = state_of(context).plans;
  try {
    Pending pending(wanted);
    pending.prepare();
    execute(plans.get(pending, context, fusion_is_on()), pending, context);
  } catch (const runtime::GroupTooLarge& group) {
    plans = PlanCache(group.refused / 2);
    evaluate_locked(roots);
  }
}

/// Waits for the node's alarms, and returns a check that has failed, if one has.
const graph::Check* settle_checks(const Handle& node) {
  if (!node->checks) return nullptr;
  const std::vector<const Handle*> roots = with_alarms(std::array{&node});
  evaluate_locked(std::span(roots).subspan(1));
  const graph::Check* failed = nullptr;
  for (const std::shared_ptr<graph::Check>& check : *node->checks) {
    if (const Handle alarm = check->alarm) {
      node->context.download(*alarm->buffer(), 0, &check->value, size_of(alarm->step.type));
      check->state = check->value == 0 ? graph::Check::State::passed : graph::Check::State::failed;
      check->alarm = nullptr;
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

Handle record(runtime::Context& context, Step&& step, graph::Inputs&& inputs) {
  const bool is_reading = !inputs.all().empty() && Backlog::is_reading(step, *inputs.all()[0]);
  Handle node = std::make_shared<Node>(context, std::move(step), std::move(inputs));
  if (node->checks && node->checks->size() > max_open_checks) {
    const std::scoped_lock lock(context.graph_mutex());
    settle_checks(node);
    node->checks = graph::merge(node->checks, nullptr);
  }
  if (!is_reading && !Backlog::is_checkpoint(*node)) return node;

  const std::scoped_lock lock(context.graph_mutex());
  Backlog& backlog = state_of(context).backlog;
  if (is_reading) backlog.add_reading(node);
  if (!Backlog::is_checkpoint(*node)) return node;
  const std::vector<Handle> work = backlog.work_to_start(node);
  std::vector<const Handle*> roots;
  roots.reserve(work.size());
  for (const Handle& handle : work) roots.push_back(&handle);
  evaluate_locked(roots);
  if (!roots.empty()) Pending(std::array{static_cast<const Handle*>(&node)});  // brings the depths down
  return node;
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
  std::vector<const Handle*> wanted = with_alarms(roots);
  std::erase_if(wanted, [](const Handle* root) { return whole_buffer(**root) != nullptr; });
  Pending pending(wanted);
  pending.prepare();
  return jit::compile(pending.tape(), (*roots[0])->context.target(), fusion_is_on());
}

std::string explain(std::span<const Handle* const> roots) {
  if (roots.empty()) return to_string(jit::Plan());
  const std::scoped_lock lock((*roots[0])->context.graph_mutex());
  return to_string(plan_for(roots));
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
  state_of(context).plans = PlanCache();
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
  node->context.download(*buffer, range.first * size_of(node->step.type), data, node->step.bytes());
}

}  // namespace sinter::lazy
