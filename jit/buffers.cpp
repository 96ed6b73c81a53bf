#include "buffers.hpp"

#include <fmt/core.h>

#include "base/containers.hpp"
#include "schedule/schedule.hpp"

namespace sinter::jit {
namespace {

/// Points stores at dying inputs that are read only at the element being written.
std::vector<Takeover> overwrite_inputs(Formula& formula, std::vector<BufferId> dying, const Target& target) {
  std::vector<Takeover> takeovers;
  if (!may_work_in_place(formula)) return takeovers;
  const Exprs loads = find_all(formula.roots(), Form::load);
  for (Expr gather : find_all(formula.roots(), Form::gather)) std::erase(dying, gather->memory->buffer);
  for (Store& store : formula.stages[0].stores) {
    const Memory* own = store.memory;
    const auto is_same_buffer = [&](const Store& other) { return other.memory == own; };
    // For small arrays it would save little, and cost a second build of the same work.
    if (own->size < 8 * target.large_kernel_elements) continue;
    if (std::count_if(formula.stages[0].stores.begin(), formula.stages[0].stores.end(), is_same_buffer) > 1) continue;
    for (Expr load : loads) {
      const Memory* input = load->memory;
      if (!contains(dying, input->buffer) || input->type != own->type || input->size != own->size) continue;
      if (any_of(loads, [&](Expr other) { return other->memory == input && other->indices[0] != store.index; }))
        continue;
      takeovers.push_back({own->buffer, input->buffer});
      std::erase(dying, input->buffer);
      store.memory = input;
      break;
    }
  }
  return takeovers;
}

}  // namespace

Plan assign_buffers(const Tape& tape, std::vector<Draft> drafts, std::vector<BufferPlan> buffers) {
  Plan plan{std::move(buffers), std::vector<Kernel>(drafts.size())};
  std::vector<bool> read_later(plan.buffers.size());
  for (size_t index = drafts.size(); index-- > 0;) {
    Draft& draft = drafts[index];
    std::vector<BufferId> touched = draft.kernel.reads;
    if (draft.update) add_once(touched, draft.update->donor);
    std::vector<BufferId> last_uses, dying;
    for (const BufferId id : touched) {
      if (read_later[id]) continue;
      read_later[id] = true;
      last_uses.push_back(id);
      if (id < tape.size() && !tape[id].survives && !tape[id].output) dying.push_back(id);
    }

    std::vector<Takeover> takeovers;
    if (draft.update) {
      takeovers = {*draft.update};
      require(contains(dying, draft.update->donor), "a write in place changes a value that is read later");
    } else if (draft.formula) {
      takeovers = overwrite_inputs(*draft.formula, dying, draft.target);
    }
    Kernel& kernel = plan.kernels[index] = std::move(draft.kernel);
    if (!draft.update && !takeovers.empty()) {
      Kernel apart = std::exchange(kernel, schedule(*draft.formula, draft.target));
      kernel.owner = apart.owner;
      kernel.notes = std::move(apart.notes);
      kernel.dumps = std::move(apart.dumps);
    }
    for (const auto& [heir, donor] : takeovers) {
      std::replace(kernel.writes.begin(), kernel.writes.end(), donor, heir);
      kernel.notes += fmt::format("  works in place: %{} takes the memory of %{}\n", heir, donor);
    }
    kernel.takeovers = std::move(takeovers);
    kernel.last_uses = std::move(last_uses);
  }
  return plan;
}

}  // namespace sinter::jit
