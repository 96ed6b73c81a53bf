#include "emit/emit.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "emit/arithmetic.hpp"
#include "emit/code_generator.hpp"

namespace sinter::jit {
namespace {

using namespace statements;

class Emitter {
 public:
  Emitter(const Schedule& schedule, Builder& builder, const Target& target, DType index_type)
      : schedule_(schedule),
        writer_(target, index_type),
        code_(builder, writer_, schedule),
        indices_(code_.indices()),
        index_{index_type} {}

  Kernel kernel() {
    const int64_t items = schedule_.item.extent();
    for (const Var& lanes : schedule_.lanes) indices_.add_lanes(lanes);
    code_.bind(schedule_.group, writer_.group());
    code_.bind(schedule_.item, items == 1 ? Value{"0", index_} : writer_.define(index_, "get_local_id(0)"));
    print(schedule_.body);
    if (stores_past_caches_) writer_.line(writer_.helpers().call("finish_stores", {DType::i32}) + "();");

    Kernel kernel = writer_.finish(schedule_.name, schedule_.group.extent(), static_cast<int>(items));
    kernel.groups_per_launch = groups_per_launch();
    return kernel;
  }

 private:
  /// Equal parts, each with enough groups to fill the device.
  int64_t groups_per_launch() const {
    const Target& target = writer_.target();
    const int64_t groups = schedule_.group.extent();
    if (!target.gpu_schedules) return groups;
    const double all = code_.work() * static_cast<double>(groups * schedule_.item.extent());
    const int64_t most = std::max<int64_t>(groups / (Target::groups_per_unit * target.compute_units), 1);
    const double launches = std::clamp(std::ceil(all / target.max_launch_work()), 1.0, static_cast<double>(most));
    return ceil_div(groups, static_cast<int64_t>(launches));
  }

  Value bind(const Var& var, const std::string& text) {
    Value value = writer_.define(index_, text);
    code_.bind(var, value);
    return value;
  }

  std::string argument(int64_t size) {
    indices_.check_fits(size);
    return writer_.unshared_size(size).text;
  }

  void print(const Block& block) {
    for (const Statement& statement : block) statement.match([&](const auto& kind) { print(kind); });
  }

  void print(const Let& let) {
    code_.bind(let.var, let.is_literal ? indices_.literal(let.value) : indices_.offset(let.value));
  }

  void print(const Unflatten& unflatten) {
    Value rest = indices_.offset(unflatten.number);
    for (size_t axis = unflatten.coordinates.size(); axis-- > 1;) {
      const std::string extent = argument(unflatten.coordinates[axis].extent());
      const Value turns = writer_.define(index_, fmt::format("{} / {}", rest.text, extent));
      bind(unflatten.coordinates[axis], fmt::format("{} - {} * {}", rest.text, turns.text, extent));
      rest = turns;
    }
    if (!unflatten.coordinates.empty()) code_.bind(unflatten.coordinates[0], rest);
  }

  void print(const Tile& tile) {
    const std::string size = argument(tile.size);
    const Value begin = bind(tile.begin, fmt::format("{} * {}", indices_.offset(tile.number).text, size));
    bind(tile.end, fmt::format("{0} + min({1}, {2} - {0})", begin.text, size, argument(tile.extent)));
  }

  void print(const Compute& compute) { code_.compute(compute.roots); }
  void print(const Write& write) { code_.store(write.stores); }
  void print(const Barrier& barrier) { writer_.barrier(barrier.is_global); }

  void print(const Declare& declare) {
    code_.compute(declare.firsts);
    for (size_t i = 0; i < declare.variables.size(); ++i) {
      Value first = code_.value(declare.firsts[i]);
      if (const int lanes = code_.type_of(declare.variables[i]).lanes; lanes > 1) first = splat(writer_, first, lanes);
      variables_[declare.variables[i]] = writer_.variable(first.type, first.text);
    }
  }

  void print(const Loop& loop) {
    std::vector<Value> variables;
    for (Expr carried : loop.carried) variables.push_back(variables_.at(carried));
    code_.loop(loop.axis, {variables, loop.carried, loop.next}, [&] { print(loop.body); });
  }

  void print(const If& branch) {
    code_.when(branch.condition, [&] { print(branch.body); });
  }

  void print(const VectorLoop& loop) {
    stores_past_caches_ |= loop.past_caches;
    code_.compute(roots_of(loop.stores));
    const std::string at = writer_.variable(index_, indices_.bound(loop.begin).text).text;
    const std::string end = indices_.bound(loop.end).text;
    code_.block(fmt::format("while ({} < {})", at, end), [&] {
      for (const VectorLoop::Stretch& stretch : loop.stretches) print(stretch, at, end, loop.past_caches);
      code_.bind(loop.var, writer_.snapshot(index_, at));
      code_.store(loop.stores);
      writer_.line(fmt::format("++{};", at));
    });
  }

  void print(const VectorLoop::Stretch& stretch, const std::string& at, const std::string& end, bool past_caches) {
    const int64_t span = stretch.span;
    const std::string low = indices_.bound(stretch.range.low).text;
    const std::string high = indices_.bound(stretch.range.high + 1).text;
    const std::string last = writer_.define(index_, fmt::format("min({}, {}) - {}", end, high, span)).text;
    const auto pass = [&] {
      const int shift = std::countr_zero(static_cast<uint64_t>(stretch.unit));
      code_.bind(stretch.pass, writer_.snapshot(index_, shift == 0 ? at : fmt::format("{} >> {}", at, shift)));
      for (Expr load : stretch.prefetches) code_.access().prefetch(load->memory(), load->indices[0]);
      code_.store(stretch.stores, static_cast<int>(stretch.width), past_caches);
    };
    const auto overlapping_passes = [&] {
      std::string first_step = std::to_string(span);
      if (stretch.phase) {
        const Value phase = code_.access().address(stretch.stores[0].memory, *stretch.phase);
        first_step += fmt::format(" - (({} + {}) & {})", at, phase.text, stretch.width - 1);
      }
      const Value step = writer_.variable(index_, first_step);
      code_.block("for (;;)", [&] {
        pass();
        writer_.line(fmt::format("if ({} == {}) break;", at, last));
        writer_.line(fmt::format("{0} = min({0} + {1}, {2});", at, step.text, last));
        writer_.line(fmt::format("{} = {};", step.text, span));
      });
      writer_.line(fmt::format("{} += {};", at, span));
    };
    const std::string on_boundary = stretch.unit == 1 ? "" : fmt::format(" && {} % {} == 0", at, stretch.unit);
    code_.block(fmt::format("if ({0} >= {1} && {0} <= {2}{3})", at, low, last, on_boundary), [&] {
      if (stretch.overlaps) {
        overlapping_passes();
      } else {
        code_.block(fmt::format("for (; {0} <= {1}; {0} += {2})", at, last, span), pass);
      }
      writer_.line("continue;");
    });
  }

  void print(const Call& call) {
    std::vector<std::string> arguments;
    for (const Call::Argument& each : call.arguments) {
      arguments.push_back(each.match(
          [&](const Call::Pointer& pointer) -> std::string {
            if (pointer.memory == nullptr) return "0";
            const std::string base = writer_.pointer(pointer.memory, pointer.writes);
            return pointer.offset == 0 ? base : fmt::format("{} + {}", base, indices_.offset(pointer.offset).text);
          },
          [&](Call::Size size) { return argument(size.value); },
          [](Call::Literal literal) {
            return literal.bits <= INT32_MAX ? std::to_string(literal.bits) : fmt::format("{:#x}UL", literal.bits);
          },
          [&](const Index& index) { return indices_.bound(index).text; }));
    }
    code_.count_work(call.instructions);
    const std::string function = writer_.helpers().call(call.function, {writer_.stored_type(call.type), call.lanes});
    writer_.line(fmt::format("{}({});", function, fmt::join(arguments, ", ")));
  }

  const Schedule& schedule_;
  Writer writer_;
  CodeGenerator code_;
  IndexWriter& indices_;
  Type index_;
  std::unordered_map<Expr, Value> variables_;
  bool stores_past_caches_ = false;
};

}  // namespace

Kernel emit(const Schedule& schedule, Builder& builder, const Target& target) {
  verify(schedule, target);
  try {
    return Emitter(schedule, builder, target, DType::i32).kernel();
  } catch (const IndexOverflow&) {
    return Emitter(schedule, builder, target, DType::i64).kernel();
  }
}

}  // namespace sinter::jit
