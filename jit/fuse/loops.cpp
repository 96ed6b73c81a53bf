#include "fuse/loops.hpp"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "base/containers.hpp"
#include "fuse/costs.hpp"

namespace sinter::jit {

bool is_written_by_loop(const Tape& tape, NodeId id) {
  const auto* result = tape[id].get_if<ops::Result>();
  return result != nullptr && body_of(tape[tape[id].inputs[0]]).is_in_memory(result->state);
}

std::optional<Register> find_element(const Tape& tape, NodeId result, const Coordinates& at) {
  const LoopBody& body = body_of(tape[tape[result].inputs[0]]);
  for (const LoopBody::Element& element : body.elements[tape[result].as<ops::Result>().state]) {
    Register found{element.variable, Coordinates(body.line.size())};
    bool matches = true;
    for (size_t axis = 0; axis < at.size(); ++axis) {
      const auto along = std::find(body.line.begin(), body.line.end(), element.at[axis]);
      if (along != body.line.end()) found.line[static_cast<size_t>(along - body.line.begin())] = at[axis];
      matches = matches && (along != body.line.end() || at[axis] == element.at[axis]);
    }
    if (matches) return found;
  }
  return std::nullopt;
}

std::optional<Use> inline_use_of_loop(const Problem& problem, const Placement& placement, NodeId loop,
                                      const std::vector<NodeId>& results) {
  if (!problem.fuse || body_of(problem.tape[loop]).is_recurrence()) return std::nullopt;
  std::optional<Use> sole;
  for (const NodeId result : results) {
    for (const Use& use : placement.uses.at(result)) {
      const std::optional<Register> place = find_element(problem.tape, result, use.at);
      if (!place || use.gathers > 0 || use.stepped) return std::nullopt;
      if (!sole) sole = Use{use.nest, place->line, use.reductions};
      if (sole->nest != use.nest || sole->at != place->line) return std::nullopt;
    }
  }
  if (!sole) return std::nullopt;
  const size_t fusion = placement.fusion_of(*sole);
  if (placement.is_pipeline(fusion) || placement.fusions[fusion].is_recurrence ||
      placement.fusions[fusion].has_contraction)
    return std::nullopt;
  return inline_or_store(problem, placement, loop, {*sole}).reason_to_store ? std::nullopt : sole;
}

Use read_by_loop(const LoopBody& body, const Use& loop, Expr read) {
  Use use{.nest = loop.nest, .at = {}, .reductions = loop.reductions};
  std::vector<Var> inner;
  for (const Index& index : read->indices) use.at.push_back(body.placed(index, loop.bound, loop.at));
  for (size_t axis = 0; axis < body.reduced.size(); ++axis) {
    if (read->free.has(body.reduced[axis])) inner.push_back(loop.bound[axis + 1]);
  }
  // What a reduction reads is read again at each step.
  use.stepped = read->free.has(body.step) || !inner.empty();
  if (use.stepped) use.reductions.push_back({loop.bound[0]});
  if (!inner.empty()) use.reductions.push_back(std::move(inner));
  return use;
}

Steps instantiate(Builder& builder, const LoopBody& body, const Use& loop, const Exprs& reads,
                  const std::function<const Memory*(size_t)>& memory_of) {
  Steps steps{loop.bound[0], {}, {}, body.stores, body.steps_are_independent};
  std::unordered_map<Expr, Expr> given;
  for (size_t i = 0; i < reads.size(); ++i) given[body.reads[i]] = reads[i];
  const auto copy = [&](const Exprs& roots) {
    return builder.rewrite(roots, [&](Expr old, ExprNode& node) {
      if (given.contains(old)) return given[old];
      for (Index& index : node.indices) index = body.placed(index, loop.bound, loop.at);
      for (Axis& axis : node.axes) axis = body.placed(axis.var, loop.bound, loop.at).sole_atom()->var;
      if (old->is<forms::Load>()) node.form = forms::Load{memory_of(old->memory()->buffer)};
      if (old->is<forms::Gather>()) node.form = forms::Gather{{memory_of(old->memory()->buffer)}};
      return builder.make(std::move(node));
    });
  };

  Exprs firsts = body.firsts;
  if (body.steps_are_equal != nullptr) firsts.push_back(body.steps_are_equal);
  VarSet depends;
  for (const Index& index : loop.at) depends.add(index.vars());
  steps.carried = builder.carried(steps.step, copy(firsts), depends);
  for (size_t i = 0; i < body.variables.size(); ++i) given[body.variables[i]] = steps.carried[i];
  steps.next = copy(body.next);
  if (body.steps_are_equal != nullptr) steps.next.push_back(steps.carried.back());
  set_roots(steps.stores, copy(roots_of(body.stores)));
  for (Store& store : steps.stores) {
    store.memory = memory_of(store.memory->buffer);
    store.index = body.placed(store.index, loop.bound, loop.at);
  }
  return steps;
}

void make_recurrence(Builder& builder, Stage& stage, const Steps& steps) {
  restrict_to(builder, stage.stores, builder.less(steps.step.range.high - 1, steps.step));
  append(stage.stores, steps.stores);
  if (steps.are_independent) {
    const auto stride = [&](const Var& var) { return std::abs(steps.stores[0].index.stride(var)); };
    const auto is_inner = [&](const Var& var) { return stride(var) < stride(steps.step); };
    stage.domain.insert(std::find_if(stage.domain.begin(), stage.domain.end(), is_inner), steps.step);
    return;
  }
  stage.operands = steps.carried;
  append(stage.operands, steps.next);
  stage.step = steps.step;
}

}  // namespace sinter::jit
