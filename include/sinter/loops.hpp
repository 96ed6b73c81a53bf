#pragma once

// Loops whose body is called once, to record it. The state is an array or a `std::tuple` of arrays, and keeps its types
// and shapes.

#include <concepts>
#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include "sinter/array.hpp"

namespace sinter {

namespace detail {

using Handles = std::vector<Handle>;

Handles fori_loop(std::int64_t begin, std::int64_t end, const std::function<Handles(Handle, Handles)>& body,
                  Handles state);
Handles while_loop(const std::function<Handle(Handles)>& condition, const std::function<Handles(Handles)>& body,
                   Handles state);
/// The next state, and the outputs.
using Scanned = std::pair<Handles, Handles>;
Scanned scan(const std::function<Scanned(Handles, Handles)>& body, Handles state, const Handles& inputs);

/// The way between a state and its handles.
template <class State>
struct Arrays {
  static_assert(is_array<State>, "sinter: a loop's state is an array, or a std::tuple of arrays");

  static Handles take(State state) { return {Access::take(state)}; }
  static State wrap(Handles handles) { return Access::wrap<typename State::value_type>(std::move(handles[0])); }
};

template <class... T>
struct Arrays<std::tuple<Array<T>...>> {
  using State = std::tuple<Array<T>...>;

  static Handles take(State state) {
    return std::apply([](Array<T>&... arrays) { return Handles{Access::take(arrays)...}; }, state);
  }
  static State wrap(Handles handles) {
    [[maybe_unused]] auto next = handles.begin();
    return State{Access::wrap<T>(std::move(*next++))...};
  }
};

template <class State, class Next>
Handles next_state(Next next) {
  static_assert(std::is_convertible_v<Next, State>, "sinter: a loop's body must return the types of its state");
  return Arrays<State>::take(std::move(next));
}

}  // namespace detail

/// `state = body(i, state)` for each `i` from `begin` up to `end`, which comes as an `Array<int64_t>` of no axes.
template <class Body, class State>
State fori_loop(std::int64_t begin, std::int64_t end, Body&& body, State state) {
  using Arrays = detail::Arrays<State>;
  const auto untyped = [&](detail::Handle counter, detail::Handles now) {
    return detail::next_state<State>(
        body(detail::wrap<std::int64_t>(std::move(counter)), Arrays::wrap(std::move(now))));
  };
  detail::Handles first = Arrays::take(std::move(state));
  return Arrays::wrap(detail::fori_loop(begin, end, untyped, std::move(first)));
}

/// `state = body(state)` for as long as `condition(state)`, an `Array<bool>` of one element, is true.
template <class Condition, class Body, class State>
State while_loop(Condition&& condition, Body&& body, State state) {
  using Arrays = detail::Arrays<State>;
  const auto test = [&](detail::Handles now) { return detail::share<bool>(condition(Arrays::wrap(std::move(now)))); };
  const auto untyped = [&](detail::Handles now) {
    return detail::next_state<State>(body(Arrays::wrap(std::move(now))));
  };
  detail::Handles first = Arrays::take(std::move(state));
  return Arrays::wrap(detail::while_loop(test, untyped, std::move(first)));
}

/// `auto [next, y] = body(state, x)` for each `x` along the first axis of `inputs`. Returns the last state, and the `y`
/// stacked. Inputs and outputs may be tuples too.
template <class State, class Inputs, std::invocable<State, Inputs> Body>
auto scan(Body&& body, State state, Inputs inputs) {
  using Arrays = detail::Arrays<State>;
  using Outputs = detail::Arrays<std::decay_t<std::tuple_element_t<1, std::invoke_result_t<Body, State, Inputs>>>>;
  const auto untyped = [&](detail::Handles now, detail::Handles rows) {
    auto [next, outputs] = body(Arrays::wrap(std::move(now)), detail::Arrays<Inputs>::wrap(std::move(rows)));
    return detail::Scanned(detail::next_state<State>(std::move(next)), Outputs::take(std::move(outputs)));
  };
  detail::Handles first = Arrays::take(std::move(state));
  auto [last, stacked] = detail::scan(untyped, std::move(first), detail::Arrays<Inputs>::take(std::move(inputs)));
  return std::pair(Arrays::wrap(std::move(last)), Outputs::wrap(std::move(stacked)));
}

}  // namespace sinter
