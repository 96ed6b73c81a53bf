#include <fmt/core.h>

#include <cmath>

#include "api/complex.hpp"
#include "api/linalg/batch.hpp"
#include "sinter/error.hpp"
#include "sinter/linalg.hpp"

namespace sinter::detail::matrices {
namespace {

using Kind = linalg::Order::Kind;

/// Of sizes, of which there may be none.
Term extreme_size(const Term& sizes, bool largest, const Axes& axes, KeepDims keep) {
  if (largest && sizes.size() == 0) return sizes.filled(reduced_shape(sizes.shape(), axes, keep), 0);
  return sizes.reduced(largest ? Reduction::max : Reduction::min, axes, keep);
}

}  // namespace

Handle vector_norm(Handle a, const Axes& axes, linalg::Order order, KeepDims keep) {
  if (order.kind > Kind::number || std::isnan(order.value))
    throw Error("vector_norm: the order of a vector's norm must be a number");
  const DType type = to_quotient(a->op.type);
  const Term x = Term(a).as(working_type_on(a->context, type));
  const double power = order.value;
  const auto total = [&](const Term& terms) { return terms.reduced(Reduction::sum, axes, keep); };
  const auto squared = [](const Term& part) { return part * part; };
  const auto raised = [](const Term& base, double exponent) -> Term {
    return map(Opcode::pow, base, real_node(base, exponent));
  };
  const Term norm = power == 2   ? sqrt(total(is_complex(type) ? squared(real(x)) + squared(imag(x)) : squared(x)))
                    : power == 1 ? total(abs(x))
                    : power == 0 ? total(x != 0).as(part_of(x.type()))
                    : std::isinf(power) ? extreme_size(abs(x), power > 0, axes, keep)
                                        : raised(total(raised(abs(x), power)), 1 / power);
  return norm.as(part_of(type));
}

Handle matrix_norm(Handle a, linalg::Order order, KeepDims keep) {
  const Batch batch("matrix_norm", {a});
  const Shape shape = reduced_shape(shape_of(a), {-2, -1}, keep);
  if (order.kind == Kind::usual || order.kind == Kind::frobenius) return vector_norm(std::move(a), {-2, -1}, 2, keep);
  const double power = std::abs(order.value);
  if (power != 1 && power != 2 && power != infinity)
    throw Error(
        fmt::format("matrix_norm: the order {} is none of 1, 2, infinity, their negatives, fro and nuc", order.value));
  const Term sizes =
      power == 2 ? svd(std::move(a), false, false)[1] : vector_norm(std::move(a), power == 1 ? -2 : -1, 1, {});
  return (order.kind == Kind::nuclear ? sizes.reduced(Reduction::sum, -1)
                                      : extreme_size(sizes, order.value > 0, -1, {}))
      .reshaped(shape);
}

Handle norm(Handle a, linalg::Order order, const Axes& axes, KeepDims keep) {
  const Shape whole = shape_of(a);
  const std::vector<size_t> named = resolve_axes(axes, whole.size(), "norm", whole);
  if (named.size() == 1 || (axes.all() && order.kind == Kind::usual))
    return vector_norm(std::move(a), axes, order, keep);
  if (named.size() != 2)
    throw ShapeError(fmt::format("norm: name one or two axes of the shape {}, or use vector_norm", to_string(whole)));
  return reshape(matrix_norm(moveaxis(std::move(a), named, {-2, -1}), order, {}), reduced_shape(whole, axes, keep));
}

}  // namespace sinter::detail::matrices
