#pragma once

// Integer expressions over loop variables, kept in a normal form and simplified by their exact ranges.

#include <compare>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/types.hpp"

namespace sinter::jit {

/// Both ends are included.
struct Range {
  int64_t low = 0;
  int64_t high = 0;

  int64_t extent() const { return high - low + 1; }
  bool within(int64_t from, int64_t to) const { return from <= low && high <= to; }
};

struct Var {
  int id = -1;
  Range range;

  int64_t extent() const { return range.extent(); }
  friend bool operator==(const Var& a, const Var& b) { return a.id == b.id; }
};

class VarSet {
 public:
  bool empty() const { return ids_.empty(); }
  bool has(const Var& var) const;
  bool meets(const VarSet& other) const;
  bool within(const VarSet& other) const;
  void add(const Var& var);
  void add(const VarSet& other);
  void remove(const Var& var);

 private:
  std::vector<int> ids_;  // sorted
};

/// Where some slices of an axis start, which is known only when a plan is run. They lie within `width` of it. Those of
/// another parameter with the same `extent` lie apart from them.
struct Parameter {
  size_t number = 0;
  Range range;
  int64_t extent = 0, width = 0;
};

struct Atom;

/// A constant plus multiples of atoms. Equal forms compare equal, which is how shared reads are found.
class Index {
 public:
  struct Summand {
    int64_t factor;
    std::shared_ptr<const Atom> atom;
  };

  Index(int64_t constant = 0) : constant_(constant) {}
  Index(const Var& var);
  explicit Index(const Parameter& parameter);
  explicit Index(Summand term) : terms_{std::move(term)} {}

  int64_t constant() const { return constant_; }
  const std::vector<Summand>& terms() const { return terms_; }
  bool is_constant() const { return terms_.empty(); }
  /// The atom, if the index is nothing more than one.
  const Atom* sole_atom() const;

  /// The constant, and the summands that have no variable.
  Index invariant_part() const;
  /// Of one that has no variable.
  int64_t value_for(std::span<const int64_t> parameters) const;

  Range range() const;
  VarSet vars() const;
  /// The size of the expression as a tree.
  int weight() const;
  uint64_t hash() const;

  bool uses(const Var& var) const;
  /// Whether `var` appears only as a plain term, whose factor is then `stride(var)`.
  bool linear_in(const Var& var) const;
  int64_t stride(const Var& var) const;

  Index substitute(const Var& var, const Index& replacement) const;

  friend Index operator+(const Index& a, const Index& b);
  friend Index operator*(Index a, int64_t factor);
  friend Index operator-(const Index& a, const Index& b) { return a + b * -1; }
  friend std::strong_ordering operator<=>(const Index& a, const Index& b);
  friend bool operator==(const Index& a, const Index& b);

 private:
  int64_t constant_ = 0;
  std::vector<Summand> terms_;
};

struct Atom {
  enum class Kind : std::uint8_t { var, div, mod, min, max, parameter };

  Kind kind;
  Var var;
  Index left, right;  // the right of div and mod is a positive constant
  Range range;
  VarSet vars;
  int weight;
  uint64_t hash;
  Parameter parameter{};
};

/// These two round down.
Index div(const Index& a, int64_t divisor);
Index mod(const Index& a, int64_t divisor);
Index min(const Index& a, const Index& b);
Index max(const Index& a, const Index& b);
Index clamp(const Index& a, int64_t low, int64_t high);

using Coordinates = std::vector<Index>;

/// Between coordinates and positions in row-major order.
Index flatten(std::span<const Index> coordinates, const Shape& shape);
Coordinates unflatten(const Index& position, const Shape& shape);

/// Turns n * (x / n) - x % n, as in a flipped or mirrored row, into x - 2 * (x % n).
Index without_opposed_quotients(const Index& index);

/// The coordinate within [0, extent) that a border rule puts in place of `coordinate`.
Index apply_border(const Index& coordinate, int64_t extent, Border border);

/// An index with its clamps taken off, and the range of what they can add.
struct Straightened {
  Index line;
  Range excess;
};
Straightened straighten(const Index& index);

std::string to_string(const Index& index);

}  // namespace sinter::jit
