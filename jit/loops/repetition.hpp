#pragma once

// Finds the trace that a C++ loop leaves: a run in which the same operations come again and again.

#include <cstdint>
#include <vector>

namespace sinter::jit {

struct Repetition {
  std::size_t start = 0;
  std::size_t period = 1;
  std::size_t count = 0;

  std::size_t length() const { return period * count; }
  std::size_t end() const { return start + length(); }
};

/// Describes a sequence of operations by what they do and by how long ago each operand was last touched. Both are
/// the same in every step of a loop, for values from outside it too.
class Trace {
 public:
  /// Values are numbered from 0 up to that count.
  explicit Trace(std::size_t values) : last_touched_(values, never) {}

  void begin_operation(std::uint64_t what, std::size_t result);
  /// An operand that an operation of the sequence may have made, or may have read before.
  void add_operand(std::size_t value);
  /// An operand that may be another in each step.
  void add_leaf(std::uint64_t what);

  /// Each with its shortest period, and the longest first. Those of inner loops lie within others.
  std::vector<Repetition> repetitions() const;

 private:
  static constexpr std::size_t never = SIZE_MAX;

  std::vector<std::uint64_t> signatures_;
  std::vector<std::size_t> last_touched_;
};

}  // namespace sinter::jit
