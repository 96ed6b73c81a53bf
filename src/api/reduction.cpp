#include <fmt/core.h>

#include <array>

#include "api/complex.hpp"
#include "api/complex_products.hpp"
#include "api/term.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

std::string_view spelling(Reduction reduction) {
  static constexpr std::array<std::string_view, 11> names = {"sum",    "prod", "min", "max",    "mean",  "var",
                                                             "stddev", "any",  "all", "argmin", "argmax"};
  return names[static_cast<size_t>(reduction)];
}

/// One choice of axes, over which any combiner can then run.
class Reducer {
 public:
  Reducer(Reduction reduction, const Shape& input, const Axes& axes, bool keep)
      : name_(spelling(reduction)), input_(input) {
    for (const size_t axis : resolve_axes(axes, input.size(), name_, input))
      axes_ |= static_cast<std::uint16_t>(1U << axis);
    for (size_t axis = 0; axis < input.size(); ++axis) {
      if (ops::Reduce{{}, axes_}.reduces(axis)) count_ *= input[axis];
      if (keep || !ops::Reduce{{}, axes_}.reduces(axis))
        shape_.push_back(ops::Reduce{{}, axes_}.reduces(axis) ? 1 : input[axis]);
    }
  }

  int64_t count() const { return count_; }
  const Shape& shape() const { return shape_; }

  /// `if_empty` is the result of no elements, where there is one.
  Handle operator()(Combiner combiner, Handle array, DType type, std::optional<Scalar> if_empty = std::nullopt) const {
    if (count_ == 0 && !if_empty) {
      throw ShapeError(
          fmt::format("{}: the shape {} has no elements along the reduced axes", name_, to_string(input_)));
    }
    if (count_ == 0) return filled(array->context, type, shape_, to_bits(*if_empty, type, name_));
    return record({ops::Reduce{combiner, axes_}, type, shape_}, {std::move(array)});
  }

  /// In 32 bits where the total cannot overflow them, which is twice as fast.
  Handle sum(Handle array) const {
    const DType own = array->op.type;
    const bool narrow =
        !is_inexact(own) && highest_value(own) < static_cast<uint64_t>(INT32_MAX / std::max<int64_t>(count_, 1));
    const DType type = narrow || (own == DType::boolean && count_ <= INT32_MAX) ? DType::i32 : to_accumulator(own);
    return (*this)(Combiner::sum, cast(std::move(array), type), type, 0);
  }

 private:
  std::string_view name_;
  Shape input_;
  Shape shape_;
  std::uint16_t axes_ = 0;
  int64_t count_ = 1;
};

Handle divided(Handle total, double count) {
  Handle divisor = real_node(total, count);
  return map(Opcode::divide, std::move(total), std::move(divisor));
}

}  // namespace

Handle as_rows(Handle array, const Axes& axes, std::string_view caller) {
  const Shape shape = array->op.shape;
  const std::vector<size_t> named = resolve_axes(axes, shape.size(), caller, shape);
  const size_t kept = shape.size() - named.size();
  Shape ends;
  for (size_t axis = kept; axis < shape.size(); ++axis) ends.push_back(static_cast<int64_t>(axis));
  const Term moved = moveaxis(std::move(array), named, ends);
  return moved.reshaped(axes_between(moved.shape(), 0, kept) + Shape{element_count(axes_between(moved.shape(), kept))});
}

Shape reduced_shape(const Shape& shape, const Axes& axes, KeepDims keep) {
  return Reducer(Reduction::sum, shape, axes, keep.value || axes.kept()).shape();
}

Handle reduce(Reduction reduction, Handle array, const Axes& axes, KeepDims keep, double correction) {
  const Reducer over(reduction, array->op.shape, axes, keep.value || axes.kept());
  const DType type = array->op.type;
  if (type == DType::f16) {
    Handle result = reduce(reduction, cast(std::move(array), DType::f32), axes, keep, correction);
    return result->op.type == DType::f32 ? cast(std::move(result), type) : result;
  }
  if (is_complex(type) && reduction == Reduction::prod && over.count() > 0)
    return complex_product(as_rows(std::move(array), axes, "prod")).reshaped(over.shape());
  if (is_complex(type) && (reduction == Reduction::var || reduction == Reduction::stddev)) {
    const auto of_part = [&](size_t which) {
      return Term(reduce(Reduction::var, part_of(array, which), axes, keep, correction));
    };
    const Term variance = of_part(0) + of_part(1);
    return reduction == Reduction::var ? variance : sqrt(variance);
  }
  const DType average = to_quotient(type);
  // A device without fp64 averages integers in float, and widens only the answer.
  const DType working = working_type_on(array->context, average);
  const auto count = static_cast<double>(over.count());
  switch (reduction) {
    case Reduction::sum: return cast(over.sum(std::move(array)), to_accumulator(type));
    case Reduction::prod:
      return over(Combiner::prod, cast(std::move(array), to_accumulator(type)), to_accumulator(type), 1);
    case Reduction::min: return over(Combiner::min, std::move(array), type);
    case Reduction::max: return over(Combiner::max, std::move(array), type);
    case Reduction::any: return over(Combiner::max, cast(std::move(array), DType::boolean), DType::boolean, false);
    case Reduction::all: return over(Combiner::min, cast(std::move(array), DType::boolean), DType::boolean, true);
    case Reduction::mean: {
      const bool could_overflow = size_of(type) >= 8 || (size_of(type) == 4 && over.count() > INT32_MAX);
      Handle total = over.sum(could_overflow ? cast(std::move(array), working) : std::move(array));
      return cast(divided(cast(std::move(total), working), count), average);
    }
    case Reduction::var:
    case Reduction::stddev: {
      Handle squares = over(Combiner::moments, cast(std::move(array), working), working, 0);
      Handle variance = divided(std::move(squares), std::max(count - correction, 0.0));
      return cast(reduction == Reduction::var ? std::move(variance) : map(Opcode::sqrt, std::move(variance)), average);
    }
    default: {
      const Combiner combiner = reduction == Reduction::argmin ? Combiner::argmin : Combiner::argmax;
      return cast(over(combiner, std::move(array), over.count() <= INT32_MAX ? DType::i32 : DType::i64), DType::i64);
    }
  }
}

}  // namespace sinter::detail
