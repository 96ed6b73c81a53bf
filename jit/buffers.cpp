#include "buffers.hpp"

#include <fmt/core.h>

#include "base/containers.hpp"
#include "emit/emit.hpp"
#include "ir/traffic.hpp"
#include "schedule/choose.hpp"
#include "sequences.hpp"

namespace sinter::jit {
namespace {

/// Points stores at dying inputs that are read only at the element being written.
std::vector<Donation> overwrite_inputs(KernelIR& ir, std::vector<BufferId> dying, const Target& target) {
  std::vector<Donation> donations;
  if (!may_work_in_place(ir, target)) return donations;
  const Exprs loads = find_all<forms::Load>(ir.roots());
  for (Expr gather : find_all<forms::Gather>(ir.roots())) std::erase(dying, gather->memory()->buffer);
  for (Store& store : ir.stages[0].stores) {
    const Memory* own = store.memory;
    const auto is_same_buffer = [&](const Store& other) { return other.memory == own; };
    // For small arrays it would save little, and cost a second build of the same work.
    if (own->size < 8 * target.large_kernel_elements) continue;
    if (std::count_if(ir.stages[0].stores.begin(), ir.stages[0].stores.end(), is_same_buffer) > 1) continue;
    // All the items would read what one of them stores.
    if (!all_of(ir.stages[0].domain, [&](const Var& var) { return var.extent() == 1 || store.index.uses(var); }))
      continue;
    for (Expr load : loads) {
      const Memory* input = load->memory();
      if (!contains(dying, input->buffer) || input->type != own->type || input->size != own->size) continue;
      if (any_of(loads, [&](Expr other) { return other->memory() == input && other->indices[0] != store.index; }))
        continue;
      donations.push_back({own->buffer, input->buffer});
      std::erase(dying, input->buffer);
      store.memory = input;
      break;
    }
  }
  return donations;
}

}  // namespace

Draft draft_of(Schedule schedule, Builder& builder, const Target& target) {
  Kernel kernel = emit(schedule, builder, target);
  return {std::move(kernel), std::move(schedule)};
}

Draft draft_of(const KernelIR& ir, const Target& target) {
  Draft draft = draft_of(schedule(ir, target), *ir.builder, target);
  draft.kernel.traffic = traffic_of(ir);
  draft.cost = cost_of(ir, draft.schedule, *draft.kernel.traffic, target);
  draft.ir = ir;
  draft.target = target;
  return draft;
}

Plan assign_buffers(const Tape& tape, std::vector<Draft> drafts, std::vector<BufferPlan> buffers) {
  Plan plan{std::move(buffers), std::vector<Kernel>(drafts.size())};
  std::vector<bool> read_later(plan.buffers.size());
  for (size_t index = drafts.size(); index-- > 0;) {
    Draft& draft = drafts[index];
    std::vector<BufferId> touched = draft.kernel.reads;
    for (const Donation& update : draft.updates) add_once(touched, update.donor);
    std::vector<BufferId> last_uses, dying;
    for (const BufferId id : touched) {
      if (read_later[id]) continue;
      read_later[id] = true;
      last_uses.push_back(id);
      if (id < tape.size() && !tape[id].survives && !tape[id].output) dying.push_back(id);
    }

    std::vector<Donation> donations = draft.updates;
    for (const Donation& update : donations)
      require(contains(dying, update.donor), "a write in place changes a value that is read later");
    if (draft.updates.empty() && draft.ir) donations = overwrite_inputs(*draft.ir, dying, draft.target);
    Kernel& kernel = plan.kernels[index] = std::move(draft.kernel);
    if (draft.updates.empty() && !donations.empty()) {
      Kernel apart = std::exchange(kernel, draft_of(*draft.ir, draft.target).kernel);
      kernel.owner = apart.owner;
      kernel.notes = std::move(apart.notes);
      kernel.dumps = std::move(apart.dumps);
    }
    for (const auto& [receiver, donor] : donations) {
      std::replace(kernel.writes.begin(), kernel.writes.end(), donor, receiver);
      kernel.notes += fmt::format("  works in place: %{} takes the memory of %{}\n", receiver, donor);
    }
    if (!draft.ir || !suits_sequence(kernel, draft.cost, draft.target)) kernel.text = nullptr;
    kernel.donations = std::move(donations);
    kernel.last_uses = std::move(last_uses);
  }
  return plan;
}

}  // namespace sinter::jit
