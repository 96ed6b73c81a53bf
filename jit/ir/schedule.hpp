#pragma once

// A kernel laid onto a device, as a tree of loops. It is data: jit/schedule makes it, and jit/emit prints it.
//
// The root is a loop over groups, and within it one over items. A variable in `lanes` stands for the lanes of a vector,
// and an unrolled axis has become copies of its expressions. Each Memory says where a stage is kept. An expression is
// computed by the first statement that needs it, and is known from there to the end of that block.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/target.hpp"
#include "ir/kernel_ir.hpp"

namespace sinter::jit {

struct Statement;
using Block = std::vector<Statement>;

namespace statements {

/// These three bind variables, to the end of the block.
struct Let {
  Var var;
  Index value;
  /// Its constants belong to the schedule, and so to the text. Otherwise they are sizes, and so arguments.
  bool is_literal;
};

/// The coordinates of `number` in row-major order. Their extents are arguments.
struct Unflatten {
  Index number;
  std::vector<Var> coordinates;
};

/// The ends of one of the tiles of `size` that cover `extent`. Both are arguments.
struct Tile {
  Index number;
  int64_t size, extent;
  Var begin, end;
};

/// Computes what `roots` need, as far as the variables that are bound allow.
struct Compute {
  Exprs roots;
};

/// Computes all the values before it writes any, so a kernel may work in place.
struct Write {
  Stores stores;
};

/// Gives variables their first values. They can be read in the loops that carry them.
struct Declare {
  Exprs variables, firsts;
};

/// A serial loop. After each step, the variables that it carries take their next values.
struct Loop {
  Axis axis;
  Block body;
  Exprs carried{}, next{};
};

struct If {
  Expr condition;
  Block body;
};

/// A serial loop that makes its stores in vectors wherever a stretch has room for one pass, and singly elsewhere.
struct VectorLoop {
  struct Stretch {
    Range range;
    /// A pass starts at `pass * unit`, a power of two, and takes `span` elements in vectors of `width`.
    Var pass;
    int64_t unit, span, width;
    Stores stores;
    /// Loads to ask for early.
    Exprs prefetches;
    /// Whether the first and last passes may repeat stores, so that none is left to be made singly.
    bool overlaps;
    /// If known, the place that the first store would have at 0. The passes between those two are then aligned.
    std::optional<Index> phase;
  };

  Var var;
  Index begin, end;
  Stores stores;
  std::vector<Stretch> stretches;
  bool past_caches;
};

/// For all the items of a group.
struct Barrier {
  /// Whether it orders accesses to buffers, and not to local memory.
  bool is_global = false;
};

/// Of a function of emit/cl, for elements of `type` in vectors of `lanes`.
struct Call {
  /// Into memory, if there is one; else null.
  struct Pointer {
    const Memory* memory;
    bool writes = false;
    Index offset{};
  };
  /// An argument of the kernel.
  struct Size {
    int64_t value;
  };
  struct Literal {
    uint64_t bits;
  };
  using Argument = Variant<Pointer, Size, Literal, Index>;

  std::string_view function;
  DType type;
  int lanes;
  std::vector<Argument> arguments;
  /// For each item, if they are enough to make a launch long.
  double instructions = 0;
};

using Kind = Variant<Let, Unflatten, Tile, Compute, Write, Declare, Loop, If, VectorLoop, Barrier, Call>;

}  // namespace statements

struct Statement : statements::Kind {
  using statements::Kind::Kind;
};

struct Schedule {
  /// For `explain`.
  std::string name;
  Var group, item;
  std::vector<Var> lanes;
  Block body;
  /// Whether small sizes may go into the text.
  bool is_specialised;
  /// Whether it touches only a part of some buffer, and so may be wanted again for another.
  bool has_slices = false;
  /// Whether an item's quotients share one test for their rare cases, where the device can do so.
  bool divides_in_batches = false;
};

/// Throws std::logic_error if a variable is used outside its loop or bound twice, an expression has not been lowered,
/// a barrier is not reached by all items, or the group is too large.
void verify(const Schedule& schedule, const Target& target);

}  // namespace sinter::jit
