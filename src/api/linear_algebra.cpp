#include "api/linear_algebra.hpp"

#include <fmt/core.h>

#include "api/complex.hpp"
#include "sinter/error.hpp"
#include "sinter/linear_algebra.hpp"

namespace sinter::detail {
namespace {

[[noreturn]] void fail_to_align(std::string_view caller, const Term& a, const Term& b) {
  throw ShapeError(fmt::format("{}: the shapes {} and {} differ along the axes that are summed", caller,
                               to_string(a.shape()), to_string(b.shape())));
}

/// Both have at least two axes, and one type.
Term matrix_product(const Term& a, const Term& b) {
  if (is_complex(a.type())) {
    const auto of = [&](size_t left, size_t right) { return matrix_product(part_of(a, left), part_of(b, right)); };
    return make_pair(of(0, 0) - of(1, 1), of(0, 1) + of(1, 0));
  }
  const Shape right_batch = axes_between(b.shape(), 0, b.rank() - 2);
  const Shape batch = *broadcast_shapes(axes_between(a.shape(), 0, a.rank() - 2), right_batch);
  const Shape shape = batch + Shape{a.shape()[a.rank() - 2], b.shape()[b.rank() - 1]};
  check_shape(shape, "matmul");
  if (shape.size() < max_rank) return sum_of_products(a.extended(1) * Term(expand_dims(b, -3)), -2);
  // The terms need one more axis.
  const auto flat = [&](const Term& matrices) {
    const Shape each = axes_between(matrices.shape(), matrices.rank() - 2);
    return matrices.broadcast(batch + each).reshaped(Shape{element_count(batch)} + each);
  };
  return matrix_product(flat(a), flat(b)).reshaped(shape);
}

}  // namespace

Term sum_of_products(const Term& products, int64_t axis) {
  if (products.type() == DType::boolean) return products.reduced(Reduction::any, axis);
  const size_t along = resolve_axis(axis, products.rank(), "sum", products.shape());
  if (size_of(products.type()) > 4 || is_inexact(products.type()) || products.size() == 0)
    return products.reduced(Reduction::sum, axis).as(products.type());
  // The total wraps anyway, so 32 bits are enough.
  Op total{ops::Reduce{Combiner::sum, static_cast<std::uint16_t>(1U << along)}, DType::i32,
           reduced_shape(products.shape(), axis, {})};
  return Term(record(std::move(total), {products.as(DType::i32)})).as(products.type());
}

Handle matmul(Handle a, Handle b) {
  const Term left = std::move(a);
  const Term right = std::move(b);
  if (left.rank() == 0 || right.rank() == 0) {
    throw ShapeError(fmt::format("matmul: the shapes {} and {} must each have an axis", to_string(left.shape()),
                                 to_string(right.shape())));
  }
  const DType type = promote(left.type(), right.type());
  const Term rows = left.rank() == 1 ? left.reshaped({1, left.size()}) : left;
  const Term columns = right.rank() == 1 ? right.extended(1) : right;
  if (rows.shape()[rows.rank() - 1] != columns.shape()[columns.rank() - 2]) fail_to_align("matmul", left, right);
  if (!broadcast_shapes(axes_between(rows.shape(), 0, rows.rank() - 2),
                        axes_between(columns.shape(), 0, columns.rank() - 2))) {
    throw ShapeError(fmt::format("matmul: the batches of the shapes {} and {} do not broadcast",
                                 to_string(left.shape()), to_string(right.shape())));
  }
  Handle product = matrix_product(rows.as(product_type(type)), columns.as(product_type(type))).as(type);
  if (left.rank() == 1) product = squeeze(std::move(product), -2);
  return right.rank() == 1 ? squeeze(std::move(product), -1) : product;
}

Handle dot(Handle a, Handle b) {
  if (shape_of(a).empty() || shape_of(b).empty()) return Term(std::move(a)) * Term(std::move(b));
  const int summed = shape_of(b).size() == 1 ? 0 : -2;
  return tensordot(std::move(a), std::move(b), -1, summed);
}

Handle tensordot(Handle a, Handle b, int64_t count) {
  if (count < 0 || count > static_cast<int64_t>(std::min(shape_of(a).size(), shape_of(b).size()))) {
    throw ShapeError(fmt::format("tensordot: the shapes {} and {} do not have {} axes to sum", to_string(shape_of(a)),
                                 to_string(shape_of(b)), count));
  }
  Shape of_a, of_b;
  for (int64_t axis = 0; axis < count; ++axis) {
    of_a.push_back(axis - count);
    of_b.push_back(axis);
  }
  return tensordot(std::move(a), std::move(b), of_a, of_b);
}

Handle tensordot(Handle a, Handle b, const Axes& of_a, const Axes& of_b) {
  const auto summed_extents = [](const Shape& shape, const Axes& axes) {
    Shape extents;
    for (const size_t axis : resolve_axes(axes, shape.size(), "tensordot", shape)) extents.push_back(shape[axis]);
    return extents;
  };
  const Shape summed = summed_extents(shape_of(a), of_a);
  if (summed != summed_extents(shape_of(b), of_b)) fail_to_align("tensordot", a, b);
  const Shape left = reduced_shape(shape_of(a), of_a, {});
  const Shape right = reduced_shape(shape_of(b), of_b, {});
  const Term rows =
      Term(as_rows(std::move(a), of_a, "tensordot")).reshaped({element_count(left), element_count(summed)});
  const Term columns =
      Term(as_rows(std::move(b), of_b, "tensordot")).reshaped({element_count(right), element_count(summed)});
  return reshape(matmul(rows, permute_dims(columns, none)), left + right);
}

Handle vecdot(Handle a, Handle b, int64_t axis) {
  const DType type = promote(a->op.type, b->op.type);
  const Term left = as_rows(a, axis, "vecdot");
  const Term right = as_rows(b, axis, "vecdot");
  if (left.shape()[left.rank() - 1] != right.shape()[right.rank() - 1]) fail_to_align("vecdot", a, b);
  common_shape(left.shape(), right.shape(), "vecdot");
  return sum_of_products(Term(conj(left.as(product_type(type)))) * right.as(product_type(type)), -1).as(type);
}

}  // namespace sinter::detail
