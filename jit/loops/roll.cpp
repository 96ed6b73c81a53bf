#include "loops/roll.hpp"

#include "cost/instructions.hpp"
#include "cost/model.hpp"
#include "fuse/loops.hpp"
#include "loops/recognise.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

class Roller {
 public:
  Roller(const Tape& tape, const Target& target) : tape_(tape), target_(target), copies_(tape.size()) {
    for (const TapeNode& node : tape) figures_ += node.output && node.size() == 1 ? 1 : 0;
  }

  Rolled run() {
    const Operations operations(tape_);
    const std::map<size_t, FoundLoop> loops = recognise_loops(operations, target_);
    if (loops.empty()) return as_recorded(tape_);
    auto loop = loops.begin();
    for (NodeId id = 0; id < tape_.size(); ++id) {
      const size_t position = operations.position_of(id);
      if (position == Operations::nowhere) {
        if (!tape_[id].is_number() || tape_[id].output) copy_of(id);
      } else if (loop == loops.end() || position < loop->first) {
        copy_of(id);
      } else if (position + 1 == loop->second.operations.end()) {
        add_loop(loop++->second);
      }
    }
    return std::move(rolled_);
  }

 private:
  /// Numbers are copied only when they are read, since most go into tables.
  NodeId copy_of(NodeId id) {
    if (copies_[id]) return *copies_[id];
    TapeNode node = tape_[id];
    for (NodeId& input : node.inputs) input = copy_of(input);
    return copies_[id].emplace(rolled_.add(std::move(node), id));
  }

  NodeId first_value(const FoundStep::State& state, bool is_in_memory) {
    const TapeNode& last = tape_[state.last];
    const NodeId first = state.first ? copy_of(*state.first)
                                     : rolled_.add({ops::View{}, last.type, last.shape},
                                                   {rolled_.add({ops::Constant{0}, last.type}, {})});
    // The loop writes into this copy only if something else still needs the array.
    return is_in_memory ? rolled_.add({ops::Map{Opcode::cast}, last.type, last.shape}, {first}) : first;
  }

  void add_loop(const FoundLoop& loop) {
    const auto& [step, state, invariants, tables] = loop.found;
    std::vector<NodeId> inputs;
    for (const FoundStep::State& each : state)
      inputs.push_back(first_value(each, body_of(loop.op).is_in_memory(inputs.size())));
    for (const NodeId id : invariants) inputs.push_back(copy_of(id));
    for (const FoundStep::Table& table : tables) {
      inputs.push_back(rolled_.add(step.tape[inputs.size()]));
      rolled_.tape.back().survives = true;  // it serves the next run too
      rolled_.tables[inputs.back()] = table;
    }
    const NodeId id = rolled_.add(loop.op, std::move(inputs));
    for (size_t index = 0; index < state.size(); ++index) {
      const NodeId origin = state[index].last;
      const TapeNode& last = tape_[origin];
      const NodeId result = rolled_.add({ops::Result{index}, last.type, last.shape}, {id});
      if (copies_[origin]) continue;  // two arrays that begin apart may end as one
      copies_[origin] = result;
      rolled_.origins[result] = origin;
      rolled_.tape[result].survives = last.survives;
      rolled_.tape[result].output = last.output || (last.survives && is_worth_storing(last, loop.op));
    }
  }

  /// What can still be read afterwards, as a payoff is for its standard error, would need the loop to be run again.
  bool is_worth_storing(const Op& result, const Op& loop) const {
    const double storing = 2 * cost_of_bytes(result.bytes(), target_);
    const double running = static_cast<double>(instructions_of(loop)) * static_cast<double>(loop.size());
    return figures_ < 2 && tuning::loop_to_kept_result * storing + cost_of_launch(target_) <= running &&
           tuning::loop_to_kept_result * result.bytes() <= target_.max_buffer_bytes;
  }

  const Tape& tape_;
  const Target& target_;
  /// A program that asks for several at once has most likely asked for all.
  int figures_ = 0;
  Rolled rolled_;
  std::vector<std::optional<NodeId>> copies_;
};

}  // namespace

NodeId Rolled::add(TapeNode node, std::optional<NodeId> origin) {
  tape.push_back(std::move(node));
  origins.push_back(origin);
  return tape.size() - 1;
}

NodeId Rolled::add(Op op, std::vector<NodeId> inputs) {
  TapeNode node(std::move(op));
  node.inputs = std::move(inputs);
  return add(std::move(node));
}

Rolled as_recorded(const Tape& tape) {
  Rolled same{tape, {}, {}};
  for (NodeId id = 0; id < tape.size(); ++id) same.origins.emplace_back(id);
  return same;
}

Rolled roll_loops(const Tape& tape, const Target& target) {
  return tape.size() < tuning::min_rolled_operations ? as_recorded(tape) : Roller(tape, target).run();
}

}  // namespace sinter::jit
