#include "transform/roll.hpp"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <unordered_map>

#include "base/containers.hpp"
#include "fuse/repetition.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

constexpr size_t min_steps = 4;
/// How many steps back a value may be read, as in a leapfrog scheme.
constexpr size_t max_lag = 3;

/// Where an operand of the body comes from.
struct Source {
  enum class Kind : std::uint8_t { invariant, local, carried, table, stepping_load };

  Kind kind;
  size_t place = 0;  // in the body, among the carried values, or among the columns of scalars
  Expr first = nullptr;
  int64_t stride = 0;
};

/// The value that place `from` of the body had some steps ago, and what stands for it before there was one.
struct Carried {
  size_t from;
  Exprs firsts;  // one for each step of lag

  friend bool operator==(const Carried&, const Carried&) = default;
};

/// Proves that a run of operations is a loop, and builds it.
class Roller {
 public:
  Roller(Builder& builder, const Exprs& operations, const Repetition& run)
      : builder_(builder), operations_(operations), run_(run) {
    for (size_t i = 0; i < run.period * run.count; ++i) offsets_[operations[run.start + i]] = i;
  }

  bool analyse(const Exprs& roots) {
    for (size_t place = 0; place < run_.period; ++place) {
      Expr model = at(0, place);
      for (size_t step = 0; step < run_.count; ++step) {
        Expr other = at(step, place);
        if (other->form != model->form || other->type != model->type || other->indices != model->indices) return false;
        depends_.add(other->free);
      }
      sources_.emplace_back();
      for (size_t slot = 0; slot < model->operands.size(); ++slot) {
        const std::optional<Source> source = find_source(place, slot);
        if (!source) return false;
        sources_.back().push_back(*source);
      }
    }
    return find_results(roots);
  }

  void build(Stage& stage, std::vector<BufferPlan>& buffers) {
    const Var step = builder_.var(static_cast<int64_t>(run_.count));
    Expr steps_are_equal = builder_.truth(true);
    const Exprs columns = load_tables(step, buffers, steps_are_equal);
    // A value with a lag of two passes through two carried values, and so on.
    Exprs firsts;
    std::vector<size_t> heads;
    for (const Carried& carried : carried_) {
      heads.push_back(firsts.size());
      append(firsts, carried.firsts);
    }
    const bool may_settle = is_masked_iteration();
    if (may_settle) firsts.push_back(steps_are_equal);
    const auto next_values = [&](const Exprs& current) {
      const Exprs body = build_body([&](const Source& source, const Exprs& earlier) {
        switch (source.kind) {
          case Source::Kind::local: return earlier[source.place];
          case Source::Kind::carried: return current[heads[source.place]];
          case Source::Kind::table: return columns[source.place];
          case Source::Kind::stepping_load:
            return builder_.load(source.first->memory(), {source.first->indices[0] + Index(step) * source.stride});
          default: return source.first;
        }
      });
      Exprs next;
      for (const Carried& carried : carried_) {
        for (size_t lag = 1; lag < carried.firsts.size(); ++lag) next.push_back(current[next.size() + 1]);
        next.push_back(body[carried.from]);
      }
      if (may_settle) next.push_back(current.back());
      return next;
    };
    const Exprs finals = builder_.loop(step, firsts, depends_, next_values, may_settle);
    rewrite(builder_, stage, [&](Expr old, ExprNode& copy) {
      const auto result = results_.find(old);
      if (result != results_.end()) return finals[heads[result->second]];
      return offsets_.contains(old) ? old : builder_.make(std::move(copy));
    });
  }

 private:
  Expr at(size_t step, size_t place) const { return operations_[run_.start + step * run_.period + place]; }

  std::optional<Source> find_source(size_t place, size_t slot) {
    Exprs operands;
    for (size_t step = 0; step < run_.count; ++step) operands.push_back(at(step, place)->operands[slot]);
    Expr first = operands[0];
    if (const auto inside = offsets_.find(operands.back()); inside != offsets_.end()) {
      const size_t from = inside->second % run_.period;
      const size_t lag = run_.count - 1 - inside->second / run_.period;
      if (lag > max_lag) return std::nullopt;
      for (size_t step = 0; step < run_.count; ++step) {
        if (step < lag ? offsets_.contains(operands[step]) : operands[step] != at(step - lag, from))
          return std::nullopt;
      }
      if (lag == 0) return Source{Source::Kind::local, from};
      operands.resize(lag);
      return Source{Source::Kind::carried, add_once(carried_, {from, operands})};
    }
    if (all_of(operands, [&](Expr operand) { return operand == first; }))
      return Source{Source::Kind::invariant, 0, first};
    if (!all_of(operands, [&](Expr operand) {
          return operand->form.index() == first->form.index() && operand->type == first->type;
        })) {
      return std::nullopt;
    }
    if (first->is<forms::Scalar>()) return Source{Source::Kind::table, add_once(columns_, operands)};
    if (!first->is<forms::Load>()) return std::nullopt;
    const int64_t stride = (operands[1]->indices[0] - first->indices[0]).constant();
    Index expected = first->indices[0];
    for (Expr operand : operands) {
      if (operand->memory() != first->memory() || operand->indices[0] != expected) return std::nullopt;
      expected = expected + stride;
    }
    return Source{Source::Kind::stepping_load, 0, first, stride};
  }

  /// Only the last steps' values may be read after the loop.
  bool find_results(const Exprs& roots) {
    Exprs read_outside = roots;
    VarSet bound;
    for (Expr expr : reachable(roots)) {
      if (!offsets_.contains(expr)) append(read_outside, expr->operands);
      for (const Axis& axis : expr->axes) bound.add(axis.var);
    }
    for (Expr value : read_outside) {
      const auto inside = offsets_.find(value);
      if (inside == offsets_.end()) continue;
      const size_t from = inside->second % run_.period;
      const size_t lag = run_.count - inside->second / run_.period;
      // The loop's results vary with all that any of them varies with, which must not lead out of a reduction.
      if (lag > max_lag || !depends_.common(bound).within(value->free)) return false;
      const auto known = std::find_if(carried_.begin(), carried_.end(), [&](const Carried& carried) {
        return carried.from == from && carried.firsts.size() == lag;
      });
      results_[value] = known != carried_.end()
                            ? static_cast<size_t>(known - carried_.begin())
                            : add_once(carried_, {from, Exprs(lag, builder_.constant(value->type, 0))});
    }
    // What the loop reads must not be made from its own results.
    Exprs inputs;
    for (const auto& [operation, offset] : offsets_) {
      for (Expr operand : operation->operands) {
        if (!offsets_.contains(operand)) inputs.push_back(operand);
      }
    }
    return !any_of(reachable(inputs), [&](Expr expr) { return offsets_.contains(expr); });
  }

  /// Array code cannot leave a loop for one element, so it masks the updates of those that are done, as Newton's
  /// method does. If every step is the same function, the first that changes nothing is as good as the last.
  bool is_masked_iteration() const {
    bool masks = false;
    for (size_t place = 0; place < run_.period; ++place) {
      if (at(0, place)->is<forms::Draw>()) return false;
      for (size_t slot = 0; slot < sources_[place].size(); ++slot) {
        const Source::Kind kind = sources_[place][slot].kind;
        if (kind == Source::Kind::stepping_load) return false;
        masks = masks || (at(0, place)->applies(Opcode::where) && slot > 0 && kind == Source::Kind::carried);
      }
    }
    return masks;
  }

  /// One table for each type, with a row for each step.
  Exprs load_tables(const Var& step, std::vector<BufferPlan>& buffers, Expr& rows_are_equal) const {
    std::map<DType, std::vector<size_t>> by_type;
    for (size_t column = 0; column < columns_.size(); ++column) by_type[columns_[column][0]->type].push_back(column);
    Exprs loads(columns_.size());
    for (const auto& [type, columns] : by_type) {
      BufferPlan table{type, static_cast<int64_t>(columns.size() * run_.count + 1), {}, columns.size()};
      for (size_t row = 0; row < run_.count; ++row) {
        for (const size_t column : columns) table.table.push_back(columns_[column][row]->as<forms::Scalar>().node);
      }
      const Memory* memory = builder_.memory({Memory::Space::global, type, table.size, buffers.size()});
      rows_are_equal =
          builder_.both(rows_are_equal, builder_.cast(builder_.load(memory, {table.size - 1}), DType::boolean));
      buffers.push_back(std::move(table));
      Index index = Index(step) * static_cast<int64_t>(columns.size());
      for (const size_t column : columns) {
        loads[column] = builder_.load(memory, {index});
        index = index + 1;
      }
    }
    return loads;
  }

  Exprs build_body(const std::function<Expr(const Source&, const Exprs& earlier)>& resolve) const {
    Exprs body;
    for (size_t place = 0; place < run_.period; ++place) {
      ExprNode node = *at(0, place);
      for (size_t slot = 0; slot < node.operands.size(); ++slot)
        node.operands[slot] = resolve(sources_[place][slot], body);
      body.push_back(builder_.make(std::move(node)));
    }
    return body;
  }

  Builder& builder_;
  const Exprs& operations_;
  Repetition run_;
  std::unordered_map<Expr, size_t> offsets_;  // from the start of the run
  std::vector<std::vector<Source>> sources_;  // by place and operand
  std::vector<Carried> carried_;
  std::vector<Exprs> columns_;
  std::unordered_map<Expr, size_t> results_;
  VarSet depends_;
};

bool is_operation(Expr expr) { return expr->is<forms::Apply, forms::Draw>() || expr->is<forms::Gather>(); }

std::optional<Repetition> roll_one(Builder& builder, Stage& stage, std::vector<BufferPlan>& buffers) {
  const Exprs roots = stage.roots();
  VarSet steps;
  for (Expr loop : find_all<forms::Loop>(roots)) steps.add(loop->axes[0].var);
  Exprs operations = reachable(roots);
  std::erase_if(operations, [&](Expr expr) { return !is_operation(expr) || expr->free.meets(steps); });
  if (std::ssize(operations) < tuning::min_rolled_operations) return std::nullopt;

  Trace trace;
  for (Expr operation : operations) {
    const Opcode opcode = operation->is<forms::Apply>() ? operation->as<forms::Apply>().opcode : Opcode::cast;
    trace.begin_operation(static_cast<uint64_t>(opcode) << 8 | static_cast<uint64_t>(operation->type), operation->id);
    for (Expr operand : operation->operands) {
      if (is_operation(operand)) {
        trace.add_operand(operand->id);
      } else {
        trace.add_leaf(operand->form.index());
      }
    }
  }
  const Repetition found = trace.longest_repetition();
  // The first step looks different from the rest, though it often fits; and the last may not.
  for (const int earlier : {1, 0, -1}) {
    for (const int shorter : {0, 1}) {
      const auto start = static_cast<int64_t>(found.start) - earlier * static_cast<int64_t>(found.period);
      const auto count = static_cast<int64_t>(found.count) + earlier - shorter;
      if (start < 0 || count < static_cast<int64_t>(min_steps)) continue;
      const Repetition run{static_cast<size_t>(start), found.period, static_cast<size_t>(count)};
      if (static_cast<int64_t>(run.period * run.count) < tuning::min_rolled_operations) continue;
      if (Roller roller(builder, operations, run); roller.analyse(roots)) {
        roller.build(stage, buffers);
        return run;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::string roll_loops(KernelIR& ir, std::vector<BufferPlan>& buffers) {
  std::string notes;
  if (ir.is_pipeline()) return notes;
  while (const std::optional<Repetition> run = roll_one(*ir.builder, ir.stages[0], buffers)) {
    notes += fmt::format("  rolls {} steps of {} operations into a loop\n", run->count, run->period);
  }
  return notes;
}

}  // namespace sinter::jit
