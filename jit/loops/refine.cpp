#include "loops/refine.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/containers.hpp"

namespace sinter::jit {
namespace {

Exprs loads_of_state(const LoopBody& body) {
  Exprs loads = find_all<forms::Load>(body.roots());
  std::erase_if(loads, [&](Expr load) { return load->memory()->buffer >= body.elements.size(); });
  return loads;
}

/// What a step leaves at that place, if it has that at hand.
Expr value_left(const LoopBody& body, const Exprs& loads, const Memory* memory, const Index& place) {
  for (auto store = body.stores.rbegin(); store != body.stores.rend(); ++store) {
    if (store->memory != memory) continue;
    const Range distance = (store->index - place).range();
    if (distance.low <= 0 && 0 <= distance.high) return store->index == place ? store->value : nullptr;
  }
  const auto found = std::find_if(loads.begin(), loads.end(),
                                  [&](Expr load) { return load->memory() == memory && load->indices[0] == place; });
  return found != loads.end() ? *found : nullptr;
}

}  // namespace

bool are_independent(const LoopBody& body) {
  // Each state array is then in memory, and has one store, which moves.
  if (!body.variables.empty() || body.stores.size() != body.elements.size()) return false;
  return all_of(loads_of_state(body),
                [&](Expr load) { return load->indices[0] == body.stores[load->memory()->buffer].index; });
}

void forward_stores(LoopBody& body) {
  Builder& builder = *body.builder;
  const Exprs loads = loads_of_state(body);
  std::unordered_map<Expr, Expr> registers;
  for (Expr load : loads) {
    const Index& place = load->indices[0];
    Expr next = value_left(body, loads, load->memory(), place.substitute(body.step, Index(body.step) + 1));
    if (next == nullptr) continue;
    body.variables.push_back(registers[load] = builder.variable(load->type));
    body.firsts.push_back(builder.load(load->memory(), {place.substitute(body.step, 0)}));
    body.next.push_back(next);
  }
  const auto forward = [&](Expr old, ExprNode& copy) {
    return registers.contains(old) ? registers[old] : builder.make(std::move(copy));
  };
  body.next = builder.rewrite(body.next, forward);
  set_roots(body.stores, builder.rewrite(roots_of(body.stores), forward));
}

void allow_early_exit(LoopBody& body, const Step& step) {
  const auto keeps_state = [&](Expr expr) {
    return expr->applies(Opcode::where) &&
           (contains(body.variables, expr->operands[1]) || contains(body.variables, expr->operands[2]));
  };
  const auto differs_by_step = [&](Expr expr) {
    if (expr->is<forms::StageRead>() && contains(step.tables, expr->as<forms::StageRead>().stage)) return false;
    return expr->is<forms::Draw>() || any_of(expr->indices, [&](const Index& index) { return index.uses(body.step); });
  };
  const Exprs all = reachable(body.next);
  if (body.is_recurrence() || !any_of(all, keeps_state) || any_of(all, differs_by_step)) return;

  Builder& builder = *body.builder;
  body.steps_are_equal = builder.truth(true);
  for (const NodeId table : step.tables) {
    Expr last = builder.make({forms::StageRead{table}, step.tape[table].type, {}, {step.tape[table].size() - 1}});
    body.steps_are_equal = builder.both(body.steps_are_equal, builder.cast(last, DType::boolean));
  }
}

}  // namespace sinter::jit
