#pragma once

// An array whose type is known only at run time, with operators. The library composes its functions of these, so that
// they read as array code and fuse as users' code does.

#include <limits>

#include "api/record.hpp"
#include "sinter/array.hpp"

namespace sinter::detail {

constexpr double infinity = std::numeric_limits<double>::infinity();

class Term {
 public:
  /// An operand: a term, or a number that takes the other operand's type. An `int` is written into the kernel, and so
  /// must be a literal; any other number is an argument.
  struct Side {
    Side(Term term) : operand(std::move(term.handle_)) {}
    Side(int literal) : operand(Scalar(literal)), is_literal(true) {}
    Side(int64_t value) : operand(Scalar(value)) {}
    Side(double value) : operand(Scalar(value)) {}

    Operand operand;
    bool is_literal = false;
  };

  Term(Handle handle) : handle_(std::move(handle)) {}
  operator Handle() const& { return handle_; }
  operator Handle() && { return std::move(handle_); }

  DType type() const { return handle_->op.type; }
  const Shape& shape() const { return handle_->op.shape; }
  size_t rank() const { return shape().size(); }
  int64_t size() const { return handle_->op.size(); }
  runtime::Context& context() const { return handle_->context; }

  Term as(DType type) const { return cast(handle_, type); }
  Term reshaped(const Shape& shape) const { return reshape(handle_, shape); }
  Term flat() const { return reshaped({size()}); }
  Term broadcast(const Shape& shape) const { return broadcast_to(handle_, shape); }
  /// With new axes of extent 1 after its own.
  Term extended(size_t count) const;
  /// `a[:, part]`, with `axis` colons.
  Term along(size_t axis, const Subscript& part) const;
  /// `a[..., rows, columns]`.
  Term block(const Subscript& rows, const Subscript& columns) const;
  /// Counted from the last axis, which is -1.
  int64_t extent(int axis) const { return shape()[rank() - static_cast<size_t>(-axis)]; }
  /// With the last two axes swapped; and also conjugated.
  Term transposed() const { return moved(rank() - 1, rank() - 2); }
  Term adjoint() const;
  Term moved(size_t from, size_t to) const;
  Term reduced(Reduction reduction, const Axes& axes = none, KeepDims keep = {}) const {
    return reduce(reduction, handle_, axes, keep);
  }
  /// An array of this type and device.
  Term filled(const Shape& shape, Scalar value) const;
  /// Each coordinate along an axis of `extent`, on this device.
  Term range(int64_t extent) const { return positions(context(), {extent}); }

  /// Evaluates the array, and waits for its elements.
  template <class T>
  std::vector<T> read() const {
    std::vector<T> values = host_vector<T>(size());
    download(as(dtype_of<T>), values.data(), values.size(), "read");
    return values;
  }

  /// Terms promote as NumPy's arrays do. No rule of the operation is applied.
  static Term call(Opcode opcode, Side a, Side b);

#define SINTER_DEFINE(name, opcode) \
  friend Term name(Side a, Side b) { return call(Opcode::opcode, std::move(a), std::move(b)); }
  SINTER_DEFINE(operator+, add)
  SINTER_DEFINE(operator-, subtract)
  SINTER_DEFINE(operator*, multiply)
  SINTER_DEFINE(operator/, divide)
  SINTER_DEFINE(operator%, remainder)
  SINTER_DEFINE(operator==, equal)
  SINTER_DEFINE(operator!=, not_equal)
  SINTER_DEFINE(operator<, less)
  SINTER_DEFINE(operator<=, less_equal)
  SINTER_DEFINE(operator>, greater)
  SINTER_DEFINE(operator>=, greater_equal)
  SINTER_DEFINE(operator&&, logical_and)
  SINTER_DEFINE(operator||, logical_or)
  SINTER_DEFINE(floor_divide, floor_divide)
  SINTER_DEFINE(maximum, maximum)
  SINTER_DEFINE(minimum, minimum)
  SINTER_DEFINE(copysign, copysign)
  SINTER_DEFINE(hypot, hypot)
  SINTER_DEFINE(atan2, atan2)
#undef SINTER_DEFINE

  friend Term operator-(Term a) { return map(Opcode::negative, std::move(a)); }
  friend Term operator!(Term a) { return map(Opcode::logical_not, std::move(a)); }

#define SINTER_DEFINE(name) \
  friend Term name(Term a) { return map(Opcode::name, std::move(a)); }
  SINTER_DEFINE(abs)
  SINTER_DEFINE(floor)
  SINTER_DEFINE(round)
  SINTER_DEFINE(sqrt)
  SINTER_DEFINE(exp)
  SINTER_DEFINE(expm1)
  SINTER_DEFINE(log)
  SINTER_DEFINE(log1p)
  SINTER_DEFINE(sin)
  SINTER_DEFINE(cos)
  SINTER_DEFINE(tan)
  SINTER_DEFINE(sinh)
  SINTER_DEFINE(cosh)
  SINTER_DEFINE(asinh)
  SINTER_DEFINE(erf)
  SINTER_DEFINE(sinpi)
  SINTER_DEFINE(cospi)
  SINTER_DEFINE(isinf)
  SINTER_DEFINE(isfinite)
#undef SINTER_DEFINE
  /// Of any type.
  friend Term is_nan(const Term& a) { return a != a; }  // NOLINT(misc-redundant-expression)

 private:
  Handle handle_;
};

/// `where`. At least one side must be a term.
Term choose(Term condition, Term::Side chosen, Term::Side otherwise);

/// A node of its own with the same values, to which a check can be added or which can be written into.
Term copy_of(const Term& term);

/// Joins terms of one type along an axis.
Term joined(std::vector<Handle> parts, size_t axis);

/// The distance from 1 to the next number of a floating type, or of its parts.
double epsilon_of(DType type);

/// The type to compute a result of `type` in: float for half, and for double on a device that has none.
DType working_type_on(const runtime::Context& context, DType type);

}  // namespace sinter::detail
