#pragma once

// Copies between arrays and Eigen's dense types, so that `m(i, j)` is `a(i, j)`. Link `sinter::eigen`.

#include <Eigen/Core>
#include <string>
#include <type_traits>

#include "sinter/sinter.hpp"

namespace sinter::detail {

template <class Dense>
using EigenElement =
    std::conditional_t<std::is_same_v<typename Dense::Scalar, Eigen::half>, half, typename Dense::Scalar>;

/// Whether the elements lie in memory without gaps, in the type's own order.
template <class Dense>
bool is_packed(const Dense& dense) {
  if constexpr ((Dense::Flags & Eigen::DirectAccessBit) != 0) {
    return dense.innerStride() == 1 && (dense.outerSize() == 1 || dense.outerStride() == dense.innerSize());
  } else {
    return false;
  }
}

template <class Dense>
using EigenBuffer = Eigen::Array<typename Dense::Scalar, Eigen::Dynamic, Eigen::Dynamic,
                                 Dense::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor>;

/// A single value is a 1 by 1 matrix. A vector is a row if the destination can only be one, and else a column.
inline Shape as_matrix_shape(const Shape& shape, bool is_row) {
  if (shape.size() > 2) throw ShapeError("eigen: the shape " + to_string(shape) + " has more than two axes");
  if (shape.size() == 2) return shape;
  const std::int64_t length = shape.empty() ? 1 : shape[0];
  return is_row ? Shape{1, length} : Shape{length, 1};
}

inline void check_eigen_fits(const Shape& shape, const Shape& wanted, bool fits) {
  if (!fits)
    throw ShapeError("eigen: the shape " + to_string(shape) + " does not fit a matrix of shape " + to_string(wanted));
}

}  // namespace sinter::detail

namespace sinter::eigen {

/// A copy of a matrix, an array, a map, a block or an expression. A type that can only be a vector gives one axis.
/// Column-major data is uploaded as it lies, and is turned round by whatever kernel reads it.
template <class Dense>
Array<detail::EigenElement<Dense>> from(const Eigen::DenseBase<Dense>& source) {
  using T = detail::EigenElement<Dense>;
  const Dense& dense = source.derived();
  const Shape shape = Dense::IsVectorAtCompileTime ? Shape{dense.size()} : Shape{dense.outerSize(), dense.innerSize()};
  const auto upload = [&](const void* data) {
    Array<T> stored =
        detail::wrap<T>(detail::upload(detail::dtype_of<T>, data, static_cast<std::size_t>(dense.size()), shape));
    return Dense::IsRowMajor ? stored : transpose(std::move(stored));
  };
  if constexpr ((Dense::Flags & Eigen::DirectAccessBit) != 0) {
    if (detail::is_packed(dense)) return upload(dense.data());
  }
  return upload(detail::EigenBuffer<Dense>(dense.array()).data());
}

/// Evaluates an array into a matrix, a map or a block of the same shape and element type.
template <class T, class Destination>
void copy(const Array<T>& a, Destination&& destination) {
  using Dense = std::remove_cvref_t<Destination>;
  static_assert(detail::dtype_of<T> == detail::dtype_of<detail::EigenElement<Dense>>,
                "sinter: the element types differ; use astype");
  const Shape wanted{destination.rows(), destination.cols()};
  detail::check_eigen_fits(a.shape(), wanted, detail::as_matrix_shape(a.shape(), wanted[0] == 1) == wanted);
  const detail::Handle ordered = detail::share(Dense::IsRowMajor ? a : transpose(a));
  const auto size = static_cast<std::size_t>(a.size());
  if constexpr ((Dense::Flags & Eigen::DirectAccessBit) != 0) {
    if (detail::is_packed(destination)) return detail::download(ordered, destination.data(), size, "eigen");
  }
  detail::EigenBuffer<Dense> buffer(destination.rows(), destination.cols());
  detail::download(ordered, buffer.data(), size, "eigen");
  destination.array() = buffer;
}

/// Evaluates an array into a new `Eigen::Matrix` or `Eigen::Array`: `to<Eigen::Matrix3f>(a)`.
template <class Plain, class T>
Plain to(const Array<T>& a) {
  const Shape shape = detail::as_matrix_shape(a.shape(), Plain::RowsAtCompileTime == 1);
  const auto allowed = [](std::int64_t extent, std::int64_t fixed, std::int64_t most) {
    return fixed != Eigen::Dynamic ? fixed : most != Eigen::Dynamic && extent > most ? most : extent;
  };
  const Shape wanted{allowed(shape[0], Plain::RowsAtCompileTime, Plain::MaxRowsAtCompileTime),
                     allowed(shape[1], Plain::ColsAtCompileTime, Plain::MaxColsAtCompileTime)};
  detail::check_eigen_fits(a.shape(), wanted, shape == wanted);
  Plain result;
  result.resize(shape[0], shape[1]);
  copy(a, result);
  return result;
}

/// Into a column-major matrix of dynamic size.
template <class T>
auto to_matrix(const Array<T>& a) {
  return to<Eigen::Matrix<std::conditional_t<std::is_same_v<T, half>, Eigen::half, T>, Eigen::Dynamic, Eigen::Dynamic>>(
      a);
}

}  // namespace sinter::eigen
