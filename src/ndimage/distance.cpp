// The exact Euclidean distance transform. A squared distance is a sum over the axes, so each is minimised in turn.

#include "ndimage/support.hpp"

namespace sinter::detail::ndimage {
namespace {

/// How many times as many places each round settles as the one before. A round tries that many for each element.
constexpr int64_t refinement = 8;

Term nearest_along(const Term& squares, size_t axis, double spacing) {
  const int64_t length = squares.shape()[axis], inner = strides_of(squares.shape())[axis];
  const int lanes = lanes_for(squares, inner);
  const auto round = [&](int64_t step, int64_t coarser) -> ops::Routine {
    return {"nearest_along",
            DType::f32,
            lanes,
            squares.size() / length / inner * ceil_div(length, step) * ceil_div(inner, lanes),
            8 * refinement * step,
            {length, inner, step, coarser, as_size(DType::f32, spacing)}};
  };
  int64_t step = 1;
  while (step * refinement < length) step *= refinement;
  Term nearest = run(round(step, 0), DType::i32, squares.shape(), {squares});
  for (; step > 1; step /= refinement) nearest = run_in_place(round(step / refinement, step), {nearest, squares});
  return nearest;
}

/// The steps from each element to the nearest 0 of its row, or infinity.
Term steps_in_rows(const Term& mask) {
  const size_t last = mask.rank() - 1;
  const Term at = mask.range(mask.extent(-1));
  const auto since_zero = [&](const Term& values) {
    return at - scan(Combiner::max, choose(values, -mask.extent(-1), at), last);
  };
  const Term steps = minimum(since_zero(mask), Term(flip(since_zero(flip(mask, last)), last)));
  return choose(steps < mask.extent(-1), steps.as(DType::f32), infinity);
}

}  // namespace

Handle distance_transform(Handle mask, const PerAxis& sampling) {
  constexpr const char* caller = "ndimage::distance_transform_edt";
  const Term values = cast(std::move(mask), DType::boolean);
  const Shape& shape = values.shape();
  const std::vector<double> spacings = for_each_axis(sampling, values.rank(), 1e-15, 1e9, caller, "the sampling");
  for (const int64_t extent : shape) check_within(static_cast<double>(extent), 0, 1 << 30, caller, "an extent");
  if (values.size() == 0 || values.rank() == 0) return values.as(DType::f32);

  const auto squared = [&](const Term& steps, size_t axis) {
    const Term distance = steps.as(DType::f32) * spacings[axis];
    return distance * distance;
  };
  Term squares = squared(steps_in_rows(values), values.rank() - 1);
  for (size_t axis = values.rank() - 1; axis-- > 0;) {
    const Term nearest = nearest_along(squares, axis, spacings[axis]);
    squares = gather_along(squares, axis, nearest) + squared(coordinate(values, shape, axis) - nearest, axis);
  }
  // Where there is no 0 at all, SciPy measures from just before the first row.
  Term from_outside = squared(coordinate(values, shape, 0) + 1, 0);
  for (size_t axis = 1; axis < values.rank(); ++axis)
    from_outside = from_outside + squared(coordinate(values, shape, axis), axis);
  return sqrt(choose(isinf(squares), from_outside, squares));
}

}  // namespace sinter::detail::ndimage
