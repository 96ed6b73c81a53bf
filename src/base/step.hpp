#pragma once

// What a node computes. The graph records steps, and the compiler reads them.

#include <cstdint>
#include <vector>

#include "base/types.hpp"

namespace sinter {

struct UserFunction;

enum class Kind : std::uint8_t {
  input,     // stored data
  scalar,    // a value that reaches the kernel as an argument
  constant,  // one of the library's own, which is written into the kernel
  iota,      // the first number, plus each coordinate times its rule's step
  draw,      // random words (u32, u64) or normals (f32, f64); the inputs are the key and the draw's number
  map,       // an element-wise operation on inputs that broadcast
  view,      // the input, at coordinates given by one rule for each of its axes
  reshape,   // the input, in the same row-major order
  reduce,    // the input, combined along `reduced_axes`, which keep an extent of 1 or are dropped
  update,    // the first input, with the box that the rules describe replaced by the second
  gather,    // a view of the first input, with one coordinate given by the second, which broadcasts and is clamped
  alarm,     // an element of the input that is not 0, or 0 if there is none; then one that settles which is written

  // Primitives have kernels of their own. Only the order of their result's elements matters to them, not its shape.
  scan,     // running combinations along the middle of the input's three axes
  compact,  // the elements of the second input at which the first is true. Both are shaped as for a scan
  scatter,  // the first input, with the third combined into it at the places that the second gives along the middle
            // of its three axes. A negative place is skipped. The first input is a copy that nothing else reads
  sort,     // the input in order along its last axis, NaN last; with `argmin`, the positions that sort it stably
  matmul,   // the products of two batches of matrices

  pair,  // a complex array, whose inputs are its parts. Nothing reads it, so the compiler never meets one
};

enum class Combiner : std::uint8_t {
  sum,
  prod,
  min,
  max,
  argmin,
  argmax,
  moments,  // gives the sum of squared deviations from the mean
  any,      // in a scatter: whichever value is written last
  last,     // in a scatter: the value that comes last
};

constexpr bool finds_position(Combiner combiner) {
  return combiner == Combiner::argmin || combiner == Combiner::argmax;
}

/// In a view, the coordinate `start + step * (coordinate of axis)`. In a box, `count` such coordinates.
struct AxisRule {
  int64_t start = 0;
  int64_t step = 1;
  int64_t count = 0;
  /// The axis of the result that moves this one, or -1 for none.
  int axis = -1;
  /// How a view finds coordinates out of range. With `constant` the value there is unspecified, and an update
  /// must replace it.
  Border border = Border::constant;
  /// An axis of the result whose coordinate is added, as that within a sliding window is.
  int window_axis = -1;

  /// The `axis` of the coordinate that a gather reads from an array.
  static constexpr int gathered = -2;
};

/// The rules of a view that changes nothing.
inline std::vector<AxisRule> identity_rules(const Shape& shape) {
  std::vector<AxisRule> rules(shape.size());
  for (size_t axis = 0; axis < rules.size(); ++axis) rules[axis].axis = static_cast<int>(axis);
  return rules;
}

struct Step {
  Kind kind = Kind::input;
  DType type = DType::f32;
  Op op = Op::cast;
  Combiner combiner = Combiner::sum;
  bool fast_math = false;
  std::uint16_t reduced_axes = 0;          // a bit for each axis of the input
  Bits value = 0;                          // of a scalar or a constant
  const UserFunction* function = nullptr;  // if the operation is a user's
  Shape shape{};
  std::vector<AxisRule> rules{};

  int64_t size() const { return element_count(shape); }
  int64_t bytes() const { return size() * size_of(type); }
  /// Of an iota or a draw, which does not start at 0 if it is a block of a larger one.
  int64_t first_number() const { return rules.empty() ? 0 : rules[0].start; }
  bool reduces(size_t axis) const { return ((reduced_axes >> axis) & 1) != 0; }
  bool is_number() const { return kind == Kind::scalar || kind == Kind::constant; }
  bool is_primitive() const { return kind >= Kind::scan && kind <= Kind::matmul; }
  bool only_moves_indices() const { return kind == Kind::view || kind == Kind::reshape; }
};

/// The sizes of a `matmul`: `batches` products of a `rows` by `depth` matrix and a `depth` by `columns` one.
struct Product {
  DType type;
  int64_t batches, rows, depth, columns;
};

}  // namespace sinter
