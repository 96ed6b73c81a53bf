#include "ir/tape.hpp"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

#include "base/operations.hpp"
#include "base/user_function.hpp"

namespace sinter::jit {
namespace {

size_t input_count(const Step& step) {
  switch (step.kind) {
    case Kind::map:
      return step.function != nullptr ? step.function->types.size() : static_cast<size_t>(info(step.op).arity);
    case Kind::scatter: return 3;
    case Kind::draw:
    case Kind::gather:
    case Kind::compact:
    case Kind::matmul:
    case Kind::update: return 2;
    case Kind::alarm:
    case Kind::scan:
    case Kind::sort:
    case Kind::view:
    case Kind::reshape:
    case Kind::reduce: return 1;
    default: return 0;
  }
}

}  // namespace

std::string_view label_of(const Step& step) {
  static constexpr std::array<std::string_view, 17> kinds = {
      "input",  "scalar", "constant", "iota", "draw",    "map",     "view", "reshape", "reduce",
      "update", "gather", "check",    "scan", "compact", "scatter", "sort", "matmul"};
  static constexpr std::array<std::string_view, 7> combiners = {"sum", "prod", "min", "max", "argmin", "argmax", "var"};
  if (step.kind == Kind::map) return info(step.op).name;
  if (step.kind == Kind::reduce) return combiners[static_cast<size_t>(step.combiner)];
  return kinds[static_cast<size_t>(step.kind)];
}

std::string describe(const Tape& tape, NodeId id) {
  return fmt::format("%{} {} {}{}", id, label_of(tape[id]), name_of(tape[id].type), to_string(tape[id].shape));
}

std::string to_string(const Tape& tape) {
  std::string text;
  for (NodeId id = 0; id < tape.size(); ++id) {
    text += describe(tape, id);
    for (const NodeId input : tape[id].inputs) text += fmt::format(" %{}", input);
    text += tape[id].output ? " -> output\n" : "\n";
  }
  return text;
}

void require(bool holds, const char* what) {
  if (!holds) throw std::logic_error(std::string("a fault in sinter's compiler: ") + what);
}

void verify(const Tape& tape) {
  for (NodeId id = 0; id < tape.size(); ++id) {
    const TapeNode& node = tape[id];
    require(!is_complex(node.type), "a complex array reached the tape");
    require(node.size() > 0, "an empty array reached the tape");
    require(node.inputs.size() == input_count(node), "a node has the wrong number of inputs");
    for (const NodeId input : node.inputs) require(input < id, "a node comes before its input");
    if (node.kind == Kind::view || node.kind == Kind::gather) {
      require(node.rules.size() == tape[node.inputs[0]].shape.size(), "a view needs a rule for each axis");
    }
    if (node.kind == Kind::reshape) require(node.size() == tape[node.inputs[0]].size(), "a reshape changes the size");
  }
}

}  // namespace sinter::jit
