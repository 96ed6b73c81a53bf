#pragma once

// Records the body of an explicit loop. The body is called with nodes that stand for its arguments, and all that is
// made from those is then copied out as a tape.

#include <functional>
#include <optional>
#include <vector>

#include "api/record.hpp"
#include "ir/tape.hpp"
#include "sinter/loops.hpp"

namespace sinter::detail {

struct RecordedLoop {
  /// Its first nodes are inputs: the state, what else the body reads, and last the counter.
  jit::Tape tape;
  size_t counter = 0;
  /// For each state array, the node of its next value.
  std::vector<jit::NodeId> next{};
  /// Starts move with this number of the step, and with those of outer loops.
  jit::Var step;
  int64_t begin = 0;
  /// If so, the first state array says whether to go on, and a step changes nothing once that is false.
  bool is_conditional = false;
};

/// A recorded loop, and the values of its inputs but for the counter.
struct LoopCall {
  std::shared_ptr<const RecordedLoop> loop;
  Handles inputs;
};

/// It is open from its construction to `finish`. Those of one thread nest.
class LoopRecorder {
 public:
  LoopRecorder(runtime::Context& context, int64_t begin, int64_t steps, bool is_conditional);
  ~LoopRecorder();
  LoopRecorder(const LoopRecorder&) = delete;
  LoopRecorder& operator=(const LoopRecorder&) = delete;

  /// Outermost first.
  static const std::vector<LoopRecorder*>& open();
  /// Of the last that any thread has opened, or later.
  static Symbol latest_symbol();
  /// Later than all so far.
  static Symbol new_symbol();
  Symbol symbol() const { return symbol_; }
  int64_t steps() const { return loop_.step.extent(); }

  const Handle& counter() const { return counter_; }
  /// The count of steps before this one.
  Handle steps_taken() const;
  /// Adds an array to the state, and returns what stands for it in the body. It is real, and not empty.
  Handle carry(Handle first);
  /// A number that the body reads, whose value is asked for at the end.
  Handle late_number(std::function<Bits()> value);
  /// `next` has a value for each `carry`.
  LoopCall finish(const Handles& next);

  /// An integer of no axes as a linear function of the open loops' steps, if it is one.
  static std::optional<jit::Index> as_index(const Handle& value);
  /// Has the rule start there.
  static void move_start(AxisRule& rule, const jit::Index& start);

  /// The generators that the body has drawn from.
  struct Stream {
    std::uint64_t seed;
    std::weak_ptr<const void> token;
    /// Null if each step makes the generator anew.
    Handle draws_per_step;
  };
  std::vector<Stream> streams;
  /// They put those generators back if the body throws.
  std::vector<std::function<void()>> if_abandoned;

 private:
  Handle argument(DType type, const Shape& shape) const;
  std::vector<const Handle*> body_of(const Handles& next) const;

  Symbol symbol_;
  RecordedLoop loop_;
  Handle counter_;
  Handles arguments_, firsts_;
  std::vector<std::pair<Handle, std::function<Bits()>>> late_numbers_;
};

}  // namespace sinter::detail
