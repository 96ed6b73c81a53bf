#include "api/term.hpp"

#include "sinter/math.hpp"

namespace sinter::detail {
namespace {

/// Both sides as nodes of one type.
std::array<Handle, 2> in_common_type(Term::Side& a, Term::Side& b) {
  const Handle& some = a.operand.array ? a.operand.array : b.operand.array;
  runtime::Context& context = some->context;
  const DType type = promote(some->op.type, (b.operand.array ? b.operand.array : some)->op.type);
  const auto node = [&](Term::Side& side) {
    return side.is_literal ? constant_node(context, type, to_bits(side.operand.scalar, type, "a literal"))
                           : as_type(side.operand, type, context, "a size");
  };
  return {node(a), node(b)};
}

}  // namespace

Term Term::call(Opcode opcode, Side a, Side b) {
  auto [left, right] = in_common_type(a, b);
  return map(opcode, std::move(left), std::move(right));
}

Term Term::extended(size_t count) const {
  Shape longer = shape();
  for (size_t added = 0; added < count; ++added) longer.push_back(1);
  return reshaped(longer);
}

Term Term::along(size_t axis, const Subscript& part) const {
  std::vector<Subscript> subscripts(axis, slice());
  subscripts.push_back(part);
  return subscript(handle_, subscripts);
}

Term Term::block(const Subscript& rows, const Subscript& columns) const {
  return subscript(handle_, std::array<Subscript, 3>{ellipsis, rows, columns});
}

Term Term::adjoint() const { return conj(transposed()); }

Term Term::moved(size_t from, size_t to) const { return moveaxis(handle_, from, to); }

Term Term::filled(const Shape& shape, Scalar value) const {
  return broadcast_to(number_node(context(), type(), value, "a fill"), shape);
}

Term choose(Term condition, Term::Side chosen, Term::Side otherwise) {
  auto [first, second] = in_common_type(chosen, otherwise);
  return map(Opcode::where, std::move(condition), std::move(first), std::move(second));
}

Term copy_of(const Term& term) { return record({ops::Map{Opcode::cast}, term.type(), term.shape()}, {term}); }

double epsilon_of(DType type) { return part_of(type) == DType::f64 ? 0x1p-52 : type == DType::f16 ? 0x1p-10 : 0x1p-23; }

Term joined(std::vector<Handle> parts, size_t axis) { return concat(parts, axis); }

DType working_type_on(const runtime::Context& context, DType type) {
  return type == DType::f16 || (type == DType::f64 && !context.target().has_fp64) ? DType::f32 : type;
}

}  // namespace sinter::detail
