#pragma once

// What the functions of `linalg` share. They work on three axes: one for the batch, and a matrix's two.

#include <string_view>

#include "api/term.hpp"

namespace sinter::detail::matrices {

/// The batch and the types of one call.
class Batch {
 public:
  /// Throws ShapeError unless each operand has matrices, and their batches broadcast.
  Batch(const char* caller, std::initializer_list<Term> operands);

  /// An operand, with three axes and the type to compute in.
  Term matrices(const Term& operand) const;
  /// The same, after a check that they are square.
  Term squares(const Term& operand) const;
  void check_squares(const Term& operand) const;
  /// A result, with the batch's own axes and the type that it must have. A real one stays real.
  Term restored(const Term& result) const;

  /// `result`, which raises a LinAlgError when it is read if `is_bad` for some matrix. Both start with the batch's
  /// axis.
  Term checked(const Term& result, const Term& is_bad, const char* fault) const;
  [[noreturn]] void fail(int64_t place, const char* fault) const;

  int64_t size() const { return element_count(shape_); }
  DType type() const { return type_; }
  /// For a result that would lose more digits than its type has.
  void work_in_doubles(const runtime::Context& context);

 private:
  const char* caller_;
  Shape shape_;
  DType type_ = DType::boolean, working_;
};

/// For each of a batch, as `like` has its batch and type.
Term identity_like(const Term& like, int64_t rows, int64_t columns);
/// Of a batch of matrices.
Term diagonals_of(const Term& matrices);
Term product(const Term& a, const Term& b);
/// For each element, the greater size of its parts.
Term larger_part(const Term& array);
/// A power of two near the largest element along these axes, which keep an extent of 1. It is 1 if they are all 0.
Term scale_of(const Term& array, const Axes& axes);
/// By a real array, without the special values of complex arithmetic.
Term each_part(Opcode opcode, const Term& array, const Term& reals);

}  // namespace sinter::detail::matrices
