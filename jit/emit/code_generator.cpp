#include "emit/code_generator.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "emit/arithmetic.hpp"
#include "ir/tape.hpp"
#include "transform/combine.hpp"
#include "transform/vector_access.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

bool is_load(Expr expr) { return expr->is<forms::Load, forms::VectorLoad>(); }

bool is_exact_float_quotient(Expr expr) {
  return expr->type == DType::f32 && expr->form == Form(forms::Apply{Opcode::divide});
}

/// A GPU hides the wait for memory only if several loads are in flight.
std::string unroll_pragma(const Exprs& body, const Var& step) {
  int64_t text = 0;
  for (Expr expr : body) text += expr->is<forms::Loop>() ? tuning::max_unrolled_loop_text : instructions_of(expr);
  // A step's scalars are one small load, which needs no registers to wait in.
  const bool loads = any_of(body, [&](Expr expr) { return is_load(expr) && !expr->free.within(Index(step).vars()); });
  return fmt::format("_Pragma(\"unroll {}\") ", text > tuning::max_unrolled_loop_text ? 1 : loads ? 4 : 8);
}

}  // namespace

Var CodeGenerator::input(const std::string& text, Range range) {
  const Var var = builder_.var(range);
  bind(var, writer_.define({writer_.index_type()}, text));
  return var;
}

void CodeGenerator::bind(const Var& var, const Value& value) {
  indices_.bind(var, value);
  scopes_.back().vars.push_back(var);
}

void CodeGenerator::scope(const std::function<void()>& body) {
  scopes_.emplace_back();
  body();
  for (const Var& var : scopes_.back().vars) indices_.unbind(var);
  scopes_.pop_back();
}

void CodeGenerator::block(const std::string& header, const std::function<void()>& body) {
  writer_.block(header, [&] { scope(body); });
}

void CodeGenerator::loop(const Axis& axis, const State& state, const std::function<void()>& body,
                         const std::string& pragma) {
  const Value counter{writer_.fresh_name('i'), {writer_.index_type()}};
  const std::string begin = indices_.bound(axis.begin).text;
  const std::string end = indices_.bound(axis.end).text;
  const double outer_trips = std::exchange(trips_, trips_ * static_cast<double>(axis.trips()));
  const std::string header = fmt::format("{0}for ({1} {2} = {3}; {2} < {4}; {2} += {5})", pragma,
                                         type_name(counter.type), counter.text, begin, end, axis.step);
  block(header, [&] {
    bind(axis.var, counter);
    for (size_t i = 0; i < state.carried.size(); ++i)
      provide(state.carried[i], writer_.snapshot(state.variables[i].type, state.variables[i].text));
    body();
    for (size_t i = 0; i < state.carried.size(); ++i) {
      const Value& variable = state.variables[i];
      const Value next = splat(writer_, value(state.next[i]), variable.type.lanes);
      writer_.line(fmt::format("{} = {};", variable.text, next.text));
    }
  });
  trips_ = outer_trips;
}

void CodeGenerator::when(Expr condition, const std::function<void()>& body) {
  if (!condition->is<forms::Constant>()) {
    block(fmt::format("if ({})", value(condition).text), body);
  } else if (condition->as<forms::Constant>().bits != 0) {
    scope(body);
  }
}

const Value* CodeGenerator::find(Expr expr) const {
  for (const Scope& scope : scopes_) {
    if (const auto known = scope.values.find(expr); known != scope.values.end()) return &known->second;
  }
  return nullptr;
}

Type CodeGenerator::type_of(Expr expr) const {
  const std::optional<Var> lane = indices_.lanes_in(expr->free);
  return {expr->type, lane ? static_cast<int>(lane->extent()) : 1};
}

Value CodeGenerator::value(Expr expr) {
  if (find(expr) == nullptr) compute({expr});
  const Value* found = find(expr);
  require(found != nullptr, "a value is needed outside its loop");
  return *found;
}

void CodeGenerator::compute(const Exprs& roots) {
  const auto is_ready = [&](Expr expr) { return !expr->is<forms::Variable>() && expr->free.within(indices_.bound()); };
  for (;;) {
    const Exprs pending = reachable(roots, [&](Expr expr) { return find(expr) == nullptr; });
    if (target().gpu_schedules) {
      Exprs loads = pending;
      std::erase_if(loads, [&](Expr expr) { return !is_load(expr) || !is_ready(expr); });
      if (std::ssize(loads) <= tuning::max_early_loads) {
        for (Expr load : loads) provide(load, print(load));
      }
    }
    // Loops wait until all else is written, so that as many as possible can run together.
    Exprs loops, quotients;
    bool was_held_up = false;
    std::unordered_set<Expr> waiting, unknown;
    for (Expr expr : pending) {
      if (find(expr) != nullptr) continue;
      if (expr->is<forms::Variable>() ||
          any_of(expr->operands, [&](Expr operand) { return unknown.contains(operand); })) {
        unknown.insert(expr);
      } else if (any_of(expr->operands, [&](Expr operand) { return waiting.contains(operand); })) {
        waiting.insert(expr);
        was_held_up = true;
      } else if (is_ready(expr) && expr->is<forms::Loop>()) {
        waiting.insert(expr);
        if (loops.empty() || loops[0]->axes == expr->axes) loops.push_back(expr);
      } else if (is_ready(expr) && divides_in_batches_ && is_exact_float_quotient(expr)) {
        waiting.insert(expr);
        quotients.push_back(expr);
        if (std::ssize(quotients) < tuning::gpu_lanes) continue;
        for (Expr quotient : quotients) waiting.erase(quotient);
        divide(std::exchange(quotients, {}));
      } else if (is_ready(expr)) {
        provide(expr, print(expr));
      }
    }
    if (!quotients.empty()) {
      divide(quotients);
    } else if (!loops.empty()) {
      run_loops(loops);
    } else if (!was_held_up) {
      return;
    }
  }
}

void CodeGenerator::divide(const Exprs& quotients) {
  if (quotients.size() == 1) return provide(quotients[0], print(quotients[0]));
  std::array<std::vector<std::string>, 2> sides;
  for (size_t lane = 0; lane < tuning::gpu_lanes; ++lane) {
    for (size_t side = 0; side < 2; ++side)
      sides[side].push_back(value(quotients[lane % quotients.size()]->operands[side]).text);
  }
  const Value above = make_vector(writer_, DType::f32, sides[0]);
  const Value below = make_vector(writer_, DType::f32, sides[1]);
  const Value all = writer_.define(
      above.type, fmt::format("{}({}, {})", writer_.helpers().call("quotients", above.type), above.text, below.text));
  int64_t lane = 0;
  for (Expr quotient : quotients) {
    work_ += trips_ * static_cast<double>(instructions_of(quotient));
    provide(quotient, writer_.define({DType::f32}, lane_of(all, lane++)));
  }
}

void CodeGenerator::run_loops(const Exprs& loops) {
  State state;
  auto& [variables, carried, next] = state;
  for (Expr whole : loops) {
    const size_t count = whole->operands.size() / 2;
    for (size_t part = 0; part < count; ++part) {
      carried.push_back(whole->operands[part]);
      next.push_back(whole->operands[count + part]);
      const Type type{carried.back()->type, type_of(whole).lanes};
      variables.push_back(writer_.variable(type, splat(writer_, value(carried.back()->operands[0]), type.lanes).text));
    }
  }
  const Exprs body = reachable(next, [&](Expr expr) { return find(expr) == nullptr; });
  const Axis& axis = loops[0]->axes[0];
  const bool may_settle = all_of(loops, [](Expr whole) { return whole->as<forms::Loop>().may_settle; });
  const auto step = [&] {
    compute(state.next);
    if (may_settle) leave_if_settled(axis.var, state);
  };
  loop(axis, state, step, target().gpu_schedules && !target().is_cpu ? unroll_pragma(body, axis.var) : "");
  auto variable = variables.begin();
  for (Expr whole : loops) {
    provide(whole, *variable);
    for (size_t part = 0; part < whole->operands.size() / 2; ++part, ++variable)
      provide(builder_.pick(whole, part), *variable);
  }
}

// Only now and then, so that a loop which never settles pays little.
void CodeGenerator::leave_if_settled(const Var& step, const State& state) {
  const Exprs& carried = state.carried;
  const Exprs& next = state.next;
  block(fmt::format("if ({} % 4 == 3 && {})", indices_.offset(step).text, lane_of(value(carried.back()), 0)), [&] {
    std::map<std::string, std::pair<Type, std::string>> changes;  // by type
    for (size_t i = 0; i < carried.size(); ++i) {
      if (carried[i] == next[i]) continue;
      const Value before = value(carried[i]);
      const Type bits = before.type.with(
          before.type.element == DType::boolean ? DType::i32 : detail::signed_of_size(size_of(before.type.element)));
      auto& [type, text] = changes[type_name(bits)];
      type = bits;
      text += fmt::format("{0}(as_{1}({2}) != as_{1}({3}))", text.empty() ? "" : " | ", type_name(bits), before.text,
                          splat(writer_, value(next[i]), bits.lanes).text);
    }
    std::string changed = "0";
    for (const auto& [name, change] : changes)
      changed += fmt::format(" | {}({})", writer_.helpers().call("any_lane", change.first), change.second);
    writer_.line(fmt::format("if (!({})) break;", changed));
  });
}

Value CodeGenerator::print(Expr expr) {
  work_ += trips_ * static_cast<double>(instructions_of(expr));
  const Type type = type_of(expr);
  std::vector<Value> operands;
  for (Expr operand : expr->operands) operands.push_back(value(operand));
  const Index index = expr->indices.empty() ? Index() : expr->indices[0];
  return expr->form.match(
      [&](forms::Constant constant) { return literal(writer_, expr->type, constant.bits); },
      [&](forms::Scalar scalar) { return writer_.scalar(scalar.node, expr->type); },
      [&](forms::Position) { return convert(writer_, indices_.offset(index), expr->type); },
      [&](forms::Negative) {
        const Index start = index.invariant_part();
        return apply(writer_, Opcode::less, type, {indices_.offset(index - start), indices_.bound(start * -1)});
      },
      [&](forms::Load load) { return access_.load(load.memory, index); },
      [&](forms::Gather gather) {
        return operands[0].type.lanes > 1 ? access_.gather(gather.memory, index, operands[0])
                                          : access_.load(gather.memory, index + as_index(operands[0], gather.memory));
      },
      [&](forms::VectorLoad load) { return access_.load_aligned_vector(load.memory, index, load.width); },
      [&](forms::Pick pick) { return access_.unpack(operands[0], expr->type, static_cast<int64_t>(pick.part)); },
      [&](forms::Draw) { return access_.draw(expr->type, operands[0], operands[1], index); },
      [&](forms::Apply map) {
        return map.function != nullptr ? call(writer_, *map.function, type, operands)
                                       : apply(writer_, map.opcode, type, operands, map.fast_math);
      },
      [&](forms::Shuffle) { return from_other_lane(expr); }, [&](forms::FirstLane) { return from_other_lane(expr); },
      [](auto) {
        require(false, "a schedule left an expression that has no statement");
        return Value();
      });
}

// Its range passes the end of the memory, so that a GPU guards the access.
Var CodeGenerator::as_index(const Value& offset, const Memory* memory) {
  return input(convert(writer_, offset, writer_.index_type()).text, {0, memory->size});
}

Value CodeGenerator::from_other_lane(Expr expr) {
  Value own = value(expr->operands[0]);
  const bool is_first = expr->is<forms::FirstLane>();
  const Var lane = is_first ? expr->axes[0].var : expr->indices[0].sole_atom()->var;
  const int64_t distance = is_first ? 0 : expr->as<forms::Shuffle>().distance;
  if (indices_.lanes_in(Index(lane).vars())) {
    if (own.type.lanes == 1) return own;
    if (is_first)
      return writer_.define({own.type.element}, (own.type.element == DType::boolean ? "-" : "") + lane_of(own, 0));
    std::string order;
    for (int64_t i = 0; i < lane.extent(); ++i) order += fmt::format("{:x}", i ^ distance);
    return writer_.define(own.type, fmt::format("{}.s{}", own.text, order));
  }
  if (is_first && expr->as<forms::FirstLane>().lanes_agree) return own;
  const std::string id = indices_.offset(item_).text;
  const std::string source =
      is_first ? fmt::format("{} & {}", id, ~(lane.extent() - 1)) : fmt::format("{} ^ {}", id, distance);
  const bool within_warp = is_first ? lane.extent() <= tuning::warp_items : distance < tuning::warp_items;
  if (target().has_ptx && within_warp && item_.extent() % tuning::warp_items == 0 && size_of(own.type.element) >= 4) {
    const std::string helper = writer_.helpers().call(is_first ? "warp_from" : "warp_xor", {DType::u32});
    const std::string argument = is_first ? source : std::to_string(distance);
    const std::string name = writer_.name(own.type);
    if (size_of(own.type.element) == 4) {
      return writer_.snapshot(own.type, fmt::format("as_{}({}(as_uint({}), {}))", name, helper, own.text, argument));
    }
    return writer_.snapshot(
        own.type, fmt::format("as_{0}((uint2)({1}(as_uint2({2}).x, {3}), {1}(as_uint2({2}).y, {3})))", name, helper,
                              own.text, argument));
  }
  auto& [buffer, turn] = shuffle_buffers_[own.type.element];
  if (buffer == nullptr) buffer = builder_.memory({Memory::Space::group, own.type.element, 2 * item_.extent()});
  const int64_t half = turn++ % 2 * item_.extent();
  access_.store(buffer, Index(item_) + half, own);
  writer_.barrier();
  return access_.load(buffer, Index(input(source, item_.range)) + half);
}

void CodeGenerator::store(const Stores& stores, int lanes, bool past_caches) {
  compute(roots_of(stores));
  for (const Stores& group : group_stores(stores, target().gpu_schedules)) {
    if (group.size() == 1) {
      store_one(group[0], lanes, past_caches);
    } else {
      store_aligned_vector(group);
    }
  }
}

void CodeGenerator::store_one(const Store& store, int lanes, bool past_caches) {
  if (store.mode == Store::Mode::reduce) return add_to_total(store, lanes);
  const bool lanes_differ =
      indices_.lanes_in(store.guard->free) || (store.offset && indices_.lanes_in(store.offset->free));
  if (lanes_differ || store.mode != Store::Mode::replace ||
      (indices_.lanes_in(store.value->free) && !indices_.lanes_in(store.index.vars()))) {
    const Value offset = store.offset != nullptr ? value(store.offset) : indices_.offset(0);
    const Value stored = value(store.value);
    return access_.scatter(store, offset, stored, value(store.guard), lanes);
  }
  when(store.guard, [&] {
    const Index index = store.offset ? store.index + as_index(value(store.offset), store.memory) : store.index;
    access_.store(store.memory, index, value(store.value), past_caches && store.memory->space == Memory::Space::global);
  });
}

void CodeGenerator::add_to_total(const Store& store, int lanes) {
  const Value term = value(identity_unless(builder_, store.combiner, store.guard, {store.value})[0]);
  const Opcode opcode = store.combiner == Combiner::sum   ? Opcode::add
                        : store.combiner == Combiner::min ? Opcode::minimum
                                                          : Opcode::maximum;
  access_.combine_into(store.memory, store.index.constant(), opcode,
                       splat(writer_, convert(writer_, term, store.memory->type), lanes));
}

void CodeGenerator::store_aligned_vector(const Stores& elements) {
  Expr all = builder_.truth(true);
  Exprs guards;
  std::vector<Value> values;
  for (const Store& element : elements) {
    add_once(guards, element.guard);
    values.push_back(value(element.value));
  }
  for (Expr guard : guards) all = builder_.both(all, guard);
  const auto size = static_cast<int64_t>(elements.size());
  when(all, [&] { access_.store_aligned_vector(elements[0].memory, div(elements[0].index, size), values); });
  if (guards.size() == 1) return;
  when(builder_.apply(Opcode::logical_not, {all}), [&] {
    for (const Store& element : elements) store_one(element, 1, false);
  });
}

}  // namespace sinter::jit
