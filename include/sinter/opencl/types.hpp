#pragma once

// C++ types as OpenCL C knows them.

#include <string>

#include "sinter/opencl/api.hpp"
#include "sinter/types.hpp"

namespace sinter {
namespace detail {

/// `cl_float4` and its like. Those of three lanes are the same types as those of four.
template <class T>
concept ClVector = std::is_union_v<T> && std::is_array_v<decltype(T::s)> && sizeof(T) == sizeof(T::s);

/// A scalar or a vector; or with no lanes a struct, of which only the size is known.
struct DataType {
  DType element = DType::u8;
  int lanes = 0;
  std::size_t size = 0;
};

template <class T>
constexpr DataType data_type_of() {
  if constexpr (Number<T>) {
    return {dtype_of<T> == DType::boolean ? DType::u8 : part_of(dtype_of<T>), Complex<T> ? 2 : 1, sizeof(T)};
  } else if constexpr (ClVector<T>) {
    return {dtype_of<std::remove_extent_t<decltype(T::s)>>, std::extent_v<decltype(T::s)>, sizeof(T)};
  } else {
    static_assert(std::is_trivially_copyable_v<T> && std::is_class_v<T>,
                  "sinter: a kernel takes numbers, vectors and trivially copyable structs");
    return {.size = sizeof(T)};
  }
}

std::string spelling_of(const DataType& type);
std::string literal_of(const DataType& type, const void* value);

}  // namespace detail

template <class T>
concept OpenClValue = detail::Number<T> || detail::ClVector<T>;

/// A `bool` is a `uchar` in memory, and a complex number a vector of two.
template <OpenClValue T>
struct OpenClType {
  static std::string name() { return detail::spelling_of(detail::data_type_of<T>()); }
  static constexpr std::size_t size = sizeof(T);
  static constexpr int lanes = detail::data_type_of<T>().lanes;

  /// The type of a lane, and its finite limits.
  using Element = detail::TypeOf<detail::data_type_of<T>().element>;
  static constexpr auto limits() {
    if constexpr (std::is_integral_v<Element>) {
      return iinfo<Element>();
    } else {
      return finfo<Element>();
    }
  }

  /// OpenCL C for just these bits, in every locale.
  static std::string literal(const T& value) { return detail::literal_of(detail::data_type_of<T>(), &value); }
};

}  // namespace sinter
