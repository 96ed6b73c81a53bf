#include "ir/print.hpp"

#include <fmt/core.h>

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
      [](forms::FirstLane) -> Text { return "first lane"; }, [](auto) { return Text(); });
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
  static constexpr std::array modes = {"=", "first =", "+=", "max=", "atomic +=", "atomic max="};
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
    printer.block(stage.domain.empty() ? "once" : header, [&] {
      printer.define(stage.roots());
      printer.store(stage.stores);
      for (Expr operand : stage.operands) printer.line("operand " + printer.name(operand));
      if (stage.value != nullptr) printer.line("yield " + printer.name(stage.value));
    });
  }
  return printer.text();
}

}  // namespace sinter::jit
