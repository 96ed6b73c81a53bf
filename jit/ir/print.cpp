#include "ir/print.hpp"

#include <fmt/format.h>

#include <array>

#include "base/containers.hpp"
#include "base/operations.hpp"
#include "ir/tape.hpp"

namespace sinter::jit {
namespace {

std::string constant_text(DType type, Bits bits) {
  if (type == DType::boolean) return bits != 0 ? "true" : "false";
  if (is_float(type)) return fmt::format("{}", real_of_bits(type, bits));
  return is_signed(type) ? std::to_string(signed_value(type, bits)) : std::to_string(bits);
}

std::string var_name(const Var& var) { return to_string(Index(var)); }

class TreePrinter : public Printer {
 public:
  void print(const Block& body) {
    for (const Statement& statement : body) statement.match([&](const auto& kind) { print(kind); });
  }

 private:
  std::string names(const Exprs& exprs) {
    define(exprs);
    std::string list;
    for (Expr expr : exprs) list += (list.empty() ? "" : ", ") + name(expr);
    return list;
  }

  void print(const statements::Let& let) { line(fmt::format("{} = {}", var_name(let.var), to_string(let.value))); }

  void print(const statements::Unflatten& unflatten) {
    std::vector<std::string> axes;
    for (const Var& var : unflatten.coordinates) axes.push_back(to_string(Axis(var)));
    line(fmt::format("({}) = unflatten {}", fmt::join(axes, ", "), to_string(unflatten.number)));
  }

  void print(const statements::Tile& tile) {
    line(fmt::format("{} .. {} = tile {} of {} in {}", var_name(tile.begin), var_name(tile.end), to_string(tile.number),
                     tile.size, tile.extent));
  }

  void print(const statements::Compute& compute) { line("compute " + names(compute.roots)); }
  void print(const statements::Write& write) { store(write.stores); }
  void print(const statements::Barrier& /*barrier*/) { line("barrier"); }

  void print(const statements::Declare& declare) {
    const std::string firsts = names(declare.firsts);
    line(fmt::format("{} := {}", names(declare.variables), firsts));
  }

  void print(const statements::Loop& loop) {
    block("for " + to_string(loop.axis), [&] {
      print(loop.body);
      if (!loop.carried.empty()) print(statements::Declare{loop.carried, loop.next});
    });
  }

  void print(const statements::If& branch) {
    block("if " + names({branch.condition}), [&] { print(branch.body); });
  }

  void print(const statements::VectorLoop& loop) {
    block("for " + to_string(Axis(loop.var, loop.begin, loop.end, 1, 0)), [&] {
      for (const statements::VectorLoop::Stretch& stretch : loop.stretches) {
        block(fmt::format("within {} .. {}, {} at once from {}", stretch.range.low, stretch.range.high + 1,
                          stretch.span, to_string(Index(stretch.pass) * stretch.unit)),
              [&] { store(stretch.stores); });
      }
      block("elsewhere", [&] { store(loop.stores); });
    });
  }

  void print(const statements::Call& call) {
    std::string text = fmt::format("call {}", call.function);
    for (const statements::Call::Argument& argument : call.arguments) {
      const auto* pointer = argument.get_if<statements::Call::Pointer>();
      if (pointer != nullptr && pointer->memory != nullptr) text += ' ' + name(pointer->memory);
    }
    line(text);
  }
};

}  // namespace

void Printer::line(const std::string& statement) { text_.append(2 * depth_, ' ').append(statement).push_back('\n'); }

void Printer::block(const std::string& header, const std::function<void()>& body) {
  line(header + ':');
  ++depth_;
  body();
  --depth_;
}

std::string Printer::name(Expr expr) const { return names_.at(expr); }

std::string Printer::name(const Memory* memory) {
  if (memory->space == Memory::Space::global) return fmt::format("%{}", memory->buffer);
  return fmt::format("{}{}", memory->space == Memory::Space::group ? "local" : "private", add_once(arrays_, memory));
}

std::string Printer::head(Expr expr) {
  using Text = std::string;
  if (expr->memory() != nullptr) {
    const auto* vector = expr->form.get_if<forms::VectorLoad>();
    return fmt::format("load{} {}", vector != nullptr ? std::to_string(vector->width) : "", name(expr->memory()));
  }
  return expr->form.match(
      [](forms::Position) -> Text { return "position"; }, [](forms::Negative) -> Text { return "negative"; },
      [](forms::StageRead read) { return fmt::format("read stage {}", read.stage); },
      [](forms::Draw) -> Text { return "draw"; }, [](forms::Apply apply) { return Text(info(apply.opcode).name); },
      [](forms::Reduction reduction) { return fmt::format("reduce {}", name_of(reduction.combiner)); },
      [](forms::Loop) -> Text { return "loop"; }, [](forms::Carried) -> Text { return "carried from"; },
      [](forms::Shuffle shuffle) { return fmt::format("shuffle {}", shuffle.distance); },
      [](forms::FirstLane) -> Text { return "first lane"; }, [](auto) -> Text { return "variable"; });
}

void Printer::define(const Exprs& roots) {
  for (Expr expr : reachable(roots, [&](Expr each) { return !names_.contains(each); })) {
    std::string& own = names_[expr];
    if (expr->is<forms::Constant>()) own = constant_text(expr->type, expr->as<forms::Constant>().bits);
    if (expr->is<forms::Scalar>()) own = fmt::format("%{}", expr->as<forms::Scalar>().node);
    if (expr->is<forms::Pick>()) own = fmt::format("{}.{}", name(expr->operands[0]), expr->as<forms::Pick>().part);
    if (!own.empty()) continue;
    own = fmt::format("e{}", named_++);
    std::string statement = fmt::format("{} = {}", own, head(expr));
    if (expr->applies(Opcode::cast)) statement += fmt::format(" {}", name_of(expr->type));
    for (Expr operand : expr->operands) statement += ' ' + name(operand);
    for (const Index& index : expr->indices) statement += fmt::format(" [{}]", to_string(index));
    for (const Axis& axis : expr->axes) statement += " over " + to_string(axis);
    line(statement);
  }
}

void Printer::store(const Stores& stores) {
  static constexpr std::array modes = {"=", "first =", "+=", "max=", "atomic +=", "atomic max=", "reduce="};
  define(roots_of(stores));
  for (const Store& store : stores) {
    line(fmt::format("{} [{}{}] {} {}{}", name(store.memory), to_string(store.index),
                     store.offset != nullptr ? " + " + name(store.offset) : "", modes[static_cast<size_t>(store.mode)],
                     name(store.value), name(store.guard) == "true" ? "" : " if " + name(store.guard)));
  }
}

std::string to_string(const Axis& axis) {
  if (axis.begin == 0 && axis.step == 1) return fmt::format("i{} < {}", axis.var.id, to_string(axis.end));
  return fmt::format("i{} in {} .. {}{}", axis.var.id, to_string(axis.begin), to_string(axis.end),
                     axis.step == 1 ? "" : fmt::format(" by {}", axis.step));
}

std::string to_string(const KernelIR& ir) {
  Printer printer;
  for (size_t index = 0; index < ir.stages.size(); ++index) {
    const Stage& stage = ir.stages[index];
    std::string header = ir.is_pipeline() ? fmt::format("stage {}, for", index) : "for";
    for (const Var& var : stage.domain) header += (var == stage.domain[0] ? " " : ", ") + to_string(Axis(var));
    if (stage.domain.empty()) header = "once";
    if (stage.step) header += ", in steps " + to_string(Axis(*stage.step));
    printer.block(header, [&] {
      printer.define(stage.roots());
      printer.store(stage.stores);
      for (Expr operand : stage.operands) printer.line("operand " + printer.name(operand));
      if (stage.value != nullptr) printer.line("yield " + printer.name(stage.value));
    });
  }
  return printer.text();
}

std::string to_string(const Schedule& schedule) {
  std::string header =
      fmt::format("group {}, item {}", to_string(Axis(schedule.group)), to_string(Axis(schedule.item)));
  for (const Var& lanes : schedule.lanes) header += ", lane " + to_string(Axis(lanes));
  TreePrinter printer;
  printer.block(header, [&] { printer.print(schedule.body); });
  return printer.text();
}

}  // namespace sinter::jit
