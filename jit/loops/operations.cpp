#include "loops/operations.hpp"

#include <algorithm>
#include <map>

#include "base/op_key.hpp"

namespace sinter::jit {

Operations::Operations(const Tape& tape) : tape_(tape), positions_(tape.size(), nowhere) {
  std::map<std::vector<uint64_t>, size_t> kinds;
  std::vector<uint64_t> key;
  for (NodeId id = 0; id < tape.size(); ++id) {
    const TapeNode& node = tape[id];
    if (node.is_number() || node.is<ops::Input>()) continue;
    key.assign(1, node.inputs.size());
    write_key(node, key);
    for (size_t rule = node.has_rules() ? node.rules().size() : 0; rule > 0; --rule)
      key[key.size() - rule * words_per_rule] = 0;

    const size_t position = positions_[id] = entries_.size();
    entries_.push_back({id, kinds.try_emplace(key, kinds.size()).first->second, node.output ? tape.size() : position});
    for (const NodeId input : node.inputs) {
      if (positions_[input] == nowhere) continue;
      size_t& last = entries_[positions_[input]].last_read;
      last = std::max(last, position);
    }
  }
}

std::vector<Repetition> Operations::repetitions() const {
  Trace trace(tape_.size());
  for (const Entry& entry : entries_) {
    trace.begin_operation(entry.kind, entry.id);
    for (const NodeId input : tape_[entry.id].inputs) {
      tape_[input].is_number() ? trace.add_leaf(tape_[input].index()) : trace.add_operand(input);
    }
  }
  return trace.repetitions();
}

}  // namespace sinter::jit
