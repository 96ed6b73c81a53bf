#pragma once

#include <optional>

#include "sinter/array.hpp"

namespace sinter {

namespace detail {
Handle sobol_tables(std::int64_t dimensions, std::optional<std::uint64_t> seed);
Handle sobol_points(DType type, Handle& tables, bool is_scrambled, std::int64_t first, std::int64_t count,
                    bool is_normal);
Handle brownian_bridge(const Handle& normals, double duration);
}  // namespace detail

/// Quasi-random points, which fill a cube more evenly than random ones: best in counts that are powers of two. They are
/// lazy, like any draw. There are 2^32 of them, in up to 3,667 dimensions. Only one thread may use a sequence.
class Sobol {
 public:
  /// These are SciPy's points, and the first is 0.
  explicit Sobol(std::int64_t dimensions) : tables_(detail::sobol_tables(dimensions, std::nullopt)) {}
  /// Scrambled, so that each point is uniform, and several seeds give a standard error.
  Sobol(std::int64_t dimensions, std::uint64_t seed)
      : tables_(detail::sobol_tables(dimensions, seed)), is_scrambled_(true) {}

  /// The next points, as `{count, dimensions}`, in [0, 1). None that is scrambled is 0.
  template <std::floating_point T = double>
  Array<T> uniform(std::int64_t count) {
    return next<T>(count, false);
  }

  /// The same, as standard normals. All are finite.
  template <std::floating_point T = double>
  Array<T> normal(std::int64_t count) {
    return next<T>(count, true);
  }

  /// How many points have been taken or passed over.
  std::int64_t position() const { return position_; }
  void seek(std::int64_t position) { position_ = position; }

 private:
  template <class T>
  Array<T> next(std::int64_t count, bool is_normal) {
    Array<T> points =
        detail::wrap<T>(detail::sobol_points(detail::dtype_of<T>, tables_, is_scrambled_, position_, count, is_normal));
    position_ += count;
    return points;
  }

  detail::Handle tables_;
  bool is_scrambled_ = false;
  std::int64_t position_ = 0;
};

/// Brownian paths from 0, at the ends of equal steps along the last axis. The first normal sets a path's end, the next
/// its middle, and so on: so the first dimensions of a quasi-random point, which are its best, matter most.
template <std::floating_point T>
Array<T> brownian_bridge(const Array<T>& normals, double duration = 1) {
  return detail::wrap<T>(detail::brownian_bridge(detail::share(normals), duration));
}

}  // namespace sinter
