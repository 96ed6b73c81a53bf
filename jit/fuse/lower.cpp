#include "fuse/lower.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/containers.hpp"
#include "fuse/compute.hpp"
#include "fuse/loops.hpp"
#include "fuse/reads.hpp"
#include "fuse/reductions.hpp"

namespace sinter::jit {
namespace {

class Lowering {
 public:
  Lowering(const Problem& problem, const Placement& placement)
      : tape_(problem.tape), target_(problem.target), placement_(placement), memories_(placement.fusions.size()) {
    for (const auto& [id, uses] : placement.uses) {
      for (const Use& use : uses) values_[id].push_back(value_of(id, use));
    }
  }

  KernelIR ir(size_t index) {
    const Fusion& fusion = placement_.fusions[index];
    KernelIR ir{fusion.builder, {}, fusion.lane_axis, fusion.offset_axes, fusion.periodic_axes};
    ir.is_contraction = fusion.has_contraction;
    for (auto id = fusion.nests.rbegin(); id != fusion.nests.rend(); ++id) {
      const LoopNest& nest = placement_.nests[*id];
      Stage& stage = ir.stages.emplace_back(Stage{nest.domain, {}, nest.staged ? value(*nest.staged) : nullptr});
      for (auto output = nest.outputs.rbegin(); output != nest.outputs.rend(); ++output) {
        const NodeId holder = fusion.holder_of(output->node);
        Store store{memory(index, holder), flatten(output->at, tape_[output->node].shape), value(output->value),
                    fusion.builder->truth(true)};
        if (tape_[holder].is<ops::Assert>()) {
          store.guard = fusion.builder->cast(store.value, DType::boolean);
          store.mode = Store::Mode::raise;
        }
        if (output->reduces) {
          store.mode = Store::Mode::reduce;
          store.combiner = tape_[holder].as<ops::Reduce>().combiner;
        }
        // A value that several points share is stored by the first.
        for (const Var& var : nest.domain) {
          if (store.mode == Store::Mode::replace && !store.index.uses(var))
            store.guard = fusion.builder->both(store.guard, fusion.builder->less(var, 1));
        }
        stage.stores.push_back(std::move(store));
      }
      if (const auto steps = recurrences_.find(index); steps != recurrences_.end())
        make_recurrence(*fusion.builder, stage, steps->second);
      for (const UseId operand : nest.operands) stage.operands.push_back(value(operand));
    }
    return ir;
  }

 private:
  Expr value(UseId id) const { return values_.at(id.node)[id.index]; }

  const Memory* memory(size_t fusion, NodeId id) {
    const Memory*& memory = memories_[fusion][id];
    if (memory == nullptr) {
      memory = placement_.fusions[fusion].builder->memory(
          {Memory::Space::global, tape_[id].type, tape_[id].size(), id, !tape_[id].borrowed && !target_.checks_memory});
    }
    return memory;
  }

  Expr value_of(NodeId id, const Use& use) {
    const TapeNode& node = tape_[id];
    const size_t fusion = placement_.nests[use.nest].fusion;
    Builder& builder = *placement_.fusions[fusion].builder;
    if (use.way == Use::Way::load) return builder.load(memory(fusion, id), {address(use.at, node.shape, target_)});
    if (use.way == Use::Way::read_stage) {
      const std::vector<size_t>& nests = placement_.fusions[fusion].nests;
      const auto stage =
          static_cast<uint64_t>(std::find(nests.rbegin(), nests.rend(), use.source_nest) - nests.rbegin());
      return builder.make({forms::StageRead{stage}, node.type, {}, squeeze(use.at, node.shape)});
    }
    Exprs operands;
    for (const UseId operand : use.operands) operands.push_back(value(operand));
    if (node.is<ops::Loop>()) return loop(id, use, operands);
    if (node.is<ops::Result>()) {
      const size_t variable = find_element(tape_, id, use.at).value().variable;
      return operands[0] != nullptr ? builder.pick(operands[0], variable) : recurrences_.at(fusion).next[variable];
    }
    if (placement_.uses.at(id).size() > 1 && rounds_by_order(id)) {
      for (const Var& var : use.bound) {
        for (const Exprs& copy :
             builder.substitute_each(std::exchange(operands, {}), var, progression(0, var.extent())))
          append(operands, copy);
      }
      return reduce_elements(builder, node, operands);
    }
    return compute(builder, tape_, id, use, operands, target_);
  }

  /// Each copy of such a reduction is written out alike. Left to a schedule, one might not equal the largest of them.
  bool rounds_by_order(NodeId id) const {
    const auto* reduction = tape_[id].get_if<ops::Reduce>();
    return reduction != nullptr && is_inexact(tape_[id].type) && reduction->combiner != Combiner::min &&
           reduction->combiner != Combiner::max && !is_long_reduction(tape_, id) &&
           element_count(reduced_extents(tape_, id)) > 2;
  }

  /// Null for a recurrence, which is no expression.
  Expr loop(NodeId id, const Use& use, const Exprs& reads) {
    const size_t fusion = placement_.fusion_of(use);
    Builder& builder = *placement_.fusions[fusion].builder;
    const LoopBody& body = body_of(tape_[id]);
    Steps steps = instantiate(builder, body, use, reads, [&](size_t input) {
      const bool is_state = input < body.elements.size();
      return memory(fusion, is_state ? placement_.fusions[fusion].holder_of(id + 1 + input) : tape_[id].inputs[input]);
    });
    if (!body.is_recurrence())
      return builder.loop(steps.step, steps.carried, steps.next, body.steps_are_equal != nullptr);
    recurrences_.emplace(fusion, std::move(steps));
    return nullptr;
  }

  const Tape& tape_;
  const Target& target_;
  const Placement& placement_;
  std::map<NodeId, Exprs> values_;
  std::map<size_t, Steps> recurrences_;  // by fusion
  std::vector<std::map<NodeId, const Memory*>> memories_;
};

}  // namespace

std::vector<KernelIR> lower(const Problem& problem, const Placement& placement) {
  Lowering lowering(problem, placement);
  std::vector<KernelIR> irs;
  for (size_t fusion = 0; fusion < placement.fusions.size(); ++fusion) irs.push_back(lowering.ir(fusion));
  return irs;
}

std::vector<std::string> describe(const Tape& tape, const Placement& placement) {
  std::vector<std::map<std::string_view, int>> fused(placement.fusions.size());
  for (const auto& [id, uses] : placement.uses) {
    for (const Use& use : uses) {
      if (use.way != Use::Way::compute || tape[id].is_number()) continue;
      if (!tape[id].is<ops::Loop, ops::Result>()) ++fused[placement.nests[use.nest].fusion][label_of(tape[id])];
    }
  }
  std::vector<std::string> texts;
  for (const Fusion& fusion : placement.fusions) {
    std::string text;
    for (const auto& [name, count] : fused[texts.size()]) {
      text += fmt::format("{}{}", text.empty() ? "  computes inline: " : ", ", name);
      if (count > 1) text += fmt::format(" x{}", count);
    }
    if (!text.empty()) text += '\n';
    for (auto note = fusion.notes.rbegin(); note != fusion.notes.rend(); ++note) text += fmt::format("  {}\n", *note);
    for (auto id = fusion.nests.rbegin(); id != fusion.nests.rend(); ++id) {
      const LoopNest& nest = placement.nests[*id];
      if (nest.staged)
        text += fmt::format("  stages {}: it is read at bounded offsets\n", describe(tape, nest.staged->node));
      for (auto output = nest.outputs.rbegin(); output != nest.outputs.rend(); ++output) {
        // A loop's result is stored element by element, and an array that is written part by part.
        if (output != nest.outputs.rbegin() && std::prev(output)->node == output->node) continue;
        text += fmt::format("  stores {}: {}\n", describe(tape, output->node), output->reason);
      }
    }
    for (const Donation& update : fusion.is_recurrence ? fusion.updates : std::vector<Donation>())
      text += fmt::format("  stores {}: each step writes a part\n", describe(tape, update.receiver));
    if (fusion.primitive) text += fmt::format("  stores {}: it is a primitive\n", describe(tape, *fusion.primitive));
    texts.push_back(std::move(text));
  }
  return texts;
}

}  // namespace sinter::jit
