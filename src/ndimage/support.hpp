#pragma once

// What the functions on volumes and on pictures share. `caller` names the function in errors.

#include <fmt/core.h>

#include "api/host.hpp"
#include "api/primitives.hpp"
#include "sinter/error.hpp"
#include "sinter/ndimage.hpp"

namespace sinter::detail::ndimage {

/// The most that a window may reach across, and the most elements that a footprint may have.
inline constexpr int64_t max_window_size = 1 << 16, max_footprint_size = 1 << 22;

void check_within(double value, double least, double most, std::string_view caller, std::string_view what);

/// A number for each axis, from `least` to `most`.
std::vector<double> for_each_axis(const PerAxis& given, size_t rank, double least, double most, std::string_view caller,
                                  std::string_view what);
Shape whole_for_each_axis(const PerAxis& given, size_t rank, int64_t least, int64_t most, std::string_view caller,
                          std::string_view what);

/// How far apart the neighbours along each axis lie, in row-major order.
Shape strides_of(const Shape& shape);
int64_t offset_of(const Shape& at, const Shape& strides);
/// Each element's coordinate along an axis, shaped to broadcast against `shape`.
Term coordinate(const Term& like, const Shape& shape, size_t axis);
/// Whether an element lies less than its margin from an end of some axis.
Term is_near_border(const Term& array, const Shape& margins);

/// The floating type that holds the array's values: float for up to 16 bits, and where the device has no doubles.
DType real_type_of(const Term& array);
/// Rounds to the nearest value that the type has, with ties to even.
Term saturated(const Term& values, DType type);
/// The value of the type that is nearest to a number, towards 0.
Scalar number_in(DType type, double value);

/// Takes `step` again and again, a few times between waits, until `goes_on` is false for every element.
Term settle(Term state, const std::function<Term(const Term&)>& step, const std::function<Term(const Term&)>& goes_on);

/// How many elements a routine's vectors have, for rows of that width.
int lanes_for(const Term& array, int64_t width);
/// A number of that type, as a routine takes it among its sizes.
int64_t as_size(DType type, const Scalar& value);

template <class T>
Term upload_beside(const Term& array, const std::vector<T>& values) {
  return upload_to(device_of(array), dtype_of<T>, values.data(), {values.size()});
}

}  // namespace sinter::detail::ndimage
