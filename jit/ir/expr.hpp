#pragma once

// The kernel IR: pure expressions for one element, over loop variables. Equal expressions are one object.
//
// Nearly every transformation is a substitution. Unrolling puts constants in a variable's place; vectorising puts in
// a sum with a lane variable; and a variable with a narrower range makes clamps and border tests fold away.

#include <deque>
#include <functional>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/op.hpp"
#include "ir/index.hpp"

namespace sinter::jit {

struct Memory {
  enum class Space : std::uint8_t { global, group, item };

  Space space;
  DType type;
  int64_t size;
  size_t buffer = 0;      // the plan's, if global
  bool is_padded = true;  // to whole vectors
};

using Memories = std::vector<const Memory*>;

/// `var` takes the values begin, begin + step, ... below end.
struct Axis {
  Axis(const Var& whole) : Axis(whole, whole.range.low, whole.range.high + 1, 1, whole.extent()) {}
  Axis(const Var& counter, Index from, Index to, int64_t by, int64_t longest)
      : var(counter), begin(std::move(from)), end(std::move(to)), step(by), span(longest) {}

  int64_t trips() const { return ceil_div(span, step); }
  /// Where whole batches of `size` end, and the tail begins.
  Index end_of_batches(int64_t size) const { return begin + div(end - begin, size) * size; }
  friend bool operator==(const Axis&, const Axis&) = default;

  Var var;
  Index begin, end;
  int64_t step;
  int64_t span;  // the most that end - begin can be
};

/// What an expression does with its operands, indices and axes.
namespace forms {

struct Constant {
  Bits bits;
  friend bool operator==(Constant, Constant) = default;
};

/// The value of a scalar of the tape.
struct Scalar {
  size_t node;
  friend bool operator==(Scalar, Scalar) = default;
};

/// The value of indices[0].
struct Position : std::monostate {};

/// Whether indices[0] < 0.
struct Negative : std::monostate {};

/// memory[indices[0]]. Further indices only say what else the value varies with.
struct Load {
  const Memory* memory;
  friend bool operator==(Load, Load) = default;
};

/// memory[indices[0] + the operand].
struct Gather : Load {};

/// Aligned vector number indices[0] of memory.
struct VectorLoad {
  const Memory* memory;
  int64_t width;
  friend bool operator==(VectorLoad, VectorLoad) = default;
};

/// An earlier stage of a pipeline, at the coordinates in indices.
struct StageRead {
  size_t stage;
  friend bool operator==(StageRead, StageRead) = default;
};

/// Element indices[0] of a draw, whose key and number are the operands.
struct Draw : std::monostate {};

using Apply = ops::Map;

/// The operands, a tuple, combined over the axes.
struct Reduction {
  Combiner combiner;
  friend bool operator==(Reduction, Reduction) = default;
};

/// Over one axis. The operands are the carried values, then their next values.
struct Loop {
  bool may_settle;
  friend bool operator==(Loop, Loop) = default;
};

/// A value that passes from step to step of the loop over indices[0]. The operand is its first value.
struct Carried {
  size_t id;
  friend bool operator==(Carried, Carried) = default;
};

/// A part of a reduction, a loop or a vector.
struct Pick {
  size_t part;
  friend bool operator==(Pick, Pick) = default;
};

/// The operand as it is in the lane whose number is indices[0] xor the distance.
struct Shuffle {
  int64_t distance;
  friend bool operator==(Shuffle, Shuffle) = default;
};

/// The operand as it is in lane 0 of axes[0].
struct FirstLane {
  bool lanes_agree;
  friend bool operator==(FirstLane, FirstLane) = default;
};

/// A value that a schedule's loops carry.
struct Variable {
  size_t id;
  friend bool operator==(Variable, Variable) = default;
};

}  // namespace forms

using Form = Variant<forms::Constant, forms::Scalar, forms::Position, forms::Negative, forms::Load, forms::Gather,
                     forms::VectorLoad, forms::StageRead, forms::Draw, forms::Apply, forms::Reduction, forms::Loop,
                     forms::Carried, forms::Pick, forms::Shuffle, forms::FirstLane, forms::Variable>;

struct ExprNode;
using Expr = const ExprNode*;
using Exprs = std::vector<Expr>;

struct ExprNode {
  Form form;
  DType type;
  Exprs operands{};
  std::vector<Index> indices{};
  std::vector<Axis> axes{};  // the variables that it binds

  size_t id = 0;  // in order of creation, so operands come first
  VarSet free{};

  template <class... Forms>
  bool is() const {
    return form.is<Forms...>();
  }
  template <class Kind>
  const Kind& as() const {
    return form.as<Kind>();
  }
  bool applies(Opcode opcode) const { return is<forms::Apply>() && as<forms::Apply>().opcode == opcode; }
  Combiner combiner() const { return as<forms::Reduction>().combiner; }
  /// What it reads, if anything.
  const Memory* memory() const;
};

/// Owns the expressions, variables and memories of one kernel, and simplifies as it builds.
class Builder {
 public:
  Var var(Range range) { return {next_var_++, range}; }
  Var var(int64_t extent) { return var({0, extent - 1}); }
  const Memory* memory(const Memory& memory) { return &memories_.emplace_back(memory); }

  Expr make(ExprNode node);

  Expr constant(DType type, Bits bits) { return make({forms::Constant{bits}, type}); }
  Expr number(DType type, double value);
  Expr truth(bool value) { return constant(DType::boolean, value ? 1 : 0); }
  Expr position(DType type, const Index& index) { return make({forms::Position{}, type, {}, {index}}); }
  Expr less(const Index& a, const Index& b) { return make({forms::Negative{}, DType::boolean, {}, {a - b}}); }
  Expr within(const Index& index, const Index& begin, const Index& end);
  Expr load(const Memory* memory, std::vector<Index> indices);
  Expr apply(Opcode opcode, Exprs operands, bool fast_math = false);
  Expr cast(Expr value, DType type) { return make({forms::Apply{Opcode::cast}, type, {value}}); }
  Expr both(Expr a, Expr b) { return apply(Opcode::logical_and, {a, b}); }
  Expr select(Expr condition, Expr chosen, Expr otherwise) {
    return apply(Opcode::where, {condition, chosen, otherwise});
  }
  Expr pick(Expr tuple, size_t part);
  Expr reduction(Combiner combiner, Exprs element, std::vector<Axis> axes);
  /// Each part of a reduction.
  Exprs parts(Expr reduction);
  Expr variable(DType type) { return make({forms::Variable{nodes_.size()}, type}); }

  /// The values that pass from step to step of a loop. `depends` must cover the variables from outside the loop that
  /// its steps use: it keeps the carried values of unrolled copies apart.
  Exprs carried(const Var& step, const Exprs& first, const VarSet& depends);
  /// If `may_settle`, the last carried value says whether all steps are the same function, so that the loop may end
  /// when one changes nothing.
  Expr loop(const Axis& axis, Exprs carried, const Exprs& next, bool may_settle = false);
  /// The final values of a loop that starts from `first`.
  Exprs loop(const Axis& axis, const Exprs& first, const VarSet& depends,
             const std::function<Exprs(const Exprs& carried)>& next);

  /// Rebuilds `roots` from the leaves up. `change` sees each old node and its copy with new operands, and returns
  /// what is to stand in its place.
  Exprs rewrite(const Exprs& roots, const std::function<Expr(Expr old, ExprNode& copy)>& change);

  /// One copy of `roots` for each replacement. The copies are made side by side, so their instructions interleave.
  std::vector<Exprs> substitute_each(const Exprs& roots, const Var& var, const std::vector<Index>& replacements);
  Exprs substitute(const Exprs& roots, const Var& var, const Index& replacement) {
    return substitute_each(roots, var, {replacement})[0];
  }

 private:
  struct Hash {
    size_t operator()(Expr expr) const;
  };
  struct Same {
    bool operator()(Expr a, Expr b) const;
  };

  Expr simplify(ExprNode& node);

  int next_var_ = 0;
  std::deque<ExprNode> nodes_;
  std::deque<Memory> memories_;
  std::unordered_set<Expr, Hash, Same> known_;
};

/// Everything that `roots` are made of, operands first. The walk leaves out what `enter` refuses.
Exprs reachable(const Exprs& roots, const std::function<bool(Expr)>& enter = {});
/// Those that depend on `var`.
Exprs varying_with(const Var& var, const Exprs& roots);

template <class... Forms>
Exprs find_all(const Exprs& roots) {
  Exprs found = reachable(roots);
  std::erase_if(found, [](Expr expr) { return !expr->is<Forms...>(); });
  return found;
}

}  // namespace sinter::jit
