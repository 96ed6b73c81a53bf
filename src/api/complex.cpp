#include "api/complex.hpp"

#include "api/term.hpp"
#include "sinter/math.hpp"

namespace sinter::detail {

Handle make_pair(Handle real, Handle imag) {
  const Shape shape = common_shape(real->op.shape, imag->op.shape, "complex");
  runtime::Context& context = real->context;
  Op op{ops::Pair{}, to_complex(real->op.type), shape};
  graph::Inputs parts{broadcast_to(std::move(real), shape), broadcast_to(std::move(imag), shape)};
  return graph::make_node(context, std::move(op), std::move(parts));
}

Handle interleaved(const Handle& pair) {
  const Term real = Term(part_of(pair, 0)).flat().extended(1);
  return choose(real.range(2) == 0, real, Term(part_of(pair, 1)).flat().extended(1));
}

Handle from_interleaved(const Handle& parts, const Shape& shape) {
  const Term columns = Term(parts).reshaped({element_count(shape), 2});
  return make_pair(columns.along(1, 0).reshaped(shape), columns.along(1, 1).reshaped(shape));
}

Handle real(Handle array) { return is_complex(array->op.type) ? part_of(array, 0) : array; }

Handle imag(Handle array) {
  return is_complex(array->op.type) ? part_of(array, 1) : filled(array->context, array->op.type, array->op.shape, 0);
}

Handle conj(Handle array) {
  return is_complex(array->op.type) ? make_pair(part_of(array, 0), map(Opcode::negative, part_of(array, 1))) : array;
}

}  // namespace sinter::detail
