#include "api/complex.hpp"

#include <mutex>

#include "api/term.hpp"
#include "base/containers.hpp"
#include "sinter/math.hpp"

namespace sinter::detail {

namespace {

/// Of every pair's inputs, which `keep_interleaved` may change.
std::mutex parts_mutex;

}  // namespace

Handle part_of(const Handle& pair, size_t which) {
  const std::scoped_lock lock(parts_mutex);
  return pair->inputs()[which];
}

Handle make_pair(Handle real, Handle imag) {
  const Shape shape = common_shape(real->op.shape, imag->op.shape, "complex");
  runtime::Context& context = real->context;
  Op op{ops::Pair{}, to_complex(real->op.type), shape};
  graph::Inputs parts{broadcast_to(std::move(real), shape), broadcast_to(std::move(imag), shape)};
  return graph::make_node(context, std::move(op), std::move(parts));
}

Handle interleaved_source(const Handle& pair) {
  const std::scoped_lock lock(pair->context.graph_mutex());
  const Shape& shape = pair->op.shape;
  const auto source_of = [&](size_t which) -> Handle {
    const Handle part = part_of(pair, which);
    if (part->is_stored() || !part->op.is<ops::View>() || part->operand != which || part->checks) return nullptr;
    const std::vector<AxisRule>& rules = part->op.rules();
    const Shape& whole = part->inputs()[0]->op.shape;
    if (rules.size() != shape.size() + 1 || whole != shape + Shape{2}) return nullptr;
    for (size_t axis = 0; axis < rules.size(); ++axis) {
      const AxisRule& rule = rules[axis];
      const int own = axis < shape.size() ? static_cast<int>(axis) : -1;
      if (rule.axis != own || rule.start != 0 || rule.step != 1 || rule.window_axis >= 0 || rule.moved_by != 0)
        return nullptr;
    }
    return part->inputs()[0];
  };
  Handle source = source_of(0);
  return source == source_of(1) ? source : nullptr;
}

Handle interleaved(const Handle& pair) {
  if (const Handle source = interleaved_source(pair)) return Term(source).reshaped({pair->op.size(), 2});
  const Term real = Term(part_of(pair, 0)).flat().extended(1);
  return choose(real.range(2) == 0, real, Term(part_of(pair, 1)).flat().extended(1));
}

Handle keep_interleaved(const Handle& pair) {
  if (Handle source = interleaved_source(pair)) return source;
  Handle both = interleaved(pair);
  const Handle twin = from_interleaved(both, pair->op.shape);
  graph::Inputs views{part_of(twin, 0), part_of(twin, 1)};
  {
    const std::scoped_lock lock(pair->context.graph_mutex());
    const std::scoped_lock parts_lock(parts_mutex);
    if (!all_of(pair->inputs(), [](const Handle& part) { return part->is_stored(); })) return both;
    pair->exchange_inputs(views);
  }
  lazy::evaluate(std::array<const Handle*, 1>{&both});
  return both;
}

Handle from_interleaved(const Handle& parts, const Shape& shape) {
  const Shape own = shape.size() < max_rank ? shape : Shape{element_count(shape)};
  const Term pairs = Term(parts).reshaped(own + Shape{2});
  return make_pair(pairs.along(own.size(), 0).reshaped(shape), pairs.along(own.size(), 1).reshaped(shape));
}

Handle real(Handle array) { return is_complex(array->op.type) ? part_of(array, 0) : array; }

Handle imag(Handle array) {
  return is_complex(array->op.type) ? part_of(array, 1) : filled(array->context, array->op.type, array->op.shape, 0);
}

Handle conj(Handle array) {
  return is_complex(array->op.type) ? make_pair(part_of(array, 0), map(Opcode::negative, part_of(array, 1))) : array;
}

}  // namespace sinter::detail
