#pragma once

// What a node computes. The graph records ops, and the compiler reads them.

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "base/types.hpp"
#include "base/variant.hpp"

namespace sinter {

struct UserFunction;
namespace jit {
struct LoopBody;
}
namespace detail {
struct Derivative;
struct RecordedLoop;
class Selected;
}  // namespace detail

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

/// Names something that is known only when a loop's body is run. Later ones are larger.
using Symbol = std::uint32_t;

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
  /// If not 0, it names what the counters of loops that are being recorded add to the start.
  Symbol moved_by = 0;

  /// The `axis` of the coordinate that a gather reads from an array.
  static constexpr int gathered = -2;
};

/// The rules of a view that changes nothing.
inline std::vector<AxisRule> identity_rules(const Shape& shape) {
  std::vector<AxisRule> rules(shape.size());
  for (size_t axis = 0; axis < rules.size(); ++axis) rules[axis].axis = static_cast<int>(axis);
  return rules;
}

namespace ops {

/// Stored data.
struct Input {};

/// A value that reaches the kernel as an argument.
struct Scalar {
  Bits value;
};

/// One of the library's own, which is written into the kernel.
struct Constant {
  Bits value;
};

/// `first`, plus each coordinate times its stride.
struct Iota {
  int64_t first;
  std::vector<int64_t> strides;
};

/// Random words (u32, u64) or normals (f32, f64). The inputs are the key and the draw's number.
struct Draw {
  /// Not 0 if it is a block of a larger draw.
  int64_t first = 0;
};

/// An element-wise operation on inputs that broadcast.
struct Map {
  Opcode opcode;
  bool fast_math = false;
  const UserFunction* function = nullptr;  // if it is a user's

  friend bool operator==(const Map&, const Map&) = default;
};

/// The input, at coordinates given by one rule for each of its axes.
struct View {
  std::vector<AxisRule> rules{};
};

/// The input, in the same row-major order.
struct Reshape {};

/// The input, combined along some axes, which keep an extent of 1 or are dropped.
struct Reduce {
  Combiner combiner;
  std::uint16_t axes;  // a bit for each of the input's

  bool reduces(size_t axis) const { return ((axes >> axis) & 1) != 0; }
};

/// The first input, with a box replaced by the second.
struct Update {
  std::vector<AxisRule> box;
};

/// A view of the first input, with one coordinate given by the second, which broadcasts and is clamped.
struct Gather {
  std::vector<AxisRule> rules;
};

/// A device assertion: an element of the input that is not 0, or 0 if there is none; then one that settles which.
struct Assert {};

// Primitives have kernels of their own. Only the order of their result's elements matters to them, not its shape.

/// Running combinations along the middle of the input's three axes.
struct Scan {
  Combiner combiner;
};

/// The elements of the second input at which the first is true. Both are shaped as for a scan.
struct Compact {};

/// The first input, with the third combined into it at the places that the second gives along the middle of its three
/// axes. A negative place is skipped. The first input is a copy that nothing else reads.
struct Scatter {
  Combiner combiner;
};

/// The input in order along its last axis, NaN last; or the positions that sort it stably.
struct Sort {
  bool gives_positions;
};

/// The discrete Fourier transform of each of a batch, along the input's first axis. Its last holds the two parts of a
/// complex number. The inverse is divided by the count of elements.
struct Fourier {
  bool is_inverse;
};

/// A step of a blocked factorisation, for each of a batch. Inputs have four axes, the last for an element's one or two
/// parts: see jit/emit/cl/panels.cl.
struct Panel {
  enum class Work : std::uint8_t { lu, cholesky, qr, solve_lower, solve_unit_lower, solve_upper };
  static constexpr int64_t max_width = 32;

  Work work;

  /// The input is then a copy that nothing else reads.
  bool is_in_place() const { return work == Work::lu || work == Work::qr; }
  /// The second input is then the triangle.
  bool solves() const { return work >= Work::solve_lower; }
};

/// A function of jit/emit/cl, for work in pieces that need no group. Each item calls it with some of the pieces:
///
///   function(first, end, result, inputs..., sizes..., literals...)
struct Routine {
  const char* function;
  /// What the function is instantiated for.
  DType element;
  int lanes = 1;
  int64_t pieces = 0, instructions_per_piece = 0;
  /// Sizes are arguments of the kernel, and literals a part of its text.
  std::vector<int64_t> sizes{}, literals{};
  /// The first input is then a copy that nothing else reads, and is passed as the result.
  bool is_in_place = false;
};

/// Steps that each line of its shape takes by itself. The inputs are the first values of its state, and then what else
/// the steps read. Only results read it, and they follow it at once.
struct Loop {
  std::shared_ptr<const jit::LoopBody> body;
  /// Tells the body from all others, past its own life.
  std::uint64_t number = 0;
};

/// The last value of one array of a loop's state.
struct Result {
  std::size_t state;
};

// The compiler never meets the rest.

/// What the body of an explicit loop is called with.
struct Argument {
  Symbol loop;
};

/// An explicit loop within another's body. It has inputs and results as a `Loop` does.
struct InnerLoop {
  std::shared_ptr<const detail::RecordedLoop> loop;
  Symbol outer;
};

/// The first input, whose derivative by the others a rule gives. It stands only where the graph is read for its ops.
struct Derived {
  std::shared_ptr<const detail::Derivative> rule;
};

/// The elements that a mask selects, while their count is unknown. Only `api/masked` ever meets one.
struct Masked {
  std::shared_ptr<detail::Selected> selected;
};

/// A complex array, whose inputs are its parts. Nothing reads it.
struct Pair {};

using Kind =
    Variant<Input, Scalar, Constant, Iota, Draw, Map, View, Reshape, Reduce, Update, Gather, Assert, Scan, Compact,
            Scatter, Sort, Fourier, Panel, Routine, Loop, Result, Argument, InnerLoop, Derived, Masked, Pair>;

}  // namespace ops

struct Op : ops::Kind {
  template <class Kind>
  Op(Kind kind, DType element, const Shape& extents = {}) : ops::Kind(std::move(kind)), type(element), shape(extents) {}

  int64_t size() const { return element_count(shape); }
  int64_t bytes() const { return size() * size_of(type); }
  bool is_number() const { return is<ops::Scalar, ops::Constant>(); }
  bool is_primitive() const { return is<ops::Scan, ops::Compact, ops::Scatter>() || reads_whole_inputs(); }
  bool reads_whole_inputs() const { return is<ops::Sort, ops::Fourier, ops::Panel, ops::Routine>(); }
  /// Whether it works in the memory of its first input.
  bool takes_over_input() const {
    return is<ops::Scatter>() || (is<ops::Panel>() && as<ops::Panel>().is_in_place()) ||
           (is<ops::Routine>() && as<ops::Routine>().is_in_place);
  }
  /// Whether its elements are read from memory or generated, and so not made of others in the kernel that needs them.
  bool is_source() const { return is<ops::Input, ops::Iota, ops::Draw>() || is_primitive(); }
  bool only_moves_indices() const { return is<ops::View, ops::Reshape>(); }
  bool maps(Opcode opcode) const { return is<ops::Map>() && as<ops::Map>().opcode == opcode; }
  bool has_rules() const { return is<ops::View, ops::Gather, ops::Update>(); }
  const std::vector<AxisRule>& rules() const {
    return is<ops::View>()     ? as<ops::View>().rules
           : is<ops::Gather>() ? as<ops::Gather>().rules
                               : as<ops::Update>().box;
  }
  std::vector<AxisRule>& rules() { return const_cast<std::vector<AxisRule>&>(std::as_const(*this).rules()); }
  /// Of one that `is_number`.
  Bits value() const { return is<ops::Scalar>() ? as<ops::Scalar>().value : as<ops::Constant>().value; }

  DType type;
  Shape shape;
};

/// What the FFT library is asked for. `type` is that of the parts.
struct Transform {
  DType type;
  int64_t batches;
  Shape extents;
  bool is_inverse;
};

}  // namespace sinter
