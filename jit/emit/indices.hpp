#pragma once

// Prints index expressions. Sizes become arguments, so that one kernel serves them all.

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "emit/writer.hpp"

namespace sinter::jit {

/// Thrown when an index does not fit 32 bits. The kernel is then written again with 64.
struct IndexOverflow {};

class IndexWriter {
 public:
  /// If `specialise`, small strides and divisors become constants.
  IndexWriter(Writer& writer, bool specialise, bool has_slices)
      : writer_(writer), specialise_(specialise), has_slices_(has_slices) {}

  void bind(const Var& var, const Value& value);
  void unbind(const Var& var);
  /// Makes `var` stand for the lanes of a vector.
  void add_lanes(const Var& var);

  bool is_specialised() const { return specialise_; }
  const VarSet& bound() const { return bound_; }
  /// The variable among `vars` that stands for lanes.
  std::optional<Var> lanes_in(const VarSet& vars) const;

  Value offset(const Index& index) { return sum(index, Writer::Role::offset, false); }
  Value bound(const Index& index) { return sum(index, Writer::Role::bound, false); }
  /// A place in a buffer. In a general kernel with slices, each access has an argument for where it starts, even at 0,
  /// so kernels that differ only in offsets have one text.
  Value place(const Memory* memory, const Index& index);
  /// The part of an index that moves with the variable that was bound last.
  Index innermost_part(const Index& index) const;
  Value stride(int64_t value) { return factor(value, false); }
  /// For arrays of the kernel's own, whose layout is part of its text anyway.
  Value literal(const Index& index) { return sum(index, Writer::Role::offset, true); }
  /// Throws IndexOverflow unless it does.
  void check_fits(const Index& index) const;

 private:
  Value sum(const Index& wanted, Writer::Role role, bool fixed);
  Value variable_part(const Index& index, bool fixed);
  Value atom(const Atom& atom, bool fixed);
  Value quotient(const Value& dividend, int64_t divisor, bool fixed);
  Value remainder(const Atom& atom, bool fixed);
  Value factor(int64_t value, bool fixed);

  Writer& writer_;
  bool specialise_, has_slices_;
  VarSet bound_;
  std::vector<Var> lanes_, nesting_;
  std::unordered_map<int, Value> values_;
  /// For each variable part, the invariant ones that have become arguments.
  std::map<std::pair<Index, Writer::Role>, std::vector<Index>> anchors_;
  std::map<std::pair<size_t, Index>, Value> starts_;  // by buffer
};

}  // namespace sinter::jit
