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

#include "base/step.hpp"
#include "ir/index.hpp"

namespace sinter::jit {

struct Memory {
  enum class Space : std::uint8_t { global, group, item };

  Space space;
  DType type;
  int64_t size;
  size_t buffer = 0;      // the plan's, if global
  bool is_padded = true;  // to whole packets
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

enum class Form : std::uint8_t {
  constant,  // number: its bits
  scalar,    // number: the tape node that holds its value
  position,  // the value of indices[0]
  negative,  // whether indices[0] < 0
  load,      // memory[indices[0]]. Further indices only say what else the value varies with
  gather,    // memory[indices[0] + the operand]
  packet,    // number: how many elements are loaded at once, as packet indices[0] of memory
  read,      // number: a stage of a streamed kernel, read at the coordinates in indices
  draw,      // element indices[0] of a draw, whose key and number are the operands
  apply,     // op of the operands
  fold,      // the operands, a tuple, combined over the axes
  loop,      // over one axis. The operands are the carried values, then their next values. number: 1 if it may settle
  carried,   // number: tells it from others in the loop over indices[0]. The operand is its first value
  pick,      // number: a part of a fold, a loop or a packet
  exchange,  // the operand as it is in the lane whose number is indices[0] xor number
  first,     // the operand as it is in lane 0 of axes[0]. number: 1 if all lanes are known to agree
  variable,  // number: tells it from others. A schedule gives it its value
};

struct ExprNode;
using Expr = const ExprNode*;
using Exprs = std::vector<Expr>;

struct ExprNode {
  Form form;
  DType type;
  uint64_t number = 0;
  Exprs operands{};
  std::vector<Index> indices{};
  std::vector<Axis> axes{};  // the variables that it binds
  const Memory* memory = nullptr;
  Op op = Op::cast;
  Combiner combiner = Combiner::sum;
  bool fast_math = false;
  const UserFunction* function = nullptr;

  size_t id = 0;  // in order of creation, so operands come first
  VarSet free{};
};

/// Owns the expressions, variables and memories of one kernel, and simplifies as it builds.
class Builder {
 public:
  Var var(Range range) { return {next_var_++, range}; }
  Var var(int64_t extent) { return var({0, extent - 1}); }
  const Memory* memory(const Memory& memory) { return &memories_.emplace_back(memory); }

  Expr make(ExprNode node);

  Expr constant(DType type, Bits bits) { return make({Form::constant, type, bits}); }
  Expr number(DType type, double value);
  Expr truth(bool value) { return constant(DType::boolean, value ? 1 : 0); }
  Expr position(DType type, const Index& index) { return make({Form::position, type, 0, {}, {index}}); }
  Expr less(const Index& a, const Index& b) { return make({Form::negative, DType::boolean, 0, {}, {a - b}}); }
  Expr within(const Index& index, const Index& begin, const Index& end);
  Expr load(const Memory* memory, std::vector<Index> indices);
  Expr apply(Op op, Exprs operands, bool fast_math = false);
  Expr cast(Expr value, DType type) { return make({Form::apply, type, 0, {value}}); }
  Expr both(Expr a, Expr b) { return apply(Op::logical_and, {a, b}); }
  Expr select(Expr condition, Expr chosen, Expr otherwise) { return apply(Op::where, {condition, chosen, otherwise}); }
  Expr pick(Expr tuple, size_t part);
  /// Each part of a fold.
  Exprs parts(Expr fold);
  Expr variable(DType type) { return make({Form::variable, type, nodes_.size()}); }

  /// The final values of a loop that starts from `first`. `depends` must cover the variables from outside the loop
  /// that `next` uses: it keeps the carried values of unrolled copies apart. If `may_settle`, the last carried value
  /// says whether all steps are the same function, so that the loop may end when one changes nothing.
  Exprs loop(const Axis& axis, const Exprs& first, const VarSet& depends,
             const std::function<Exprs(const Exprs& carried)>& next, bool may_settle = false);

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
Exprs find_all(const Exprs& roots, Form form);

/// Roughly, the instructions of one node, and of all under `roots`. `cost` counts a loop's body once, as a compiler
/// meets it, and `work` once for each trip.
int64_t own_cost(Expr expr);
int64_t cost(const Exprs& roots);
double work(const Exprs& roots);

std::string to_string(const Exprs& roots);

}  // namespace sinter::jit
