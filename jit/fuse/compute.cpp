#include "fuse/compute.hpp"

#include "ir/kernel_ir.hpp"
#include "transform/combine.hpp"
#include "transform/gather.hpp"

namespace sinter::jit {
namespace {

Index weighted_sum(const ops::Iota& iota, const Coordinates& at) {
  Index sum = iota.first;
  for (size_t axis = 0; axis < at.size(); ++axis) sum = sum + at[axis] * iota.strides[axis];
  return sum;
}

Expr map(Builder& builder, const Tape& tape, const TapeNode& node, const Exprs& operands, const Target& target) {
  const auto& what = node.as<ops::Map>();
  const Opcode opcode = what.opcode;
  if (opcode == Opcode::user) return builder.make({what, node.type, operands});
  if (opcode == Opcode::cast) return builder.cast(operands[0], node.type);
  if (opcode == Opcode::divide && tape[node.inputs[1]].power_of_two && node.size() >= target.large_kernel_elements) {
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

Expr reduce(Builder& builder, Combiner combiner, DType type, const std::vector<Var>& vars, Expr element) {
  if (vars.empty() && combiner == Combiner::prod) return element;
  Tuple tuple = partial_of(builder, combiner, element);
  if (finds_position(combiner))
    tuple.push_back(builder.position(type, flatten(Coordinates(vars.begin(), vars.end()), shape_of(vars))));
  if (!vars.empty()) tuple = builder.parts(builder.reduction(combiner, tuple, {vars.begin(), vars.end()}));
  return result_of(builder, combiner, tuple);
}

}  // namespace

Expr inside(Builder& builder, const TapeNode& update, const Coordinates& at) {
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

Expr reduce_elements(Builder& builder, const Op& reduction, const Exprs& elements) {
  const Combiner combiner = reduction.as<ops::Reduce>().combiner;
  if (elements.size() == 1) return reduce(builder, combiner, reduction.type, {}, elements[0]);
  std::vector<Tuple> parts;
  for (Expr element : elements) {
    Tuple tuple = partial_of(builder, combiner, element);
    if (finds_position(combiner)) tuple.push_back(builder.position(reduction.type, std::ssize(parts)));
    parts.push_back(std::move(tuple));
  }
  return result_of(builder, combiner, combine_all(builder, combiner, std::move(parts)));
}

Expr compute(Builder& builder, const Tape& tape, NodeId id, const Use& use, const Exprs& operands,
             const Target& target) {
  const TapeNode& node = tape[id];
  return node.match(
      [&](const ops::Scalar&) {
        return builder.make({forms::Scalar{id}, node.type});
      },
      [&](const ops::Constant& constant) { return builder.constant(node.type, constant.value); },
      [&](const ops::Iota& iota) { return builder.position(node.type, weighted_sum(iota, use.at)); },
      [&](const ops::Draw& draw) {
        return builder.make({forms::Draw{}, node.type, operands, {flatten(use.at, node.shape) + draw.first}});
      },
      [&](const ops::Map&) { return map(builder, tape, node, operands, target); },
      [&](const ops::Reduce& what) { return reduce(builder, what.combiner, node.type, use.bound, operands[0]); },
      [&](const ops::Gather&) { return read_at(builder, operands[0], use.bound[0], operands[1]); },
      [&](const ops::Update&) { return builder.select(inside(builder, node, use.at), operands[1], operands[0]); },
      [&](const auto&) { return operands[0]; });
}

Index address(Coordinates at, const Shape& shape, const Target& target) {
  for (size_t axis = 0; !target.gpu_schedules && axis < at.size(); ++axis)
    at[axis] = clamp(at[axis], 0, shape[axis] - 1);
  return flatten(at, shape);
}

}  // namespace sinter::jit
