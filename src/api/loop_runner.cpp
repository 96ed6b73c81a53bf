#include "api/loop_runner.hpp"

#include <fmt/core.h>

#include <bit>

#include "api/derivatives/marks.hpp"
#include "api/term.hpp"
#include "base/containers.hpp"
#include "eval/pending.hpp"
#include "fuse/loops.hpp"
#include "loops/step.hpp"
#include "sinter/error.hpp"
#include "tuning.hpp"

namespace sinter::detail {
namespace {

/// The step that each outer loop is at, by the id of its variable. Those that are still being recorded have none.
using OuterSteps = std::map<int, int64_t>;

jit::Index start_at(jit::Index start, const OuterSteps& steps) {
  for (const auto& [id, step] : steps) start = start.substitute({id, {}}, step);
  return start;
}

bool has_inner_loop(const RecordedLoop& loop) {
  return any_of(loop.tape, [](const jit::TapeNode& node) { return node.is<ops::InnerLoop>(); });
}

Handles results_of(const Handle& node, const RecordedLoop& loop) {
  Handles results;
  for (size_t state = 0; state < loop.next.size(); ++state) {
    Op op{ops::Result{state}, loop.tape[state].type, loop.tape[state].shape};
    results.push_back(graph::make_node(node->context, std::move(op), node));
  }
  return results;
}

class Runner {
 public:
  Runner(LoopCall call, OuterSteps outer)
      : loop_(*call.loop), call_(std::move(call)), context_(call_.inputs[0]->context), steps_(std::move(outer)) {}

  Handles run() {
    const int64_t count = loop_.step.extent();
    if (!is_known()) {
      // Written out, it lets the outer loop be one kernel.
      const bool is_long = count > jit::tuning::max_kernel_text / std::ssize(loop_.tape);
      if (loop_.is_conditional || (is_long && !is_traced())) return put_off();
      for (int64_t step = 0; step < count; ++step) replay(step);
    } else if (loop_.is_conditional) {
      run_while_true();
    } else {
      take_steps(0, count);
    }
    call_.inputs.resize(loop_.next.size());
    return std::move(call_.inputs);
  }

 private:
  /// A derivative must see each step's ops.
  bool is_traced() const { return is_differentiating() && any_of(call_.inputs, is_differentiated); }

  /// Whether it depends on no loop that is still being recorded.
  bool is_known() const {
    const auto moves_with_outer = [&](const RecordedLoop& loop, const auto& self) -> bool {
      return any_of(loop.tape, [&](const jit::TapeNode& node) {
        if (node.is<ops::InnerLoop>()) return self(*node.as<ops::InnerLoop>().loop, self);
        return any_of(node.starts, [&](const jit::Index& start) {
          return any_of(start.terms(), [&](const jit::Index::Summand& term) {
            return term.atom->var.id < loop_.step.id && !steps_.contains(term.atom->var.id);
          });
        });
      });
    };
    return all_of(call_.inputs, [](const Handle& input) { return input->symbol == 0; }) &&
           !moves_with_outer(loop_, moves_with_outer);
  }

  /// The loop with the starts that the outer steps give it.
  static std::shared_ptr<const RecordedLoop> placed(const RecordedLoop& loop, const OuterSteps& steps) {
    RecordedLoop copy = loop;
    for (jit::TapeNode& node : copy.tape) {
      for (jit::Index& start : node.starts) start = start_at(start, steps);
      if (node.is<ops::InnerLoop>()) node.as<ops::InnerLoop>().loop = placed(*node.as<ops::InnerLoop>().loop, steps);
    }
    return std::make_shared<const RecordedLoop>(std::move(copy));
  }

  Handles put_off() {
    if (is_traced()) throw_no_derivative("a while_loop within the body of a loop that the derivative is taken in");
    if (LoopRecorder::open().empty()) lazy::throw_not_known();
    Op op{ops::InnerLoop{placed(loop_, steps_), LoopRecorder::open().back()->symbol()}, DType::boolean};
    return results_of(graph::make_node(context_, std::move(op), graph::Inputs(std::move(call_.inputs))), loop_);
  }

  /// The condition is read between batches of steps, which grow so that the waits are few and few steps are wasted.
  void run_while_true() {
    // An inner loop need not end on a state for which the condition is false.
    const bool may_overrun = !has_inner_loop(loop_);
    bool is_one_kernel = false;
    for (int64_t done = 0; Term(call_.inputs[0]).read<std::uint8_t>()[0] != 0;) {
      if (done == loop_.step.extent())
        throw Error(fmt::format("while_loop: the condition is still true after {} steps, which is the limit", done));
      const auto grown =
          static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(is_one_kernel ? 4 * done : done / 4)));
      const int64_t batch = std::min(may_overrun ? std::max<int64_t>(grown, jit::tuning::min_rolled_steps) : 1,
                                     loop_.step.extent() - done);
      is_one_kernel = take_steps(done, batch);
      done += batch;
      const Handles state(call_.inputs.begin(), call_.inputs.begin() + std::ssize(loop_.next));
      lazy::evaluate(lazy::addresses_of(state));
    }
  }

  /// Returns whether they are one kernel.
  bool take_steps(int64_t first, int64_t count) {
    // Half of a kernel's arguments are left for sizes, and for the work that it takes in.
    const bool may_fit =
        16 * static_cast<int64_t>(loop_.counter + loop_.next.size()) <= context_.target().max_argument_bytes;
    const bool is_long = static_cast<size_t>(count) >= jit::tuning::min_rolled_steps;
    const bool has_marks = any_of(loop_.tape, [](const jit::TapeNode& node) { return node.is<ops::Derived>(); });
    const std::optional<Op> op = may_fit && is_long && !has_inner_loop(loop_) && !has_marks && !is_traced()
                                     ? lazy::loop_for(context_, step_of(first, count))
                                     : std::nullopt;
    if (op) launch(*op, first, count);
    for (int64_t step = first; !op && step < first + count; ++step) replay(step);
    return op.has_value();
  }

  /// In the counter's place it reads all the counters, and then takes its own from those.
  jit::Step step_of(int64_t first, int64_t count) const {
    jit::Step step{loop_.tape, loop_.next, {}, jit::LoopBody::counter(count)};
    const auto renumber = [&](jit::NodeId& id) { id += id >= loop_.counter ? 1 : 0; };
    std::for_each(step.next.begin(), step.next.end(), renumber);
    for (jit::TapeNode& node : step.tape) {
      std::for_each(node.inputs.begin(), node.inputs.end(), renumber);
      for (jit::Index& start : node.starts)
        start = start_at(start, steps_).substitute(loop_.step, jit::Index(step.counter) + first);
    }
    jit::TapeNode own(Op(ops::View{{AxisRule()}}, DType::i64));
    own.inputs = {loop_.counter};
    own.starts = {step.counter};
    step.tape[loop_.counter].shape = {count};
    step.tape.insert(step.tape.begin() + static_cast<std::ptrdiff_t>(loop_.counter) + 1, std::move(own));
    return step;
  }

  /// The results are started together, since each would run the loop again.
  void launch(Op op, int64_t first, int64_t count) {
    Handles inputs = call_.inputs;
    for (size_t state = 0; state < loop_.next.size(); ++state) {
      const Handle array = std::move(call_.inputs[state]);
      if (jit::body_of(op).is_in_memory(state)) inputs[state] = copy_of(array);
    }
    inputs.push_back(record(context_, {ops::Iota{loop_.begin + first, {1}}, DType::i64, {count}}));
    const Handles results =
        results_of(graph::make_node(context_, std::move(op), graph::Inputs(std::move(inputs))), loop_);
    lazy::evaluate(lazy::addresses_of(results));
    std::copy(results.begin(), results.end(), call_.inputs.begin());
  }

  void replay(int64_t step) {
    OuterSteps steps = steps_;
    steps[loop_.step.id] = step;
    Handles values = call_.inputs;
    std::fill_n(call_.inputs.begin(), loop_.next.size(), nullptr);
    values.push_back(scalar_node(context_, DType::i64, static_cast<Bits>(loop_.begin + step)));
    std::map<jit::NodeId, Handles> inner_results;
    for (jit::NodeId id = values.size(); id < loop_.tape.size(); ++id) {
      const jit::TapeNode& node = loop_.tape[id];
      if (node.is<ops::Result>()) {
        values.push_back(inner_results[node.inputs[0]][node.as<ops::Result>().state]);
        continue;
      }
      Handles inputs;
      for (const jit::NodeId input : node.inputs) inputs.push_back(values[input]);
      if (node.is<ops::InnerLoop>()) {
        inner_results[id] = Runner({node.as<ops::InnerLoop>().loop, std::move(inputs)}, steps).run();
        values.emplace_back();
        continue;
      }
      if (const auto* derived = node.get_if<ops::Derived>()) {
        values.push_back(is_differentiating() ? marked(inputs[0], {inputs.begin() + 1, inputs.end()}, derived->rule)
                                              : inputs[0]);
        continue;
      }
      // Nothing else may hold the copy that an op takes over. One that does not vary was left outside the body.
      if (node.takes_over_input())
        inputs[0] = node.inputs[0] < loop_.counter ? Handle(copy_of(inputs[0])) : std::move(values[node.inputs[0]]);
      Op op = node;
      for (size_t axis = 0; axis < node.starts.size(); ++axis)
        LoopRecorder::move_start(op.rules()[axis], start_at(node.starts[axis], steps));
      values.push_back(lazy::record(context_, std::move(op), graph::Inputs(std::move(inputs))));
    }
    for (size_t state = 0; state < loop_.next.size(); ++state) call_.inputs[state] = values[loop_.next[state]];
  }

  const RecordedLoop& loop_;
  LoopCall call_;
  runtime::Context& context_;
  OuterSteps steps_;
};

}  // namespace

Handles run_loop(LoopCall call) { return Runner(std::move(call), {}).run(); }

}  // namespace sinter::detail
