#include "compile.hpp"

#include "base/containers.hpp"
#include "buffers.hpp"
#include "cost/instructions.hpp"
#include "fuse/costs.hpp"
#include "fuse/cut.hpp"
#include "fuse/lower.hpp"
#include "fuse/placement.hpp"
#include "ir/print.hpp"
#include "primitives/primitives.hpp"
#include "schedule/choose.hpp"
#include "transform/align_draws.hpp"
#include "transform/axes.hpp"
#include "transform/roll.hpp"
#include "transform/split_reductions.hpp"

namespace sinter::jit {
namespace {

/// A driver's build time grows faster than a kernel's text.
constexpr int64_t max_kernel_cost = 1500;

bool arguments_fit(const Kernel& kernel, const Target& target) {
  int64_t bytes = 0;
  for (const Argument& argument : kernel.arguments) bytes = round_up(bytes, argument.bytes) + argument.bytes;
  return bytes <= target.max_argument_bytes &&
         static_cast<int>(kernel.arguments.size()) <= target.max_argument_bytes / 8;
}

/// For the kernels of some nodes, a smaller group than the device allows.
using GroupLimits = std::map<NodeId, int>;

/// The passes. Returns nothing if a kernel would be too large, unless there is no choice.
std::optional<std::vector<Draft>> draft_kernels(const Problem& problem, const GroupLimits& limits, bool keeps_dumps,
                                                std::vector<BufferPlan>& buffers) {
  const Placement placement = place(problem);
  std::vector<KernelIR> irs = lower(problem, placement);
  std::vector<std::string> notes = describe(problem.tape, placement);

  std::vector<Draft> drafts;
  for (const size_t fusion : placement.schedule()) {
    const NodeId owner = placement.owner(fusion);
    Target target = problem.target;
    if (const auto limit = limits.find(owner); limit != limits.end()) target.max_group_size = limit->second;
    KernelIR& ir = irs[fusion];
    verify(ir);
    std::vector<Dump> dumps;
    const auto after = [&](std::string_view pass) {
      if (keeps_dumps) dumps.push_back({pass, to_string(ir)});
    };
    after("lower");
    notes[fusion] += roll_loops(ir, buffers);
    after("roll_loops");
    if (problem.fuse && text_size(ir.roots()) > max_kernel_cost) return std::nullopt;
    const size_t first = drafts.size();
    if (placement.fusions[fusion].primitive) {
      append(drafts, draft_primitive(problem.tape, target, placement.fusions[fusion], ir, buffers));
    } else {
      simplify_axes(ir);
      after("simplify_axes");
      ir.is_specialised = ir.is_pipeline() || is_large(ir.stages[0], target);
      unroll_short_axes(ir, target);
      after("unroll_short_axes");
      align_draws(ir, target);
      after("align_draws");
      if (ir.is_pipeline() && !pipeline_fits(ir, target)) return std::nullopt;
      for (const KernelIR& partial : split_reductions(ir, buffers, target)) drafts.push_back(draft_of(partial, target));
      verify(ir);
      drafts.push_back(draft_of(ir, target));
    }
    for (size_t index = first; index < drafts.size(); ++index) {
      drafts[index].kernel.owner = owner;
      drafts[index].kernel.dumps = dumps;
      drafts[index].kernel.notes = index == first ? notes[fusion] : "  goes on from the last\n";
    }
    drafts.back().update = placement.fusions[fusion].update;
  }
  const bool fit = all_of(drafts, [&](const Draft& draft) { return arguments_fit(draft.kernel, problem.target); });
  return fit || !problem.fuse ? std::optional(std::move(drafts)) : std::nullopt;
}

/// Cuts the work in two until each part fits.
class Planner {
 public:
  Planner(const Tape& tape, const Target& target, const GroupLimits& limits, bool keeps_dumps)
      : tape_(tape), target_(target), limits_(limits), keeps_dumps_(keeps_dumps), estimates_(estimate(tape)) {
    for (const TapeNode& node : tape) {
      buffers.push_back({.type = node.type, .size = node.size(), .cleared = node.is<ops::Assert>()});
      available_.push_back(node.is<ops::Input>());
    }
  }

  void compute(std::map<NodeId, std::string> wanted, const std::vector<NodeId>& later, bool fuse) {
    std::erase_if(wanted, [&](const auto& entry) { return available_[entry.first]; });
    if (wanted.empty()) return;
    std::vector<NodeId> nodes;
    for (const auto& entry : wanted) nodes.push_back(entry.first);
    std::vector<bool> afterwards = available_;
    for (const NodeId id : nodes) afterwards[id] = true;

    const Problem problem{tape_, estimates_, target_, fuse, available_, wanted, needed_for(tape_, afterwards, later)};
    if (std::optional<std::vector<Draft>> more = draft_kernels(problem, limits_, keeps_dumps_, buffers)) {
      append(drafts, *more);
      for (const Draft& draft : *more) {
        for (const BufferId id : draft.update ? std::vector{draft.update->receiver} : draft.kernel.writes) {
          if (id < tape_.size()) available_[id] = true;
        }
      }
      return;
    }
    const std::vector<NodeId> cut = choose_cut(tape_, available_, nodes).nodes;
    if (cut.empty()) return compute(wanted, later, false);
    std::map<NodeId, std::string> first;
    for (const NodeId id : cut) first[id] = wanted.contains(id) ? wanted[id] : "one kernel would be too large";
    append(nodes, later);
    compute(first, nodes, fuse);
    compute(wanted, later, fuse);
  }

  std::vector<Draft> drafts;
  std::vector<BufferPlan> buffers;

 private:
  const Tape& tape_;
  const Target& target_;
  const GroupLimits& limits_;
  bool keeps_dumps_;
  std::vector<Estimate> estimates_;
  std::vector<bool> available_;
};

}  // namespace

Plan compile(const Tape& tape, const Target& target, const Options& options) {
  verify(tape);
  std::map<NodeId, std::string> outputs;
  for (NodeId id = 0; id < tape.size(); ++id) {
    if (tape[id].output) outputs[id] = "it is a result";
  }
  for (GroupLimits limits;;) {
    Planner planner(tape, target, limits, options.keeps_dumps);
    planner.compute(outputs, {}, options.fuse);
    Plan plan = assign_buffers(tape, std::move(planner.drafts), std::move(planner.buffers));
    // Every schedule takes less local memory in smaller groups, or gives way to one that takes none.
    const GroupLimits tried = limits;
    for (const Kernel& kernel : plan.kernels) {
      const int limit = tried.contains(kernel.owner) ? tried.at(kernel.owner) : target.max_group_size;
      if (limit > 1 && (kernel.local_bytes > target.local_memory_bytes || options.refusals.contains(kernel.source)))
        limits[kernel.owner] = std::max(kernel.group_size / 2, 1);
    }
    if (limits != tried) continue;
    verify(plan, tape, target);
    return plan;
  }
}

}  // namespace sinter::jit
