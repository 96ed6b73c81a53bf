#include "primitives/primitives.hpp"

#include "base/containers.hpp"

namespace sinter::jit {
namespace {

/// A variable for each of three axes. The domain has none for an extent of 1.
std::array<Var, 3> three_axes(Builder& builder, const Stage& stage, const Shape& shape) {
  std::array<Var, 3> vars;
  auto own = stage.domain.begin();
  for (size_t axis = 0; axis < vars.size(); ++axis) vars[axis] = shape[axis] == 1 ? builder.var(1) : *own++;
  return vars;
}

void add_transform(Workshop& shop, const Tape& tape, const Fusion& fusion) {
  const TapeNode& node = tape[*fusion.primitive];
  const Shape& input = tape[node.inputs[0]].shape;
  Kernel kernel;
  kernel.transform = {node.type, input[0], axes_between(input, 1, input.size() - 1),
                      node.as<ops::Fourier>().is_inverse};
  kernel.reads = fusion.stored_operands;
  kernel.writes = {*fusion.primitive};
  kernel.schedule = "a Fourier transform, by VkFFT";
  shop.drafts.push_back({kernel});
}

Store scattered_store(Workshop& shop, const Stage& stage, const Shape& places, BufferId base) {
  Builder& builder = *shop.builder;
  const auto [outer, along, inner] = three_axes(builder, stage, places);
  const Memory* memory = shop.memory(base, shop.buffers[base].type);
  const Shape shape{places[0], memory->size / (places[0] * places[2]), places[2]};
  Expr place = stage.operands[0];
  const DType type = memory->size <= INT32_MAX ? DType::i32 : DType::i64;
  // As an unsigned number, a negative place is too large.
  const DType bits = detail::unsigned_of_size(size_of(place->type));
  Expr guard = builder.apply(Opcode::less, {builder.cast(place, bits), builder.position(bits, shape[1])});
  Expr offset = builder.cast(place, type);
  if (shape[2] > 1) offset = builder.apply(Opcode::multiply, {offset, builder.position(type, shape[2])});
  return {memory, flatten(Coordinates{outer, 0, inner}, shape), stage.operands[1], guard, offset};
}

}  // namespace

std::vector<Draft> draft_primitive(const Tape& tape, const Target& target, const Fusion& fusion, KernelIR& ir,
                                   std::vector<BufferPlan>& buffers) {
  const NodeId id = *fusion.primitive;
  const TapeNode& node = tape[id];
  const Shape& first = tape[node.inputs[0]].shape;
  Stage& stage = ir.stages[0];
  Workshop shop{ir.builder, target, buffers};
  if (node.is<ops::Fourier>()) {
    add_transform(shop, tape, fusion);
  } else if (node.is<ops::Panel>()) {
    add_panel(shop, tape, fusion);
  } else if (node.is<ops::Routine>()) {
    add_routine(shop, tape, fusion);
  } else if (node.is<ops::Sort>()) {
    add_sort(shop, fusion.stored_operands[0], id, first[first.size() - 1], node.as<ops::Sort>().gives_positions);
  } else if (node.is<ops::Scatter>()) {
    stage.stores.insert(stage.stores.begin(),
                        scattered_store(shop, stage, tape[node.inputs[1]].shape, fusion.updates[0].donor));
    stage.operands.clear();
    add_scatter(shop, ir, node.as<ops::Scatter>().combiner);
  } else {
    const auto [outer, along, inner] = three_axes(*ir.builder, stage, first);
    const Combiner combiner = node.is<ops::Scan>() ? node.as<ops::Scan>().combiner : Combiner::sum;
    // Scaling a product would take a CPU's scan, which is not in vectors, longer than keeping to the order does.
    const Tuple element =
        shop.target.gpu_schedules ? partial_of(*ir.builder, combiner, stage.operands[0]) : Tuple{stage.operands[0]};
    Scan scan{outer, along, inner, combiner, element, {shop.memory(id, node.type)}};
    if (node.is<ops::Compact>()) {
      scan.element = {ir.builder->cast(stage.operands[0], node.size() <= INT32_MAX ? DType::i32 : DType::i64)};
      scan.kept = stage.operands[1];
    }
    add_scan(shop, scan);
  }
  return shop.drafts;
}

}  // namespace sinter::jit
