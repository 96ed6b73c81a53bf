#pragma once

// What a launch takes.

#include <iterator>
#include <span>

#include "sinter/opencl/image.hpp"
#include "sinter/opencl/types.hpp"

namespace sinter {

/// The work-items of a launch, in one to three dimensions: `Grid(n)`, `Grid(n, 64)`, `Grid({w, h}, {16, 16})`.
/// Each extent is rounded up to a whole number of groups. With no group it is exact, unless the kernel requires one.
struct Grid {
  struct Extent {
    template <std::integral I>
    Extent(I extent) : value(detail::to_int64(extent)) {}

    std::int64_t value;
  };

  explicit Grid(const Shape& all, const Shape& each = {}) : items(all), group(each) {}
  explicit Grid(std::initializer_list<Extent> all) {
    for (const Extent extent : all) items.push_back(extent.value);
  }

  Shape items, group;
};

namespace detail {

struct LaunchArgument {
  enum class Kind : std::uint8_t { array, host, raw, local, number, value, image, sampler, grid, queue, after };

  Kind kind;
  DataType type{};
  bool reads = true, writes = false;
  /// The array's handle, the host's elements, or the object itself.
  const void* data = nullptr;
  std::size_t count = 0;
  Scalar number{};
};

template <class R>
concept HostRange = requires(R& range) {
  std::data(range);
  std::size(range);
};

template <class X>
LaunchArgument memory_argument(X& x, bool reads, bool writes) {
  if constexpr (is_array<std::remove_const_t<X>>) {
    return {LaunchArgument::Kind::array, data_type_of<typename X::value_type>(), reads, writes, &Access::peek(x)};
  } else {
    static_assert(HostRange<X>, "sinter: in, out and inout take an array or a contiguous range");
    return {LaunchArgument::Kind::host,
            data_type_of<std::remove_cvref_t<decltype(*std::data(x))>>(),
            reads,
            writes,
            std::data(x),
            std::size(x)};
  }
}

/// An array that is a variable, or a range whose elements can be assigned to. A temporary that owns them would lose
/// them.
template <class X>
concept Writable = (std::is_lvalue_reference_v<X> && is_array<std::remove_reference_t<X>>) ||
                   (HostRange<X> &&
                    !std::is_const_v<std::remove_reference_t<decltype(*std::data(std::declval<X&>()))>> &&
                    (std::is_lvalue_reference_v<X> || std::ranges::enable_borrowed_range<X>));

template <class X>
LaunchArgument launch_argument(const X& x) {
  using Kind = LaunchArgument::Kind;
  if constexpr (std::is_same_v<X, LaunchArgument>) {
    return x;
  } else if constexpr (Number<X>) {
    return {.kind = Kind::number, .type = data_type_of<X>(), .number = x};
  } else if constexpr (std::is_enum_v<X>) {
    return launch_argument(static_cast<std::underlying_type_t<X>>(x));
  } else if constexpr (is_array<X> || HostRange<const X>) {
    return memory_argument(x, true, false);
  } else if constexpr (std::is_same_v<X, cl_mem>) {
    return {.kind = Kind::raw, .data = &x};
  } else if constexpr (std::is_same_v<X, Image> || std::is_same_v<X, Sampler>) {
    return {.kind = std::is_same_v<X, Image> ? Kind::image : Kind::sampler, .data = &x};
  } else if constexpr (std::is_same_v<X, Grid> || std::is_same_v<X, Queue> || std::is_same_v<X, After>) {
    return {.kind = std::is_same_v<X, Grid>    ? Kind::grid
                    : std::is_same_v<X, Queue> ? Kind::queue
                                               : Kind::after,
            .data = &x};
  } else {
    return {.kind = Kind::value, .type = data_type_of<X>(), .data = &x};
  }
}

}  // namespace detail

// These refer to their argument, so write them in the call that takes them.

/// The kernel reads it. That is also what a bare array or range means.
template <class X>
detail::LaunchArgument in(const X& x) {
  return detail::memory_argument(x, true, false);
}

/// The kernel writes every element. An array's variable gets the new values, and its copies keep the old ones.
/// A host range is copied back, so the launch waits.
template <detail::Writable X>
detail::LaunchArgument out(X&& x) {
  return detail::memory_argument(x, false, true);
}

/// As `out`, but the kernel sees the old values.
template <detail::Writable X>
detail::LaunchArgument inout(X&& x) {
  return detail::memory_argument(x, true, true);
}

/// Room for `count` elements in each group's local memory.
template <class T>
detail::LaunchArgument local(std::size_t count) {
  return {.kind = detail::LaunchArgument::Kind::local, .type = detail::data_type_of<T>(), .count = count};
}

}  // namespace sinter
