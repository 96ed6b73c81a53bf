#include "sinter/loops.hpp"

#include <fmt/core.h>

#include "api/complex.hpp"
#include "api/loop_runner.hpp"
#include "api/primitives.hpp"
#include "api/term.hpp"
#include "base/containers.hpp"
#include "sinter/error.hpp"

namespace sinter::detail {
namespace {

/// Each `while_loop` sets this many steps' draws aside, so that what is drawn afterwards does not depend on its count.
constexpr int64_t max_conditional_steps = int64_t{1} << 30;

/// What a loop carries of its state: no empty array, and the parts of a complex one.
Handles parts_of(const Handles& arrays) {
  Handles parts;
  for (const Handle& array : arrays) {
    if (array->op.size() == 0) continue;
    if (!is_complex(array->op.type)) parts.push_back(array);
    if (is_complex(array->op.type)) parts.insert(parts.end(), {part_of(array, 0), part_of(array, 1)});
  }
  return parts;
}

class Loop {
 public:
  Loop(const char* name, runtime::Context& context, int64_t begin, int64_t steps, bool is_conditional = false)
      : name_(name), context_(context), recorder_(context, begin, steps, is_conditional) {}

  const Handle& counter() const { return recorder_.counter(); }

  /// Adds arrays to the state, and returns what stands for them in the body.
  Handles carry(Handles firsts) {
    Handles parts;
    for (Handle& part : parts_of(firsts)) parts.push_back(recorder_.carry(std::move(part)));
    const size_t known = state_.size();
    for (const Handle& first : firsts) state_.emplace_back(ops::Input{}, first->op.type, first->op.shape);
    return joined(std::span(state_).subspan(known), parts);
  }

  /// `next` has a value for each array of the state. If there is a `guard`, checks count only where it is true.
  Handles run(const Handles& next, const Handle& guard = nullptr) {
    check_keeps_shapes(next);
    Handles parts = parts_of(next);
    const size_t count = parts.size();
    const std::vector<std::shared_ptr<graph::Check>> checks = checks_of(parts);
    for (const auto& check : checks) {
      // Its first bad value is carried to the end, and is tested there.
      Term bad = check->assertion->inputs()[0];
      if (guard) bad = choose(guard, bad, 0);
      const Term first = recorder_.carry(bad.filled(bad.shape(), 0));
      parts.push_back(choose(first != 0, first, bad));
    }
    LoopCall call = recorder_.finish(parts);
    retire(checks);
    parts = count > 0 ? run_loop(std::move(call)) : Handles();
    for (size_t part = 0; part < count; ++part) {
      for (size_t i = 0; i < checks.size(); ++i)
        parts[part] = with_check(copy_of(parts[part]), parts[count + i], checks[i]->raise);
    }
    return joined(state_, parts);
  }

  /// Puts the generators back.
  void finish_without_steps() { recorder_.finish({}); }

  void check_keeps_shapes(const Handles& next) const {
    for (size_t i = 0; i < next.size(); ++i) {
      check_same_device(context_, next[i]->context);
      if (next[i]->op.shape == state_[i].shape) continue;
      throw ShapeError(fmt::format("{}: the body turns a state of shape {} into one of shape {}", name_,
                                   to_string(state_[i].shape), to_string(next[i]->op.shape)));
    }
  }

 private:
  /// The reverse of `parts_of`.
  Handles joined(std::span<const Op> arrays, const Handles& parts) const {
    Handles whole;
    auto part = parts.begin();
    for (const Op& array : arrays) {
      whole.push_back(array.size() == 0 ? filled(context_, array.type, array.shape, 0) : *part++);
      if (array.size() > 0 && is_complex(array.type)) whole.back() = make_pair(whole.back(), *part++);
    }
    return whole;
  }

  /// Those that the body has made. Others come with the loop's inputs.
  std::vector<std::shared_ptr<graph::Check>> checks_of(const Handles& parts) const {
    std::vector<std::shared_ptr<graph::Check>> own;
    const std::scoped_lock lock(context_.graph_mutex());
    for (const Handle& part : parts) {
      for (size_t i = 0; part->checks && i < part->checks->size(); ++i) {
        const std::shared_ptr<graph::Check>& check = (*part->checks)[i];
        if (check->assertion && check->assertion->symbol >= recorder_.symbol()) add_once(own, check);
      }
    }
    return own;
  }

  /// A value that does not vary, such as some derivatives, may carry them out of the body.
  void retire(const std::vector<std::shared_ptr<graph::Check>>& checks) const {
    const std::scoped_lock lock(context_.graph_mutex());
    for (const auto& check : checks) {
      check->state = graph::Check::State::passed;
      check->assertion = nullptr;
    }
  }

  const char* name_;
  runtime::Context& context_;
  LoopRecorder recorder_;
  std::vector<Op> state_;
};

runtime::Context& context_of(const Handles& arrays) {
  return arrays.empty() ? runtime::current_context() : arrays[0]->context;
}

Handle truth_of(Handle condition) {
  if (condition->op.size() == 1) return reshape(std::move(condition), {});
  throw ShapeError(
      fmt::format("while_loop: the condition has the shape {}, and must have one element: reduce it with any or all",
                  to_string(condition->op.shape)));
}

}  // namespace

Handles fori_loop(int64_t begin, int64_t end, const std::function<Handles(Handle, Handles)>& body, Handles state) {
  if (begin >= end) return state;
  if (begin < -max_elements || end > max_elements)
    throw Error(fmt::format("fori_loop: the counter runs from {} to {}, and must stay within {} of 0", begin, end,
                            max_elements));
  Loop loop("fori_loop", context_of(state), begin, end - begin);
  Handles now = loop.carry(std::move(state));
  return loop.run(body(loop.counter(), std::move(now)));
}

Handles while_loop(const std::function<Handle(Handles)>& condition, const std::function<Handles(Handles)>& body,
                   Handles state) {
  state.insert(state.begin(), truth_of(condition(state)));
  Loop loop("while_loop", context_of(state), 0, max_conditional_steps, true);
  const Handles now = loop.carry(std::move(state));
  Handles next = body({now.begin() + 1, now.end()});
  next.insert(next.begin(), now[0]);
  loop.check_keeps_shapes(next);
  next[0] = truth_of(condition({next.begin() + 1, next.end()}));
  for (size_t i = 0; i < next.size(); ++i) next[i] = map(Opcode::where, now[0], next[i], now[i]);
  Handles last = loop.run(next, now[0]);
  last.erase(last.begin());
  return last;
}

Scanned scan(const std::function<Scanned(Handles, Handles)>& body, Handles state, const Handles& inputs) {
  for (const Handle& input : inputs) {
    if (input->op.shape.empty()) throw ShapeError("scan: an input has no axis to scan along");
    if (input->op.shape[0] == inputs[0]->op.shape[0]) continue;
    throw ShapeError(fmt::format("scan: inputs of the shapes {} and {} differ in their first axis",
                                 to_string(inputs[0]->op.shape), to_string(input->op.shape)));
  }
  if (inputs.empty()) throw ShapeError("scan: there is no input to scan along");
  const int64_t steps = inputs[0]->op.shape[0];
  runtime::Context& context = context_of(inputs);
  const auto carried = std::ssize(state);
  const Handles unchanged = steps == 0 ? state : Handles();

  // With no steps, the body is still needed for the shapes of its outputs.
  Loop loop("scan", context, 0, steps);
  Handles now = loop.carry(std::move(state));
  const std::array<Subscript, 1> here{Subscript(loop.counter())};
  Handles rows;
  for (const Handle& input : inputs)
    rows.push_back(steps > 0 ? subscript(input, here)
                             : filled(context, input->op.type, axes_between(input->op.shape, 1), 0));
  auto [next, outputs] = body(std::move(now), std::move(rows));
  Handles stacks;
  for (const Handle& output : outputs)
    stacks.push_back(filled(context, output->op.type, Shape{steps} + output->op.shape, 0));
  if (steps == 0) {
    loop.finish_without_steps();
    return {unchanged, stacks};
  }

  stacks = loop.carry(std::move(stacks));
  for (size_t i = 0; i < stacks.size(); ++i) next.push_back(assign(stacks[i], here, outputs[i]));
  const Handles last = loop.run(next);
  return {{last.begin(), last.begin() + carried}, {last.begin() + carried, last.end()}};
}

}  // namespace sinter::detail
