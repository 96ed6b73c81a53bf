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
      : tape_(problem.tape), target_(problem.target), placement_(placement), memories_(placement.groups.size()) {
    for (const auto& [id, uses] : placement.uses) {
      for (const Use& use : uses) values_[id].push_back(value_of(id, use));
    }
  }

  Formula formula(size_t index) {
    const Group& group = placement_.groups[index];
    Formula formula{group.builder, {}, group.lane_axis, group.offset_axes, group.periodic_axes};
    for (auto id = group.sites.rbegin(); id != group.sites.rend(); ++id) {
      const Site& site = placement_.sites[*id];
      Stage& stage = formula.stages.emplace_back(Stage{site.domain, {}, site.staged ? value(*site.staged) : nullptr});
      for (auto output = site.outputs.rbegin(); output != site.outputs.rend(); ++output) {
        const NodeId holder = group.update ? group.update->donor : output->node;
        Store store{memory(index, holder), flatten(output->at, tape_[output->node].shape), value(output->value),
                    group.builder->truth(true)};
        if (tape_[holder].kind == Kind::alarm) {
          store.guard = group.builder->cast(store.value, DType::boolean);
          store.mode = Store::Mode::raise;
        }
        stage.stores.push_back(std::move(store));
      }
      for (const UseId operand : site.operands) stage.operands.push_back(value(operand));
    }
    return formula;
  }

 private:
  Expr value(UseId id) const { return values_.at(id.node)[id.index]; }

  const Memory* memory(size_t group, NodeId id) {
    const Memory*& memory = memories_[group][id];
    if (memory == nullptr) {
      memory = placement_.groups[group].builder->memory(
          {Memory::Space::global, tape_[id].type, tape_[id].size(), id, !tape_[id].borrowed && !target_.checks_memory});
    }
    return memory;
  }

  Expr value_of(NodeId id, const Use& use) {
    const TapeNode& node = tape_[id];
    const size_t group = placement_.sites[use.site].group;
    Builder& builder = *placement_.groups[group].builder;
    if (use.way == Use::Way::load) return builder.load(memory(group, id), {address(use.at, node.shape)});
    if (use.way == Use::Way::read_stage) {
      const std::vector<size_t>& sites = placement_.groups[group].sites;
      const auto stage =
          static_cast<uint64_t>(std::find(sites.rbegin(), sites.rend(), use.source_site) - sites.rbegin());
      return builder.make({Form::read, node.type, stage, {}, squeeze(use.at, node.shape)});
    }
    Exprs operands;
    for (const UseId operand : use.operands) operands.push_back(value(operand));
    switch (node.kind) {
      case Kind::scalar: return builder.make({Form::scalar, node.type, id});
      case Kind::iota: return builder.position(node.type, weighted_sum(node, use.at));
      case Kind::constant: return builder.constant(node.type, node.value);
      case Kind::draw:
        return builder.make({Form::draw, node.type, 0, operands, {flatten(use.at, node.shape) + node.first_number()}});
      case Kind::map: return map(builder, node, operands);
      case Kind::reduce: return reduce(builder, node, use.bound, operands[0]);
      case Kind::gather: return read_at(builder, operands[0], use.bound[0], operands[1]);
      case Kind::update: return builder.select(inside(builder, node, use.at), operands[1], operands[0]);
      default: return operands[0];
    }
  }

  /// Coordinates leave the array where a mask will discard the value. A GPU guards such a load; a CPU clamps each
  /// axis instead, since those clamps are hoisted or fold away in the interior.
  Index address(Coordinates at, const Shape& shape) const {
    for (size_t axis = 0; !target_.gpu_schedule() && axis < at.size(); ++axis) {
      at[axis] = clamp(at[axis], 0, shape[axis] - 1);
    }
    return flatten(at, shape);
  }

  static Index weighted_sum(const Step& iota, const Coordinates& at) {
    Index sum = iota.first_number();
    for (size_t axis = 0; axis < at.size(); ++axis) sum = sum + at[axis] * iota.rules[axis].step;
    return sum;
  }

  static Expr inside(Builder& builder, const Step& box, const Coordinates& at) {
    Expr all = builder.truth(true);
    for (size_t axis = 0; axis < at.size(); ++axis) {
      const AxisRule& rule = box.rules[axis];
      const int64_t end = rule.start + (rule.count - 1) * rule.step + 1;
      // Beyond the array's own ends the answer does not matter, so a side that reaches one needs no test.
      if (rule.start > 0) all = builder.both(all, builder.less(rule.start - 1, at[axis]));
      if (end < box.shape[axis]) all = builder.both(all, builder.less(at[axis], end));
      if (rule.count > 1) all = builder.both(all, builder.less(mod(at[axis] - rule.start, rule.step), 1));
    }
    return all;
  }

  Expr map(Builder& builder, const TapeNode& node, const Exprs& operands) const {
    if (node.op == Op::user)
      return builder.make(
          {.form = Form::apply, .type = node.type, .operands = operands, .op = node.op, .function = node.function});
    if (node.op == Op::cast) return builder.cast(operands[0], node.type);
    if (node.op == Op::divide && operands[1]->form == Form::scalar && tape_[operands[1]->number].power_of_two &&
        node.size() >= target_.large_kernel_elements) {
      return builder.apply(Op::multiply, {operands[0], builder.apply(Op::reciprocal, {operands[1]})}, node.fast_math);
    }
    if (node.fast_math && is_float(node.type) && (node.op == Op::add || node.op == Op::subtract)) {
      for (size_t side = 0; side < 2; ++side) {
        Expr product = operands[side];
        if (product->form != Form::apply || product->op != Op::multiply || !product->fast_math) continue;
        Exprs terms{product->operands[0], product->operands[1], operands[1 - side]};
        Expr& subtracted = terms[side == 0 ? 2 : 0];
        if (node.op == Op::subtract) subtracted = builder.apply(Op::negative, {subtracted});
        return builder.apply(Op::fma, terms);
      }
    }
    return builder.apply(node.op, operands, node.fast_math);
  }

  static Expr reduce(Builder& builder, const TapeNode& node, const std::vector<Var>& vars, Expr element) {
    if (vars.empty() && node.combiner == Combiner::prod) return element;
    Tuple tuple = partial_of(builder, node.combiner, element);
    if (finds_position(node.combiner))
      tuple.push_back(builder.position(node.type, flatten(Coordinates(vars.begin(), vars.end()), shape_of(vars))));
    if (vars.empty()) return result_of(builder, node.combiner, tuple);
    Expr fold = builder.make({.form = Form::fold,
                              .type = node.type,
                              .operands = tuple,
                              .axes = {vars.begin(), vars.end()},
                              .combiner = node.combiner});
    return result_of(builder, node.combiner, builder.parts(fold));
  }

  const Tape& tape_;
  const Target& target_;
  const Placement& placement_;
  std::map<NodeId, Exprs> values_;
  std::vector<std::map<NodeId, const Memory*>> memories_;
};

}  // namespace

std::vector<Formula> lower(const Problem& problem, const Placement& placement) {
  Lowering lowering(problem, placement);
  std::vector<Formula> formulas;
  for (size_t group = 0; group < placement.groups.size(); ++group) formulas.push_back(lowering.formula(group));
  return formulas;
}

std::vector<std::string> describe(const Tape& tape, const Placement& placement) {
  std::vector<std::map<std::string_view, int>> fused(placement.groups.size());
  for (const auto& [id, uses] : placement.uses) {
    for (const Use& use : uses) {
      if (use.way != Use::Way::compute || tape[id].is_number()) continue;
      ++fused[placement.sites[use.site].group][label_of(tape[id])];
    }
  }
  std::vector<std::string> texts;
  for (const Group& group : placement.groups) {
    std::string text;
    for (const auto& [name, count] : fused[texts.size()]) {
      text += fmt::format("{}{}", text.empty() ? "  computes inline: " : ", ", name);
      if (count > 1) text += fmt::format(" x{}", count);
    }
    if (!text.empty()) text += '\n';
    for (auto note = group.notes.rbegin(); note != group.notes.rend(); ++note) text += fmt::format("  {}\n", *note);
    for (auto id = group.sites.rbegin(); id != group.sites.rend(); ++id) {
      const Site& site = placement.sites[*id];
      if (site.staged)
        text += fmt::format("  streams {}: it is read at bounded offsets\n", describe(tape, site.staged->node));
      for (auto output = site.outputs.rbegin(); output != site.outputs.rend(); ++output) {
        text += fmt::format("  stores {}: {}\n", describe(tape, output->node), output->reason);
      }
    }
    if (group.primitive) text += fmt::format("  stores {}: it is a primitive\n", describe(tape, *group.primitive));
    texts.push_back(std::move(text));
  }
  return texts;
}

}  // namespace sinter::jit
