#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>

namespace sinter {

inline constexpr int max_rank = 16;

namespace detail {

/// Unsigned values past the signed range stay huge, so that they are refused and never count from the end.
template <std::integral I>
constexpr std::int64_t to_int64(I value) {
  if constexpr (std::unsigned_integral<I> && sizeof(I) == sizeof(std::int64_t)) {
    if (value > static_cast<I>(INT64_MAX)) return INT64_MAX;
  }
  return static_cast<std::int64_t>(value);
}

template <class R>
concept IntegerRange = std::integral<typename R::value_type> && requires(const R& range) {
  range.begin() != range.end();
};

}  // namespace detail

/// The extents of an array, outermost first. `Shape{}` is that of a single value.
class Shape {
 public:
  using value_type = std::int64_t;

  Shape() = default;

  template <std::integral... I>
  Shape(I... extents) : extents_{detail::to_int64(extents)...}, rank_(sizeof...(I)) {
    static_assert(sizeof...(I) <= max_rank, "an array has at most 16 axes");
  }

  template <detail::IntegerRange R>
  Shape(const R& extents) {
    for (auto extent : extents) push_back(detail::to_int64(extent));
  }

  /// The number of axes.
  std::size_t size() const { return rank_; }
  bool empty() const { return rank_ == 0; }

  std::int64_t operator[](std::size_t axis) const { return extents_[axis]; }
  std::int64_t& operator[](std::size_t axis) { return extents_[axis]; }
  const std::int64_t* begin() const { return extents_.data(); }
  const std::int64_t* end() const { return extents_.data() + rank_; }

  /// Adds an innermost axis. Throws ShapeError past `max_rank`.
  void push_back(std::int64_t extent);

  friend bool operator==(const Shape& a, const Shape& b) {
    if (a.rank_ != b.rank_) return false;
    for (std::size_t axis = 0; axis < a.rank_; ++axis) {
      if (a[axis] != b[axis]) return false;
    }
    return true;
  }

 private:
  std::array<std::int64_t, max_rank> extents_{};
  std::size_t rank_ = 0;
};

/// As Python prints a tuple: `(2, 3)`, `(5,)`, `()`.
std::string to_string(const Shape& shape);
std::ostream& operator<<(std::ostream& out, const Shape& shape);

/// Python's `None`: an open end of a slice, every axis of a reduction, or no bound in `clip`.
struct None {};
inline constexpr None none;

/// Keeps reduced axes with an extent of 1, so that the result broadcasts against the input.
struct KeepDims {
  bool value = false;
};
inline constexpr KeepDims keepdims{true};

/// One axis, a list of them, or `none` for all. Negative axes count from the end.
class Axes {
 public:
  Axes(None /*all*/) : all_(true) {}
  /// All axes, kept: `sum(a, keepdims)`.
  Axes(KeepDims keep) : all_(true), kept_(keep.value) {}

  template <std::integral... I>
  Axes(I... axes) : list_(axes...) {}

  template <detail::IntegerRange R>
  Axes(const R& axes) : list_(axes) {}

  bool all() const { return all_; }
  bool kept() const { return kept_; }
  const Shape& list() const { return list_; }

 private:
  Shape list_;
  bool all_ = false;
  bool kept_ = false;
};

/// What lies beyond the ends of an axis, as the modes of `numpy.pad`.
enum class Border : std::uint8_t { constant, edge, reflect, symmetric, wrap };

/// How a value is found between the elements of a picture.
enum class Interpolation : std::uint8_t { nearest, linear };

}  // namespace sinter
