#include "api/loop_recorder.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "api/term.hpp"
#include "base/containers.hpp"

namespace sinter::detail {
namespace {

std::atomic<Symbol> symbols;

thread_local std::vector<LoopRecorder*> open_recorders;
/// What each `moved_by` names, for as long as any recorder is open.
thread_local std::map<Symbol, jit::Index> named_moves;

/// Products of two such values cannot overflow.
bool is_modest(const jit::Index& index, DType type) {
  const jit::Range range = index.range();
  const auto highest = static_cast<int64_t>(std::min<uint64_t>(highest_value(type), INT32_MAX));
  return range.within(is_signed(type) ? -highest : 0, highest);
}

jit::TapeNode copy_of(const Op& op) {
  jit::TapeNode node(op);
  if (!op.has_rules() || !any_of(op.rules(), [](const AxisRule& rule) { return rule.moved_by != 0; })) return node;
  for (AxisRule& rule : node.rules()) {
    const Symbol move = std::exchange(rule.moved_by, 0);
    if (move != 0 && !named_moves.contains(move)) lazy::throw_not_known();
    node.starts.push_back(move != 0 ? named_moves[move] + rule.start : rule.start);
  }
  return node;
}

}  // namespace

LoopRecorder::LoopRecorder(runtime::Context& context, int64_t begin, int64_t steps, bool is_conditional)
    : symbol_(++symbols),
      loop_{.tape = {},
            .step = {static_cast<int>(open_recorders.size()), {0, steps - 1}},
            .begin = begin,
            .is_conditional = is_conditional},
      counter_(record(context, {ops::Argument{symbol_}, DType::i64})) {
  open_recorders.push_back(this);
}

LoopRecorder::~LoopRecorder() {
  for (const auto& put_back : if_abandoned) put_back();
  std::erase(open_recorders, this);
  if (open_recorders.empty()) named_moves.clear();
}

const std::vector<LoopRecorder*>& LoopRecorder::open() { return open_recorders; }

Symbol LoopRecorder::latest_symbol() { return symbols.load(std::memory_order_relaxed); }

Symbol LoopRecorder::new_symbol() { return ++symbols; }

Handle LoopRecorder::argument(DType type, const Shape& shape) const {
  return lazy::record(counter_->context, {ops::Argument{symbol_}, type, shape});
}

Handle LoopRecorder::steps_taken() const { return Term(counter_) - loop_.begin; }

Handle LoopRecorder::carry(Handle first) {
  check_same_device(counter_->context, first->context);
  arguments_.push_back(argument(first->op.type, first->op.shape));
  firsts_.push_back(std::move(first));
  return arguments_.back();
}

Handle LoopRecorder::late_number(std::function<Bits()> value) {
  return late_numbers_.emplace_back(argument(DType::u64, {}), std::move(value)).first;
}

/// The nodes that `next` is made from within the body, and those that these read, in the order of recording.
std::vector<const Handle*> LoopRecorder::body_of(const Handles& next) const {
  std::vector<const Handle*> nodes;
  std::unordered_set<const graph::Node*> met;
  const auto meet = [&](const Handle& node) {
    if (met.insert(node.get()).second) nodes.push_back(&node);
  };
  for (const Handle& node : next) meet(node);
  for (size_t turn = 0; turn < nodes.size(); ++turn) {  // it grows
    if ((*nodes[turn])->symbol < symbol_) continue;
    for (const Handle& input : (*nodes[turn])->inputs()) meet(input);
  }
  std::sort(nodes.begin(), nodes.end(),
            [](const Handle* a, const Handle* b) { return (*a)->sequence < (*b)->sequence; });
  return nodes;
}

LoopCall LoopRecorder::finish(const Handles& next) {
  std::erase(open_recorders, this);
  if_abandoned.clear();
  const std::vector<const Handle*> nodes = body_of(next);
  std::unordered_map<const graph::Node*, jit::NodeId> places;
  const auto add = [&](const Handle& node, jit::TapeNode copy) {
    places[node.get()] = loop_.tape.size();
    loop_.tape.push_back(std::move(copy));
  };
  const auto add_input = [&](const Handle& node) {
    add(node, jit::TapeNode({ops::Input{}, node->op.type, node->op.shape}));
  };

  Handles inputs = std::move(firsts_);
  for (const Handle& each : arguments_) add_input(each);
  for (const auto& [each, value] : late_numbers_) {
    add_input(each);
    inputs.push_back(scalar_node(each->context, each->op.type, value()));
  }
  for (const Handle* node : nodes) {
    if ((*node)->symbol >= symbol_ || (*node)->op.is<ops::Constant>()) continue;
    add_input(*node);
    inputs.push_back(*node);
  }
  loop_.counter = loop_.tape.size();
  add_input(counter_);

  for (const Handle* node : nodes) {
    if (places.contains(node->get())) continue;
    if ((*node)->op.is<ops::Argument>()) lazy::throw_not_known();  // it has escaped from another loop
    jit::TapeNode copy = copy_of((*node)->own_op());
    for (size_t i = 0; !copy.is<ops::Constant>() && i < (*node)->inputs().size(); ++i)
      copy.inputs.push_back(places.at((*node)->inputs()[i].get()));
    add(*node, std::move(copy));
  }
  for (const Handle& node : next) loop_.next.push_back(places.at(node.get()));
  return {std::make_shared<const RecordedLoop>(std::move(loop_)), std::move(inputs)};
}

std::optional<jit::Index> LoopRecorder::as_index(const Handle& value) {
  constexpr std::uint32_t deepest = 16;
  const Op& op = value->op;
  if (!op.shape.empty() || !is_integer(op.type) || value->depth > deepest) return std::nullopt;
  std::vector<jit::Index> operands;
  for (size_t i = 0; value->symbol != 0 && op.is<ops::Map>() && i < value->inputs().size(); ++i) {
    std::optional<jit::Index> operand = as_index(value->inputs()[i]);
    if (!operand) return std::nullopt;
    operands.push_back(std::move(*operand));
  }

  std::optional<jit::Index> index;
  if (op.is_number() && (is_signed(op.type) || value->value() <= INT32_MAX))
    index = is_signed(op.type) ? signed_value(op.type, value->value()) : static_cast<int64_t>(value->value());
  for (const LoopRecorder* recorder : open_recorders) {
    if (value == recorder->counter_) index = jit::Index(recorder->loop_.step) + recorder->loop_.begin;
  }
  if (operands.size() == 1 && op.maps(Opcode::cast)) index = operands[0];
  if (operands.size() == 1 && op.maps(Opcode::negative)) index = operands[0] * -1;
  if (operands.size() == 2 && op.maps(Opcode::add)) index = operands[0] + operands[1];
  if (operands.size() == 2 && op.maps(Opcode::subtract)) index = operands[0] - operands[1];
  for (size_t side = 0; op.maps(Opcode::multiply) && side < operands.size(); ++side) {
    if (operands[side].is_constant()) index = operands[1 - side] * operands[side].constant();
  }
  return index && is_modest(*index, op.type) ? index : std::nullopt;
}

void LoopRecorder::move_start(AxisRule& rule, const jit::Index& start) {
  rule.start = start.constant();
  rule.moved_by = start.is_constant() ? 0 : ++symbols;
  if (rule.moved_by != 0) named_moves[rule.moved_by] = start - rule.start;
}

}  // namespace sinter::detail
