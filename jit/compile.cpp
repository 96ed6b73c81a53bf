#include "compile.hpp"

#include <array>
#include <set>
#include <utility>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "ir/print.hpp"
#include "loops/roll.hpp"
#include "planner.hpp"
#include "primitives/primitives.hpp"
#include "primitives/sort_scatters.hpp"
#include "schedule/choose.hpp"
#include "schedule/totals.hpp"
#include "sequences.hpp"
#include "transform/align_draws.hpp"
#include "transform/axes.hpp"
#include "transform/contraction.hpp"
#include "transform/split_reductions.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// One kernel on its way through the passes.
struct Unit {
  KernelIR ir;
  /// Kernels that are split off it, and run before it.
  std::vector<KernelIR> partials;
  std::string notes;
  const Target& target;
  std::vector<BufferPlan>& buffers;
};

struct Pass {
  std::string_view name;
  void (*run)(Unit&);
};

/// They follow `place` and `lower`, and `schedule` and `emit` follow them. A primitive has none.
constexpr Pass kernel_passes[] = {
    {"simplify_axes", [](Unit& unit) { simplify_axes(unit.ir); }},
    {"arrange_contraction", [](Unit& unit) { arrange_contraction(unit.ir, unit.target); }},
    {"specialise", [](Unit& unit) { specialise(unit.ir, unit.target); }},
    {"align_draws", [](Unit& unit) { align_draws(unit.ir, unit.target); }},
    {"split_reductions", [](Unit& unit) { unit.partials = split_reductions(unit.ir, unit.buffers, unit.target); }},
};

/// As far as that is known before it is scheduled, which takes longer than its size would suggest.
bool is_too_large(const KernelIR& ir, const Target& target) {
  const Exprs roots = ir.roots();
  auto arguments = std::ssize(find_all<forms::Scalar>(roots));
  Memories written;
  for (const Stage& stage : ir.stages) {
    for (const Store& store : stage.stores) add_once(written, store.memory);
  }
  arguments += std::ssize(written);
  return text_size(roots) > tuning::max_kernel_text || arguments > target.max_argument_bytes / 8;
}

bool arguments_fit(const Kernel& kernel, const Target& target) {
  int64_t bytes = 0;
  for (const Argument& argument : kernel.arguments) bytes = round_up(bytes, argument.bytes) + argument.bytes;
  return bytes <= target.max_argument_bytes && std::ssize(kernel.arguments) <= target.max_argument_bytes / 8;
}

std::optional<std::vector<Draft>> make_kernels(Lowered lowered, const Target& target, std::vector<BufferPlan>& buffers,
                                               bool keeps_dumps) {
  const Fusion& fusion = lowered.fusion;
  const bool may_split = lowered.problem.fuse;
  Unit unit{std::move(lowered.ir), {}, std::move(lowered.notes), target, buffers};
  std::vector<Dump> dumps;
  if (keeps_dumps) dumps = {{"place", unit.notes}, {"lower", to_string(unit.ir)}};
  verify(unit.ir);
  if (may_split && is_too_large(unit.ir, target)) return std::nullopt;
  for (const Pass& pass : std::span(kernel_passes).first(fusion.primitive ? 0 : std::size(kernel_passes))) {
    pass.run(unit);
    if (!keeps_dumps) continue;
    dumps.push_back({pass.name, ""});
    for (const KernelIR& partial : unit.partials) dumps.back().text += to_string(partial);
    dumps.back().text += to_string(unit.ir);
  }
  verify(unit.ir);
  if (unit.ir.is_pipeline() && !pipeline_fits(unit.ir, target)) return std::nullopt;

  std::vector<Draft> drafts;
  for (const KernelIR& partial : unit.partials) drafts.push_back(draft_of(partial, target));
  if (fusion.primitive) {
    drafts = draft_primitive(lowered.problem.tape, target, fusion, unit.ir, buffers);
  } else if (has_totals(unit.ir)) {
    std::vector<KernelIR> joins = split_off_joins(unit.ir, schedule(unit.ir, target).group.extent(), buffers);
    drafts.push_back(draft_of(unit.ir, target));
    for (KernelIR& join : joins) {
      for (const KernelIR& partial : split_reductions(join, buffers, target))
        drafts.push_back(draft_of(partial, target));
      drafts.push_back(draft_of(join, target));
    }
  } else {
    drafts.push_back(draft_of(unit.ir, target));
  }
  drafts.back().updates = fusion.updates;
  for (Draft& draft : drafts) {
    if (may_split && !arguments_fit(draft.kernel, target)) return std::nullopt;
    const Schedule schedule = std::exchange(draft.schedule, {});
    draft.kernel.owner = lowered.owner;
    draft.kernel.notes = std::exchange(unit.notes, "  goes on from the last\n");
    draft.kernel.dumps = dumps;
    if (keeps_dumps && !draft.kernel.transform) draft.kernel.dumps.push_back({"schedule", to_string(schedule)});
  }
  return drafts;
}

/// Whether many extents of one axis lie at equal distances, as those of a triangular loop do.
bool sizes_vary(const Tape& tape) {
  std::array<std::set<int64_t>, max_rank> by_axis;
  for (const TapeNode& node : tape) {
    // A concat's parts are joined one by one.
    for (size_t axis = 0; node.is<ops::Map>() && axis < node.shape.size(); ++axis)
      by_axis[node.shape.size() - 1 - axis].insert(node.shape[axis]);
  }
  return any_of(by_axis, [](const std::set<int64_t>& extents) {
    int64_t last = 0, distance = 0, count = 0;
    return any_of(extents, [&](int64_t extent) {
      count = extent - last == distance ? count + 1 : 1;
      distance = extent - std::exchange(last, extent);
      return count >= tuning::min_varying_sizes;
    });
  });
}

/// Has the plan name the nodes as they were recorded.
void restore_origins(Plan& plan, const Rolled& rolled) {
  for (NodeId id = 0; id < rolled.tape.size(); ++id) plan.buffers[id].node = rolled.origins[id];
  for (const auto& [id, table] : rolled.tables) {
    for (const NodeId scalar : table.scalars)
      plan.buffers[id].table.push_back({Argument::Scalar{scalar}, size_of(plan.buffers[id].type)});
    plan.buffers[id].columns = table.columns;
  }
  for (Kernel& kernel : plan.kernels) {
    for (Argument& argument : kernel.arguments) {
      if (const auto* scalar = argument.value.get_if<Argument::Scalar>())
        argument.value = Argument::Scalar{rolled.origins[scalar->node].value()};
    }
  }
}

Plan plan_of(const Rolled& rolled, const Target& target, const Options& options) {
  const Tape& tape = rolled.tape;
  verify(tape);
  std::map<NodeId, int> group_limits;  // for the kernels of some nodes
  const auto limit_of = [&](NodeId owner) {
    return group_limits.contains(owner) ? group_limits.at(owner) : target.max_group_size;
  };
  for (;;) {
    Drafts drafts = draft_plan(tape, target, options.fuse, [&](Lowered lowered, std::vector<BufferPlan>& buffers) {
      Target own = target;
      own.max_group_size = limit_of(lowered.owner);
      return make_kernels(std::move(lowered), own, buffers, options.keeps_dumps);
    });
    Plan plan = assign_buffers(tape, std::move(drafts.kernels), std::move(drafts.buffers));
    // Every schedule takes less local memory in smaller groups, or gives way to one that takes none.
    std::map<NodeId, int> smaller = group_limits;
    for (const Kernel& kernel : plan.kernels) {
      const bool is_refused =
          kernel.local_bytes > target.local_memory_bytes || options.refusals.contains(kernel.source.text);
      if (is_refused && limit_of(kernel.owner) > 1) smaller[kernel.owner] = std::max(kernel.group_size / 2, 1);
    }
    if (std::exchange(group_limits, smaller) != smaller) continue;
    restore_origins(plan, rolled);
    if (options.fuse) join_sequences(plan, tape, target, options.refusals);
    for (Kernel& kernel : plan.kernels) kernel.text = nullptr;
    verify(plan, tape, target);
    if (options.keeps_dumps) plan.rolled_tape = to_string(tape);
    return plan;
  }
}

}  // namespace

Plan compile(const Tape& tape, const Target& device, const Options& options) {
  Target target = device;
  target.sizes_vary = sizes_vary(tape);
  if (options.fuse) {
    Plan plan = plan_of(sort_scatters(roll_loops(tape, target), target), target, options);
    // A kernel that has too many arguments splits itself, but a loop's body cannot.
    if (all_of(plan.kernels, [&](const Kernel& kernel) { return arguments_fit(kernel, target); })) return plan;
  }
  return plan_of(as_recorded(tape), target, options);
}

}  // namespace sinter::jit
