#include "fuse/lower.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/containers.hpp"
#include "fuse/reads.hpp"
#include "transform/combine.hpp"
#include "transform/gather.hpp"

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
    for (auto id = fusion.nests.rbegin(); id != fusion.nests.rend(); ++id) {
      const LoopNest& nest = placement_.nests[*id];
      Stage& stage = ir.stages.emplace_back(Stage{nest.domain, {}, nest.staged ? value(*nest.staged) : nullptr});
      for (auto output = nest.outputs.rbegin(); output != nest.outputs.rend(); ++output) {
        const NodeId holder = fusion.update ? fusion.update->donor : output->node;
        Store store{memory(index, holder), flatten(output->at, tape_[output->node].shape), value(output->value),
                    fusion.builder->truth(true)};
        if (tape_[holder].is<ops::Assert>()) {
          store.guard = fusion.builder->cast(store.value, DType::boolean);
          store.mode = Store::Mode::raise;
        }
        stage.stores.push_back(std::move(store));
      }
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
    if (use.way == Use::Way::load) return builder.load(memory(fusion, id), {address(use.at, node.shape)});
    if (use.way == Use::Way::read_stage) {
      const std::vector<size_t>& nests = placement_.fusions[fusion].nests;
      const auto stage =
          static_cast<uint64_t>(std::find(nests.rbegin(), nests.rend(), use.source_nest) - nests.rbegin());
      return builder.make({forms::StageRead{stage}, node.type, {}, squeeze(use.at, node.shape)});
    }
    Exprs operands;
    for (const UseId operand : use.operands) operands.push_back(value(operand));
    return node.match(
        [&](const ops::Scalar&) {
          return builder.make({forms::Scalar{id}, node.type});
        },
        [&](const ops::Constant& constant) { return builder.constant(node.type, constant.value); },
        [&](const ops::Iota& iota) { return builder.position(node.type, weighted_sum(iota, use.at)); },
        [&](const ops::Draw& draw) {
          return builder.make({forms::Draw{}, node.type, operands, {flatten(use.at, node.shape) + draw.first}});
        },
        [&](const ops::Map& what) { return map(builder, node, what, operands); },
        [&](const ops::Reduce& what) { return reduce(builder, what.combiner, node.type, use.bound, operands[0]); },
        [&](const ops::Gather&) { return read_at(builder, operands[0], use.bound[0], operands[1]); },
        [&](const ops::Update&) { return builder.select(inside(builder, node, use.at), operands[1], operands[0]); },
        [&](const auto&) { return operands[0]; });
  }

  /// Coordinates leave the array where a mask will discard the value. A GPU guards such a load; a CPU clamps each
  /// axis instead, since those clamps are hoisted or fold away in the interior.
  Index address(Coordinates at, const Shape& shape) const {
    for (size_t axis = 0; !target_.gpu_schedules && axis < at.size(); ++axis) {
      at[axis] = clamp(at[axis], 0, shape[axis] - 1);
    }
    return flatten(at, shape);
  }

  static Index weighted_sum(const ops::Iota& iota, const Coordinates& at) {
    Index sum = iota.first;
    for (size_t axis = 0; axis < at.size(); ++axis) sum = sum + at[axis] * iota.strides[axis];
    return sum;
  }

  static Expr inside(Builder& builder, const TapeNode& update, const Coordinates& at) {
    Expr all = builder.truth(true);
    for (size_t axis = 0; axis < at.size(); ++axis) {
      const AxisRule& rule = update.rules()[axis];
      const Index start = update.start(axis);
      const Index end = start + (rule.count - 1) * rule.step + 1;
      // Beyond the array's own ends the answer does not matter, so a side that reaches one needs no test.
      if (start != 0) all = builder.both(all, builder.less(start - 1, at[axis]));
      if (end != update.shape[axis]) all = builder.both(all, builder.less(at[axis], end));
      if (rule.count > 1) all = builder.both(all, builder.less(mod(at[axis] - start, rule.step), 1));
    }
    return all;
  }

  Expr map(Builder& builder, const TapeNode& node, const ops::Map& what, const Exprs& operands) const {
    const Opcode opcode = what.opcode;
    if (opcode == Opcode::user) return builder.make({what, node.type, operands});
    if (opcode == Opcode::cast) return builder.cast(operands[0], node.type);
    if (opcode == Opcode::divide && operands[1]->is<forms::Scalar>() &&
        tape_[operands[1]->as<forms::Scalar>().node].power_of_two && node.size() >= target_.large_kernel_elements) {
      return builder.apply(Opcode::multiply, {operands[0], builder.apply(Opcode::reciprocal, {operands[1]})},
                           what.fast_math);
    }
    if (what.fast_math && is_float(node.type) && (opcode == Opcode::add || opcode == Opcode::subtract)) {
      for (size_t side = 0; side < 2; ++side) {
        Expr product = operands[side];
        if (product->form != Form(forms::Apply{Opcode::multiply, true})) continue;
        Exprs terms{product->operands[0], product->operands[1], operands[1 - side]};
        Expr& subtracted = terms[side == 0 ? 2 : 0];
        if (opcode == Opcode::subtract) subtracted = builder.apply(Opcode::negative, {subtracted});
        return builder.apply(Opcode::fma, terms);
      }
    }
    return builder.apply(opcode, operands, what.fast_math);
  }

  static Expr reduce(Builder& builder, Combiner combiner, DType type, const std::vector<Var>& vars, Expr element) {
    if (vars.empty() && combiner == Combiner::prod) return element;
    Tuple tuple = partial_of(builder, combiner, element);
    if (finds_position(combiner))
      tuple.push_back(builder.position(type, flatten(Coordinates(vars.begin(), vars.end()), shape_of(vars))));
    if (!vars.empty()) tuple = builder.parts(builder.reduction(combiner, tuple, {vars.begin(), vars.end()}));
    return result_of(builder, combiner, tuple);
  }

  const Tape& tape_;
  const Target& target_;
  const Placement& placement_;
  std::map<NodeId, Exprs> values_;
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
      ++fused[placement.nests[use.nest].fusion][label_of(tape[id])];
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
        text += fmt::format("  stores {}: {}\n", describe(tape, output->node), output->reason);
      }
    }
    if (fusion.primitive) text += fmt::format("  stores {}: it is a primitive\n", describe(tape, *fusion.primitive));
    texts.push_back(std::move(text));
  }
  return texts;
}

}  // namespace sinter::jit
