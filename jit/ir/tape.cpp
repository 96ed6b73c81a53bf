#include "ir/tape.hpp"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

#include "base/operations.hpp"
#include "base/user_function.hpp"

namespace sinter::jit {
namespace {

size_t input_count(const Op& op) {
  if (const auto* map = op.get_if<ops::Map>())
    return map->function != nullptr ? map->function->types.size() : static_cast<size_t>(info(map->opcode).arity);
  if (op.is<ops::Input, ops::Scalar, ops::Constant, ops::Iota>()) return 0;
  if (op.is<ops::Draw, ops::Gather, ops::Compact, ops::Update>()) return 2;
  if (op.is<ops::Panel>() && op.as<ops::Panel>().solves()) return 2;
  return op.is<ops::Scatter>() ? 3 : 1;
}

}  // namespace

std::string_view name_of(Combiner combiner) {
  static constexpr std::array<std::string_view, 7> names = {"sum", "prod", "min", "max", "argmin", "argmax", "var"};
  return names.at(static_cast<size_t>(combiner));
}

std::string_view label_of(const Op& op) {
  static constexpr std::array<std::string_view, 21> kinds = {
      "input", "scalar", "constant", "iota",    "draw", "map", "view",  "reshape", "reduce", "update", "gather",
      "check", "scan",   "compact",  "scatter", "sort", "fft", "panel", "routine", "loop",   "result"};
  if (op.is<ops::Map>()) return info(op.as<ops::Map>().opcode).name;
  if (op.is<ops::Routine>()) return op.as<ops::Routine>().function;
  return op.is<ops::Reduce>() ? name_of(op.as<ops::Reduce>().combiner) : kinds[op.index()];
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
    require(node.is<ops::Loop, ops::Routine>() || node.inputs.size() == input_count(node),
            "a node has the wrong number of inputs");
    for (const NodeId input : node.inputs) require(input < id, "a node comes before its input");
    if (node.is<ops::View, ops::Gather>()) {
      require(node.rules().size() == tape[node.inputs[0]].shape.size(), "a view needs a rule for each axis");
    }
    if (node.is<ops::Reshape>()) require(node.size() == tape[node.inputs[0]].size(), "a reshape changes the size");
  }
}

}  // namespace sinter::jit
