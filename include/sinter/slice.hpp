#pragma once

#include <concepts>
#include <cstdint>
#include <memory>

#include "sinter/detail/handle.hpp"
#include "sinter/shape.hpp"

namespace sinter {

/// Python's `slice`: `slice()`, `slice(stop)`, `slice(start, stop)` or `slice(start, stop, step)`.
struct slice {
  /// An integer, or `none`.
  struct Bound {
    Bound(None /*open*/ = none) {}
    template <std::integral I>
    Bound(I position) : value(detail::to_int64(position)), given(true) {}

    std::int64_t value = 0;
    bool given = false;
  };

  slice() = default;
  explicit slice(Bound to) : stop(to) {}
  slice(Bound from, Bound to, Bound by = none) : start(from), stop(to), step(by) {}

  Bound start, stop, step;
};

/// Inserts an axis of extent 1.
struct NewAxis {};
inline constexpr NewAxis newaxis;

/// Stands for all the axes that the other subscripts leave out.
struct Ellipsis {};
inline constexpr Ellipsis ellipsis;

template <class T>
class Array;

namespace detail {

template <class T>
Handle share(Array<T> array);

struct Subscript {
  enum class Kind : std::uint8_t { position, range, new_axis, rest, array };

  template <std::integral I>
  requires(!std::same_as<I, bool>) Subscript(I index) : kind(Kind::position), range(index, none) {}
  Subscript(const slice& part) : kind(Kind::range), range(part) {}
  Subscript(NewAxis /*tag*/) : kind(Kind::new_axis) {}
  Subscript(None /*tag*/) : kind(Kind::new_axis) {}
  Subscript(Ellipsis /*tag*/) : kind(Kind::rest) {}
  /// Indices, or a mask.
  template <std::integral T>
  Subscript(const Array<T>& picks) : kind(Kind::array), array(share(picks)) {}
  explicit Subscript(Handle picks) : kind(Kind::array), array(std::move(picks)) {}

  Kind kind;
  slice range;
  Handle array;
};

}  // namespace detail
}  // namespace sinter
