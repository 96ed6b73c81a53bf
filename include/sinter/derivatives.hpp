#pragma once

// Derivatives of any array code: see docs/derivatives.md. The function is called once. Its arguments are arrays of real
// floats, or numbers; what it captures is a constant.

#include "sinter/creation.hpp"
#include "sinter/loops.hpp"

namespace sinter {

namespace detail {

using Differentiable = std::function<Handles(Handles)>;
using ValuesAndSlopes = std::pair<Handles, Handles>;

ValuesAndSlopes jvp(const Differentiable& function, Handles arguments, const Handles& tangents);
std::pair<Handles, Differentiable> vjp(const Differentiable& function, Handles arguments);
/// The gradients are those of the first result.
ValuesAndSlopes value_and_grad(const Differentiable& function, Handles arguments, bool needs_value);
Handle stop_gradient(Handle array);

template <class X>
auto as_argument(X x) {
  if constexpr (is_array<X>) {
    static_assert(is_inexact(dtype_of<typename X::value_type>),
                  "sinter: a derivative is taken by floats; capture the other arrays");
    return x;
  } else {
    static_assert(std::is_floating_point_v<X>, "sinter: a derivative is taken by floats; write 1.0f, and not 1");
    return sinter::full<X>({}, x);
  }
}

/// The way between a typed function and its handles.
template <class F, class... X>
struct Untyping {
  using Arguments = std::tuple<decltype(as_argument(std::declval<X>()))...>;
  using Results = std::decay_t<decltype(std::apply(std::declval<F&>(), std::declval<Arguments>()))>;
  /// For one argument, the array itself.
  using Gradients = std::conditional_t<sizeof...(X) == 1, std::tuple_element_t<0, Arguments>, Arguments>;

  static Handles take(X... x) { return Arrays<Arguments>::take({as_argument(std::move(x))...}); }
  static Differentiable untyped(F& function) {
    return [&](Handles arguments) {
      return Arrays<Results>::take(std::apply(function, Arrays<Arguments>::wrap(std::move(arguments))));
    };
  }
};

template <class F, class... X>
auto gradients_of(F& function, bool needs_value, X... x) {
  using Typed = Untyping<F, X...>;
  static_assert(is_array<typename Typed::Results>, "sinter: grad needs a function that gives one array; use vjp");
  auto [values, gradients] = value_and_grad(Typed::untyped(function), Typed::take(std::move(x)...), needs_value);
  return std::pair(Arrays<typename Typed::Results>::wrap(std::move(values)),
                   Arrays<typename Typed::Gradients>::wrap(std::move(gradients)));
}

}  // namespace detail

/// Gives a function that returns the gradient by each argument. The result of `function` must have one element.
template <class F>
auto grad(F function) {
  return [function](auto... x) {
    F own = function;
    return detail::gradients_of(own, false, std::move(x)...).second;
  };
}

/// The same, as a pair of the value and the gradients.
template <class F>
auto value_and_grad(F function) {
  return [function](auto... x) {
    F own = function;
    return detail::gradients_of(own, true, std::move(x)...);
  };
}

/// The function's result, an array or a tuple of them; and how fast that changes as the arguments move along the
/// tangents.
template <class F, class... T>
auto jvp(F&& function, std::tuple<Array<T>...> arguments, std::tuple<Array<T>...> tangents) {
  using Typed = detail::Untyping<F, Array<T>...>;
  using Results = detail::Arrays<typename Typed::Results>;
  auto [values, slopes] = detail::jvp(Typed::untyped(function), std::apply(Typed::take, std::move(arguments)),
                                      std::apply(Typed::take, std::move(tangents)));
  return std::pair(Results::wrap(std::move(values)), Results::wrap(std::move(slopes)));
}

template <class F, class T>
auto jvp(F&& function, Array<T> argument, Array<T> tangent) {
  return jvp(function, std::tuple(std::move(argument)), std::tuple(std::move(tangent)));
}

/// The function's result; and a function that takes weights like that result, and gives the gradients of the weighted
/// sum.
template <class F, class... X>
auto vjp(F&& function, X... x) {
  using Typed = detail::Untyping<F, X...>;
  using Results = detail::Arrays<typename Typed::Results>;
  auto made = detail::vjp(Typed::untyped(function), Typed::take(std::move(x)...));
  const auto pullback = [untyped = std::move(made.second)](typename Typed::Results weights) {
    return detail::Arrays<typename Typed::Gradients>::wrap(untyped(Results::take(std::move(weights))));
  };
  return std::pair(Results::wrap(std::move(made.first)), pullback);
}

/// The same values, as a constant.
template <class T>
Array<T> stop_gradient(Array<T> a) {
  return detail::wrap<T>(detail::stop_gradient(detail::Access::take(a)));
}

}  // namespace sinter
