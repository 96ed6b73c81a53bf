#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <vector>

#include "sinter/array.hpp"
#include "sinter/error.hpp"

namespace sinter {
namespace detail {

/// How an element lies in host memory. `std::vector<bool>` would pack its bits.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;

template <class T, class U>
T convert(U value) {
  return static_cast<T>(static_cast<std::conditional_t<Complex<U>, U, PartOf<T>>>(value));
}

/// Numbers in nested braces.
template <class T>
struct Nested {
  template <Number U>
  Nested(U value) : values{convert<T>(value)} {}

  Nested(std::initializer_list<Nested> rows) : shape(rows.size()) {
    if (rows.size() == 0) return;
    const Shape& inner = rows.begin()->shape;
    for (const std::int64_t extent : inner) shape.push_back(extent);
    for (const Nested& row : rows) {
      if (row.shape != inner) {
        throw ShapeError("array: rows of shapes " + to_string(inner) + " and " + to_string(row.shape) + " differ");
      }
      values.insert(values.end(), row.values.begin(), row.values.end());
    }
  }

  Shape shape;
  std::vector<Stored<T>> values;
};

template <class R>
using ElementOf = std::iter_value_t<decltype(std::begin(std::declval<const R&>()))>;

template <class R>
concept NumberRange = Number<ElementOf<R>> && requires(const R& range) {
  std::size(range);
};

/// `T`, unless that is void: then the type that NumPy gives to such numbers.
template <class T, Number... U>
using OrDefault = std::conditional_t<!std::is_void_v<T>, T,
                                     std::conditional_t<((std::is_integral_v<U> && !std::is_same_v<U, bool>)&&...),
                                                        std::int64_t, TypeOf<common_type<U...>()>>>;

/// Numbers in braces, as a vector on the device of `like`.
template <class T, class U>
Array<T> listed_beside(const Array<U>& like, std::span<const T> values) {
  const DeviceScope scope(like.device());
  return wrap<T>(upload(dtype_of<T>, values.data(), values.size(), Shape(values.size())));
}

Handle eye(DType type, std::int64_t rows, std::int64_t columns, std::int64_t diagonal);
Handle logspace(DType type, double start, double stop, std::int64_t count, bool endpoint, double base);
Handle triangle(Handle array, std::int64_t diagonal, bool upper);

}  // namespace detail

/// An array of the numbers in nested braces: `array<int>({{1, 2}, {3, 4}})`.
template <class T>
Array<T> array(std::initializer_list<detail::Nested<T>> rows) {
  const detail::Nested<T> all(rows);
  return detail::wrap<T>(detail::upload(detail::dtype_of<T>, all.values.data(), all.values.size(), all.shape));
}

/// With no type named, integers give `int64_t`, and a mixture gives `double`.
template <class T = void, detail::Number U>
requires std::is_void_v<T> Array<detail::OrDefault<T, U>> array(std::initializer_list<U> values) {
  const std::vector<detail::Stored<detail::OrDefault<T, U>>> own(values.begin(), values.end());
  return detail::wrap<detail::OrDefault<T, U>>(
      detail::upload(detail::dtype_of<detail::OrDefault<T, U>>, own.data(), own.size(), Shape(own.size())));
}

template <class T = void, detail::Number U>
requires std::is_void_v<T> Array<detail::OrDefault<T, U>> array(std::initializer_list<std::initializer_list<U>> rows) {
  using Element = detail::OrDefault<T, U>;
  std::vector<detail::Stored<Element>> values;
  for (const std::initializer_list<U>& row : rows) {
    if (row.size() != rows.begin()->size()) throw ShapeError("array: the rows differ in length");
    values.insert(values.end(), row.begin(), row.end());
  }
  return detail::wrap<Element>(
      detail::upload(detail::dtype_of<Element>, values.data(), values.size(), {rows.size(), rows.begin()->size()}));
}

template <class T = void>
requires std::is_void_v<T> Array<double> array(std::initializer_list<detail::Nested<double>> rows) {
  return array<double>(rows);
}

/// A copy of a range, with the given shape. The element type is the range's, unless `T` is given.
template <class T = void, detail::NumberRange R>
auto array(const R& values, const Shape& shape) {
  using Element = std::conditional_t<std::is_void_v<T>, detail::ElementOf<R>, T>;
  constexpr detail::DType type = detail::dtype_of<Element>;
  if constexpr (std::contiguous_iterator<decltype(std::begin(values))> &&
                detail::dtype_of<detail::ElementOf<R>> == type) {
    return detail::wrap<Element>(detail::upload(type, std::data(values), std::size(values), shape));
  } else {
    std::vector<detail::Stored<Element>> converted;
    converted.reserve(std::size(values));
    for (const detail::ElementOf<R> value : values) converted.push_back(detail::convert<Element>(value));
    return detail::wrap<Element>(detail::upload(type, converted.data(), converted.size(), shape));
  }
}

/// A copy of a range, with one axis.
template <class T = void, detail::NumberRange R>
auto array(const R& values) {
  return array<std::conditional_t<std::is_void_v<T>, detail::ElementOf<R>, T>>(values, Shape(std::size(values)));
}

/// Listed numbers with the given shape: `array<int>({1, 2, 3, 4}, {2, 2})`.
template <class T>
Array<T> array(std::initializer_list<T> values, const Shape& shape) {
  return detail::wrap<T>(detail::upload(detail::dtype_of<T>, values.begin(), values.size(), shape));
}

/// The standard's name for `array`. Given an array, it converts as `astype` does, or returns it.
template <class T = void, detail::NumberRange R>
auto asarray(const R& values) {
  return array<T>(values);
}

template <class T>
Array<T> asarray(std::initializer_list<detail::Nested<T>> rows) {
  return array<T>(rows);
}

template <class T = void, class U>
auto asarray(Array<U> a) {
  return astype<std::conditional_t<std::is_void_v<T>, U, T>>(std::move(a));
}

/// Takes no memory until it is read or written to.
template <class T = void, detail::Number U>
Array<detail::OrDefault<T, U>> full(const Shape& shape, U value) {
  return detail::wrap<detail::OrDefault<T, U>>(detail::full(detail::dtype_of<detail::OrDefault<T, U>>, shape, value));
}

template <class T = double>
Array<T> zeros(const Shape& shape) {
  return full<T>(shape, 0);
}

template <class T = double>
Array<T> ones(const Shape& shape) {
  return full<T>(shape, 1);
}

template <class T, detail::Number U>
Array<T> full_like(const Array<T>& like, U value) {
  const DeviceScope scope(like.device());
  return full<T>(like.shape(), value);
}

template <class T>
Array<T> zeros_like(const Array<T>& like) {
  return full_like(like, 0);
}

template <class T>
Array<T> ones_like(const Array<T>& like) {
  return full_like(like, 1);
}

/// Zeros, which cost no more than unspecified values would.
template <class T = double>
Array<T> empty(const Shape& shape) {
  return zeros<T>(shape);
}

template <class T>
Array<T> empty_like(const Array<T>& like) {
  return zeros_like(like);
}

/// Ones on a diagonal: the main one, or one that lies above it by `diagonal`.
template <class T = double, std::integral I, std::integral J>
Array<T> eye(I rows, J columns, std::int64_t diagonal = 0) {
  return detail::wrap<T>(detail::eye(detail::dtype_of<T>, detail::to_int64(rows), detail::to_int64(columns), diagonal));
}

template <class T = double, std::integral I>
Array<T> eye(I rows) {
  return eye<T>(rows, rows);
}

template <class T = double, std::integral I>
Array<T> identity(I rows) {
  return eye<T>(rows);
}

/// Zeros above a diagonal of the last two axes.
template <class T>
Array<T> tril(Array<T> a, std::int64_t diagonal = 0) {
  return detail::wrap<T>(detail::triangle(detail::Access::take(a), diagonal, false));
}

/// Zeros below a diagonal of the last two axes.
template <class T>
Array<T> triu(Array<T> a, std::int64_t diagonal = 0) {
  return detail::wrap<T>(detail::triangle(detail::Access::take(a), diagonal, true));
}

/// `start`, `start + step`, and so on, up to but not including `stop`.
template <class T = void, detail::Number A, detail::Number B, detail::Number C = int>
Array<detail::OrDefault<T, A, B, C>> arange(A start, B stop, C step = 1) {
  using Element = detail::OrDefault<T, A, B, C>;
  static_assert(!std::is_same_v<Element, bool> && detail::Real<Element>, "sinter: arange counts in integers or floats");
  return detail::wrap<Element>(detail::arange(detail::dtype_of<Element>, start, stop, step));
}

template <class T = void, detail::Number B>
Array<detail::OrDefault<T, B>> arange(B stop) {
  return arange<detail::OrDefault<T, B>>(0, stop);
}

/// `count` evenly spaced values from `start` to `stop`, or to one step short of it without `endpoint`.
template <class T = double, std::integral I>
Array<T> linspace(double start, double stop, I count, bool endpoint = true) {
  return detail::wrap<T>(detail::linspace(detail::dtype_of<T>, start, stop, detail::to_int64(count), endpoint));
}

/// Powers of `base`, with evenly spaced exponents.
template <std::floating_point T = double, std::integral I>
Array<T> logspace(double start, double stop, I count, bool endpoint = true, double base = 10) {
  return detail::wrap<T>(detail::logspace(detail::dtype_of<T>, start, stop, detail::to_int64(count), endpoint, base));
}

}  // namespace sinter
