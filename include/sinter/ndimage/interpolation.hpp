#pragma once

// Values between the elements, by splines of an order from 0 to 3. Integers are rounded and saturated.

#include "sinter/ndimage/arguments.hpp"

namespace sinter {

namespace detail::ndimage {

struct Spline {
  int order = 3;
  Border border = Border::constant;
  double constant = 0;
  /// SciPy's `grid-constant` and `grid-wrap`, in which the last element is blended with what lies beyond it.
  bool is_on_grid = border == Border::wrap;
  /// Without it the array holds the spline's coefficients, and an order above 1 blurs.
  bool prefilters = true;
};

Handle map_coordinates(const Handle& array, const Handle& coordinates, const Spline& spline);
/// An empty shape stands for the array's.
Handle affine_transform(const Handle& array, const Handle& matrix, const PerAxis& offset, Shape shape,
                        const Spline& spline);
Handle shift(const Handle& array, const PerAxis& by, const Spline& spline);
Handle zoom(const Handle& array, const PerAxis& factor, const Spline& spline, bool aligns_edges);
Handle rotate(const Handle& array, double degrees, const Axes& axes, bool reshapes, const Spline& spline);

}  // namespace detail::ndimage

namespace ndimage {

/// `coordinates(i)` holds those along axis `i`.
template <detail::Real T, detail::Real U>
Array<T> map_coordinates(const Array<T>& a, const Array<U>& coordinates, int order = 3,
                         Border border = Border::constant, double constant = 0) {
  return detail::wrap<T>(
      detail::ndimage::map_coordinates(detail::share(a), detail::share(coordinates), {order, border, constant}));
}

/// Element `x` of the result is the array at `matrix x + offset`. The matrix may be just a diagonal, or may hold the
/// offset as a last column. With no shape, the result has the array's.
template <detail::Real T, detail::Real U>
Array<T> affine_transform(const Array<T>& a, const Array<U>& matrix, const PerAxis& offset = 0, const Shape& shape = {},
                          int order = 3, Border border = Border::constant, double constant = 0) {
  return detail::wrap<T>(detail::ndimage::affine_transform(detail::share(a), detail::share(matrix), offset, shape,
                                                           {order, border, constant}));
}

template <detail::Real T>
Array<T> shift(const Array<T>& a, const PerAxis& by, int order = 3, Border border = Border::constant,
               double constant = 0) {
  return detail::wrap<T>(detail::ndimage::shift(detail::share(a), by, {order, border, constant}));
}

/// The first and the last element of each axis stay where they are.
template <detail::Real T>
Array<T> zoom(const Array<T>& a, const PerAxis& factor, int order = 3, Border border = Border::constant,
              double constant = 0) {
  return detail::wrap<T>(detail::ndimage::zoom(detail::share(a), factor, {order, border, constant}, false));
}

/// Anticlockwise in the plane of two axes. If it reshapes, the result grows to hold all of the array.
template <detail::Real T>
Array<T> rotate(const Array<T>& a, double degrees, const Axes& axes = {1, 0}, bool reshapes = true, int order = 3,
                Border border = Border::constant, double constant = 0) {
  return detail::wrap<T>(detail::ndimage::rotate(detail::share(a), degrees, axes, reshapes, {order, border, constant}));
}

}  // namespace ndimage
}  // namespace sinter
