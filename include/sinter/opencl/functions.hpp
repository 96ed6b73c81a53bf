#pragma once

// OpenCL C as array functions that fuse. The text must be pure, and must end for any input: it may also be run on
// values that are then thrown away.

#include <array>
#include <string_view>

#include "sinter/array.hpp"

namespace sinter {

struct UserFunction;

namespace detail {
const UserFunction* define_function(DType result, std::span<const DType> types, std::string_view names,
                                    std::string_view body, std::string_view helpers);
const UserFunction* with_partials(const UserFunction* function, std::span<const std::string_view> bodies);
Handle call_function(const UserFunction* function, std::span<Operand> operands);
Handle reduce_by(const UserFunction* function, Scalar identity, Handle array, const Axes& axes, KeepDims keep);
}  // namespace detail

template <class Signature>
class elementwise;

/// `elementwise<float(float, int)>("x, n", "return pown(x, n);")`. `helpers` is text to put before the function.
template <detail::Real R, detail::Real... Parameters>
class elementwise<R(Parameters...)> {
 public:
  elementwise(std::string_view names, std::string_view body, std::string_view helpers = "")
      : function_(detail::define_function(detail::dtype_of<R>, std::array{detail::dtype_of<Parameters>...}, names, body,
                                          helpers)) {}

  /// The same function, with the body of its derivative by each parameter in turn. An empty one means that there is
  /// none.
  template <std::convertible_to<std::string_view>... Bodies>
  elementwise with_derivative(const Bodies&... bodies) const {
    elementwise given = *this;
    given.function_ = detail::with_partials(function_, std::array<std::string_view, sizeof...(Bodies)>{bodies...});
    return given;
  }

  /// Arrays and numbers broadcast, and are converted to the parameters' types.
  template <class... X>
  requires detail::Operands<X...> &&(sizeof...(X) == sizeof...(Parameters)) Array<R> operator()(X... x) const {
    std::array<detail::Operand, sizeof...(X)> operands{detail::to_operand(x)...};
    return detail::wrap<R>(detail::call_function(function_, operands));
  }

 private:
  const UserFunction* function_;
};

/// `reduction<int>("a, b", "return a ^ b;", 0)`. The function must be associative, and need not commute: elements are
/// combined in row-major order.
template <detail::Real T>
class reduction {
 public:
  reduction(std::string_view names, std::string_view body, T identity, std::string_view helpers = "")
      : function_(detail::define_function(type, std::array{type, type}, names, body, helpers)), identity_(identity) {}

  template <detail::Real U>
  Array<T> operator()(Array<U> a, const Axes& axes = none, KeepDims keep = {}) const {
    return detail::wrap<T>(detail::reduce_by(function_, identity_, detail::Access::take(a), axes, keep));
  }

 private:
  static constexpr detail::DType type = detail::dtype_of<T>;

  const UserFunction* function_;
  T identity_;
};

}  // namespace sinter
