// The coordinates at which each transform samples.

#include "ndimage/interpolation.hpp"

#include <cmath>
#include <numbers>

#include "ndimage/sampling.hpp"

namespace sinter::detail::ndimage {
namespace {

constexpr double max_distance = 1 << 30;

/// Makes coordinates that are sums of multiples of the result's: in doubles as SciPy does, or else in fixed point.
class Lines {
 public:
  Lines(Term array, const Shape& shape) : array_(std::move(array)), shape_(shape) {}

  Term number(const Term& value) const {
    return is_fixed() ? round(Term(astype(value, DType::f32)) * static_cast<double>(unit)).as(DType::i64)
                      : value.as(DType::f64);
  }

  Term number(double value) const {
    return is_fixed() ? number_node(array_.context(), DType::i64, std::round(value * unit), "a coordinate")
                      : number_node(array_.context(), DType::f64, value, "a coordinate");
  }

  Term along(size_t axis, const Term& slope) const { return coordinate(array_, shape_, axis).as(slope.type()) * slope; }

  Coordinates coordinates(const Term& sums) const {
    const DType type = real_type_of(array_);
    return is_fixed() ? Coordinates::of_fractions(sums, unit, type) : Coordinates::of_reals(sums, type);
  }

 private:
  static constexpr int64_t unit = int64_t{1} << 31;

  bool is_fixed() const { return !array_.context().target().has_fp64; }

  Term array_;
  Shape shape_;
};

/// SciPy rounds ties away from 0.
Term in_type_of(const Term& array, const Term& values) {
  if (is_inexact(array.type()) || values.type() == array.type()) return values.as(array.type());
  return saturated(choose(values - floor(values) == 0.5, values + copysign(0.5, values), values), array.type());
}

Term transformed(const Term& array, std::vector<Coordinates> places, const Shape& shape, const Spline& spline,
                 std::string_view caller) {
  if (array.rank() == 0) throw ShapeError(fmt::format("{}: the array has no axes", caller));
  if (element_count(shape) == 0) return array.filled(shape, 0);
  return in_type_of(array, sample(array, std::move(places), spline, caller)).broadcast(shape);
}

/// Exact at right angles.
double sine_of(double degrees) {
  const double turned = std::remainder(degrees, 360);
  return std::sin((std::abs(turned) > 90 ? std::copysign(180, turned) - turned : turned) * (std::numbers::pi / 180));
}

}  // namespace

Handle map_coordinates(const Handle& array, const Handle& coordinates, const Spline& spline) {
  constexpr const char* caller = "ndimage::map_coordinates";
  const Term values = array, given = coordinates;
  if (given.rank() == 0 || given.shape()[0] != static_cast<int64_t>(values.rank())) {
    throw ShapeError(fmt::format("{}: the coordinates' shape {} must start with the count of the axes of {}", caller,
                                 to_string(given.shape()), to_string(values.shape())));
  }
  std::vector<Coordinates> places;
  for (size_t axis = 0; axis < values.rank(); ++axis)
    places.push_back(Coordinates::of_reals(astype(given.along(0, axis), real_type_of(given)), real_type_of(values)));
  return transformed(values, std::move(places), axes_between(given.shape(), 1), spline, caller);
}

Handle affine_transform(const Handle& array, const Handle& matrix, const PerAxis& offset, Shape shape,
                        const Spline& spline) {
  constexpr const char* caller = "ndimage::affine_transform";
  const Term values = array, given = matrix;
  if (shape.empty()) shape = values.shape();
  check_shape(shape, caller);
  const auto rows = static_cast<int64_t>(values.rank()), columns = static_cast<int64_t>(shape.size());
  const bool is_diagonal = given.shape() == Shape{rows} && rows == columns;
  const bool holds_offset = given.shape() == Shape{rows, columns + 1} || given.shape() == Shape{rows + 1, columns + 1};
  if (!is_diagonal && !holds_offset && given.shape() != Shape{rows, columns}) {
    throw ShapeError(fmt::format("{}: a matrix of shape {} does not take the coordinates of {} to those of {}", caller,
                                 to_string(given.shape()), to_string(shape), to_string(values.shape())));
  }
  const std::vector<double> offsets =
      for_each_axis(offset, values.rank(), -max_distance, max_distance, caller, "the offset");
  const Lines lines(values, shape);
  Term numbers = lines.number(given);
  if (given.shape()[0] > rows) {
    const Term last = given.along(0, -1), is_corner = given.range(columns + 1) == columns;
    numbers = with_check(copy_of(numbers), last != is_corner.as(last.type()), [](Bits /*value*/) {
      throw Error("ndimage::affine_transform: the last row of a homogeneous matrix must be zeros, and then 1");
    });
  }
  std::vector<Coordinates> places;
  for (size_t axis = 0; axis < values.rank(); ++axis) {
    const Term row = numbers.along(0, axis);
    Term sums = holds_offset ? row.along(0, -1) : lines.number(offsets[axis]);
    if (is_diagonal) sums = sums + lines.along(axis, row);
    for (size_t column = 0; column < shape.size() && !is_diagonal; ++column)
      sums = sums + lines.along(column, row.along(0, column));
    places.push_back(lines.coordinates(sums));
  }
  return transformed(values, std::move(places), shape, spline, caller);
}

Handle shift(const Handle& array, const PerAxis& by, const Spline& spline) {
  constexpr const char* caller = "ndimage::shift";
  const Term values = array;
  const std::vector<double> distances =
      for_each_axis(by, values.rank(), -max_distance, max_distance, caller, "the shift");
  const Lines lines(values, values.shape());
  std::vector<Coordinates> places;
  for (size_t axis = 0; axis < values.rank(); ++axis)
    places.push_back(lines.coordinates(lines.along(axis, lines.number(1.0)) - lines.number(distances[axis])));
  return transformed(values, std::move(places), values.shape(), spline, caller);
}

// In exact fractions, so that the last element never falls outside.
Handle zoom(const Handle& array, const PerAxis& factor, const Spline& spline, bool aligns_edges) {
  constexpr const char* caller = "ndimage::zoom";
  const Term values = array;
  const std::vector<double> factors = for_each_axis(factor, values.rank(), 0, max_distance, caller, "the factor");
  Shape shape;
  for (size_t axis = 0; axis < values.rank(); ++axis) {
    const double extent = std::nearbyint(static_cast<double>(values.shape()[axis]) * factors[axis]);
    check_within(extent, 0, max_distance, caller, "an extent of the result");
    shape.push_back(static_cast<int64_t>(extent));
  }
  check_shape(shape, caller);
  if (shape == values.shape() && spline.prefilters) return array;
  std::vector<Coordinates> places;
  for (size_t axis = 0; axis < values.rank(); ++axis)
    places.push_back(Coordinates::stretched(values, shape, axis, aligns_edges));
  return transformed(values, std::move(places), shape, spline, caller);
}

Term rotated(const Term& array, double degrees, bool reshapes, const Spline& spline, std::string_view caller) {
  check_within(degrees, -1e9, 1e9, caller, "the angle");
  const double sine = sine_of(degrees), cosine = sine_of(90 - degrees);
  const std::array<std::array<double, 2>, 2> matrix{{{cosine, sine}, {-sine, cosine}}};
  const std::array old{static_cast<double>(array.shape()[0]), static_cast<double>(array.shape()[1])};
  std::array sides = old;
  for (size_t axis = 0; axis < 2 && reshapes; ++axis)
    sides[axis] = std::floor(std::abs(matrix[axis][0]) * old[0] + std::abs(matrix[axis][1]) * old[1] + 0.5);
  const Shape plane{static_cast<int64_t>(sides[0]), static_cast<int64_t>(sides[1])};
  if (array.size() == 0)
    return array.filled(plane + axes_between(array.shape(), 2), number_in(array.type(), spline.constant));

  const Lines lines(array, plane);
  std::vector<Coordinates> places;
  for (size_t axis = 0; axis < 2; ++axis) {
    const auto [down, across] = matrix[axis];
    const double offset = (old[axis] - 1) / 2 - (down * ((sides[0] - 1) / 2) + across * ((sides[1] - 1) / 2));
    places.push_back(lines.coordinates(lines.number(offset) + lines.along(0, lines.number(down)) +
                                       lines.along(1, lines.number(across))));
  }
  return sample(array, std::move(places), spline, caller);
}

Handle rotate(const Handle& array, double degrees, const Axes& axes, bool reshapes, const Spline& spline) {
  constexpr const char* caller = "ndimage::rotate";
  const Shape& shape = shape_of(array);
  std::vector<size_t> plane = resolve_axes(axes, shape.size(), caller, shape);
  if (plane.size() != 2) throw ShapeError(fmt::format("{}: a plane has two axes, and not {}", caller, plane.size()));
  std::sort(plane.begin(), plane.end());
  return moveaxis(in_type_of(array, rotated(moveaxis(array, plane, {0, 1}), degrees, reshapes, spline, caller)), {0, 1},
                  plane);
}

}  // namespace sinter::detail::ndimage
