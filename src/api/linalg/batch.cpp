#include "api/linalg/batch.hpp"

#include <fmt/core.h>

#include "api/complex.hpp"
#include "api/primitives.hpp"
#include "sinter/error.hpp"
#include "sinter/linalg.hpp"

namespace sinter::detail::matrices {

Batch::Batch(const char* caller, std::initializer_list<Term> operands) : caller_(caller) {
  for (const Term& operand : operands) {
    if (operand.rank() < 2)
      throw ShapeError(fmt::format("{}: the shape {} has no matrices", caller, to_string(operand.shape())));
    shape_ = common_shape(shape_, axes_between(operand.shape(), 0, operand.rank() - 2), caller);
    type_ = promote(type_, operand.type());
  }
  type_ = to_quotient(type_);
  working_ = type_ == DType::f16 ? DType::f32 : type_;
}

void Batch::work_in_doubles(const runtime::Context& context) {
  if (context.target().has_fp64) working_ = promote(working_, DType::f64);
}

Term Batch::matrices(const Term& operand) const {
  const Shape each{operand.extent(-2), operand.extent(-1)};
  return operand.as(working_).broadcast(shape_ + each).reshaped(Shape{size()} + each);
}

Term Batch::squares(const Term& operand) const {
  check_squares(operand);
  return matrices(operand);
}

void Batch::check_squares(const Term& operand) const {
  if (operand.extent(-2) != operand.extent(-1))
    throw ShapeError(
        fmt::format("{}: the matrices of the shape {} are not square", caller_, to_string(operand.shape())));
}

Term Batch::restored(const Term& result) const {
  const DType type = !is_inexact(result.type())  ? result.type()
                     : is_complex(result.type()) ? to_complex(type_)
                                                 : part_of(type_);
  return result.reshaped(shape_ + axes_between(result.shape(), 1)).as(type);
}

Term Batch::checked(const Term& result, const Term& is_bad, const char* fault) const {
  const Term places = result.range(size()).as(DType::i64).extended(is_bad.rank() - 1);
  return with_check(copy_of(restored(result)), choose(is_bad, places + 1, 0),
                    [*this, fault](Bits value) { fail(static_cast<int64_t>(value) - 1, fault); });
}

void Batch::fail(int64_t place, const char* fault) const {
  Shape at = shape_;
  for (size_t axis = at.size(); axis-- > 0; place /= shape_[axis]) at[axis] = place % shape_[axis];
  throw LinAlgError(fmt::format("{}: the matrix{} {}", caller_, at.empty() ? "" : " at " + to_string(at), fault));
}

Term identity_like(const Term& like, int64_t rows, int64_t columns) {
  return (like.range(rows).extended(1) == like.range(columns))
      .as(like.type())
      .broadcast({like.shape()[0], rows, columns});
}

Term diagonals_of(const Term& matrices) { return diagonal(matrices, 0, 1, 2); }

Term product(const Term& a, const Term& b) { return matmul(a, b); }

Term larger_part(const Term& array) {
  return is_complex(array.type()) ? maximum(abs(Term(part_of(array, 0))), abs(Term(part_of(array, 1)))) : abs(array);
}

Term scale_of(const Term& array, const Axes& axes) {
  const Term most = larger_part(array).reduced(Reduction::max, axes, keepdims);
  return choose(most > 0 && isfinite(most), Term(map(Opcode::ldexp, most.filled({}, 1), map(Opcode::logb, most))), 1);
}

Term each_part(Opcode opcode, const Term& array, const Term& reals) {
  if (!is_complex(array.type())) return map(opcode, array, reals);
  return make_pair(map(opcode, part_of(array, 0), reals), map(opcode, part_of(array, 1), reals));
}

}  // namespace sinter::detail::matrices
