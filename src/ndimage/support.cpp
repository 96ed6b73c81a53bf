#include "ndimage/support.hpp"

#include <cmath>
#include <numeric>

namespace sinter::detail::ndimage {

void check_within(double value, double least, double most, std::string_view caller, std::string_view what) {
  if (!(value >= least && value <= most))
    throw Error(fmt::format("{}: {} is {}, and must lie in [{}, {}]", caller, what, value, least, most));
}

std::vector<double> for_each_axis(const PerAxis& given, size_t rank, double least, double most, std::string_view caller,
                                  std::string_view what) {
  const std::vector<double>& values = given.values;
  if (values.size() != 1 && values.size() != rank) {
    throw ShapeError(fmt::format("{}: {} has {} numbers, and must have one, or one for each of the {} axes", caller,
                                 what, values.size(), rank));
  }
  for (const double value : values) check_within(value, least, most, caller, what);
  return values.size() == rank ? values : std::vector(rank, values[0]);
}

Shape whole_for_each_axis(const PerAxis& given, size_t rank, int64_t least, int64_t most, std::string_view caller,
                          std::string_view what) {
  Shape wholes;
  for (const double value :
       for_each_axis(given, rank, static_cast<double>(least), static_cast<double>(most), caller, what)) {
    if (value != std::floor(value)) throw Error(fmt::format("{}: {} is {}, and must be whole", caller, what, value));
    wholes.push_back(static_cast<int64_t>(value));
  }
  return wholes;
}

Shape strides_of(const Shape& shape) {
  Shape strides;
  for (size_t axis = 0; axis < shape.size(); ++axis) strides.push_back(element_count(axes_between(shape, axis + 1)));
  return strides;
}

int64_t offset_of(const Shape& at, const Shape& strides) {
  return std::inner_product(at.begin(), at.end(), strides.begin(), int64_t{0});
}

Term coordinate(const Term& like, const Shape& shape, size_t axis) {
  return like.range(shape[axis]).extended(shape.size() - 1 - axis);
}

Term is_near_border(const Term& array, const Shape& margins) {
  Term is_near = constant_node(array.context(), DType::boolean, 0);
  for (size_t axis = 0; axis < array.rank(); ++axis) {
    const Term at = coordinate(array, array.shape(), axis);
    const int64_t margin = std::min(margins[axis], array.shape()[axis]);
    is_near = is_near || at < margin || at >= array.shape()[axis] - margin;
  }
  return is_near.broadcast(array.shape());
}

DType real_type_of(const Term& array) { return working_type_on(array.context(), to_floating(array.type())); }

Term saturated(const Term& values, DType type) {
  if (is_inexact(type)) return values.as(type);
  return type == DType::boolean ? values > 0.5 : round(values).as(type);
}

Scalar number_in(DType type, double value) {
  if (is_inexact(type)) return value;
  if (type == DType::boolean) return value > 0;
  const Bits bits = nearest(std::isnan(value) ? 0 : std::trunc(value), type).bits;
  return is_signed(type) ? Scalar(signed_value(type, bits)) : Scalar(bits);
}

Term settle(Term state, const std::function<Term(const Term&)>& step, const std::function<Term(const Term&)>& goes_on) {
  // A wait costs as much as several steps that find nothing to do.
  for (int steps = 1;; steps = std::min(2 * steps, 16)) {
    for (int i = 0; i < steps; ++i) state = step(state);
    const Handle now = state, more = goes_on(state).reduced(Reduction::any);
    eval(std::array{&now, &more});
    if (Term(more).read<std::uint8_t>()[0] == 0) return state;
  }
}

int lanes_for(const Term& array, int64_t width) {
  const int lanes = size_of(array.type()) == 8 ? 8 : 16;
  return !array.context().target().gpu_schedules && width >= lanes ? lanes : 1;
}

int64_t as_size(DType type, const Scalar& value) {
  return signed_value(signed_of_size(size_of(type)), to_bits(value, type, "a routine"));
}

}  // namespace sinter::detail::ndimage
