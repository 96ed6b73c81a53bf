#include "loops/step.hpp"

#include <algorithm>
#include <map>

#include "base/containers.hpp"
#include "ir/loop_body.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

using Nodes = std::vector<NodeId>;

/// The value that an operation had some steps ago, and for each of those steps what stands for it at first.
struct Carried {
  size_t place;
  std::vector<std::optional<NodeId>> firsts;

  friend bool operator==(const Carried&, const Carried&) = default;
};

class Extractor {
 public:
  Extractor(const Operations& operations, const Pattern& pattern, const Repetition& loop)
      : operations_(operations), pattern_(pattern), loop_(loop) {}

  std::optional<FoundStep> run() {
    // The inputs come first in the step's tape, so they are all found before it is made.
    for (size_t place = 0; place < loop_.period; ++place) {
      for (size_t slot = 0; slot < sources(place).size(); ++slot) note_input(place, slot);
    }
    const auto is_made_here = [&](NodeId id) { return operations_.position_of(id) - loop_.start < loop_.length(); };
    if (any_of(found_.invariants, is_made_here) || !note_results() || carried_.empty()) return std::nullopt;

    Step& step = found_.step;
    step.counter = LoopBody::counter(static_cast<int64_t>(loop_.count));
    add_inputs();
    for (size_t place = 0; place < loop_.period; ++place) add_operation(place);
    for (const Carried& carried : std::vector(carried_))
      step.next.push_back(carried.firsts.size() == 1 ? copies_[carried.place] : state_of(a_step_later(carried)));
    return std::move(found_);
  }

 private:
  const TapeNode& at(size_t step, size_t place) const { return operations_[loop_.start + step * loop_.period + place]; }
  const std::vector<Pattern::Source>& sources(size_t place) const { return pattern_.sources(loop_.start + place); }

  /// That operand in each of the first steps.
  Nodes operands(size_t place, size_t slot, size_t steps) const {
    Nodes all;
    for (size_t step = 0; step < steps; ++step) all.push_back(at(step, place).inputs[slot]);
    return all;
  }

  /// With no firsts, it is of the same step.
  Carried carried_to(size_t place, size_t slot) const {
    const size_t distance = sources(place)[slot].distance;
    const size_t lag = (distance + loop_.period - 1 - place) / loop_.period;
    const Nodes firsts = operands(place, slot, lag);
    return {place + lag * loop_.period - distance, {firsts.begin(), firsts.end()}};
  }

  static Carried a_step_later(Carried carried) {
    carried.firsts.erase(carried.firsts.begin());
    return carried;
  }

  size_t state_of(const Carried& carried) {
    if (carried.firsts.size() > 1) state_of(a_step_later(carried));
    return add_once(carried_, carried);
  }

  void note_input(size_t place, size_t slot) {
    const Pattern::Source& source = sources(place)[slot];
    if (source.from == Pattern::From::invariant) add_once(found_.invariants, source.node);
    if (source.from == Pattern::From::scalar)
      add_once(columns_[operations_.tape()[source.node].type], operands(place, slot, loop_.count));
    if (source.from == Pattern::From::earlier && source.distance > place) state_of(carried_to(place, slot));
  }

  bool note_results() {
    for (size_t position = loop_.end(); position-- > loop_.start;) {
      if (operations_.last_read(position) < loop_.end()) continue;
      const size_t place = (position - loop_.start) % loop_.period;
      const size_t lag = loop_.count - (position - loop_.start) / loop_.period;
      if (lag > tuning::max_lag) return false;
      if (!any_of(carried_, [&](const Carried& known) { return known.place == place && known.firsts.size() == lag; }))
        state_of({place, std::vector<std::optional<NodeId>>(lag)});
    }
    return true;
  }

  void add_inputs() {
    Tape& tape = found_.step.tape;
    for (const auto& [place, firsts] : carried_) {
      found_.state.push_back({firsts[0], operations_.id(loop_.end() - firsts.size() * loop_.period + place)});
      tape.emplace_back(Op(ops::Input{}, at(0, place).type, at(0, place).shape));
    }
    for (const NodeId id : found_.invariants) {
      const TapeNode& node = operations_.tape()[id];
      tape.emplace_back(Op(ops::Input{}, node.type, node.shape)).power_of_two = node.power_of_two;
    }
    for (const auto& [type, columns] : columns_) {
      FoundStep::Table& table = found_.tables.emplace_back(FoundStep::Table{{}, columns.size()});
      for (size_t step = 0; step < loop_.count; ++step) {
        for (const Nodes& column : columns) table.scalars.push_back(column[step]);
      }
      found_.step.tables.push_back(tape.size());
      tape.emplace_back(Op(ops::Input{}, type, {std::ssize(table.scalars) + 1}));
    }
  }

  NodeId add(TapeNode node) {
    found_.step.tape.push_back(std::move(node));
    return found_.step.tape.size() - 1;
  }

  NodeId read_table(DType type, const Nodes& column) {
    const auto table = columns_.find(type);
    TapeNode view(Op(ops::View{{AxisRule()}}, type));
    view.inputs = {found_.step.tables[static_cast<size_t>(std::distance(columns_.begin(), table))]};
    view.starts = {Index(found_.step.counter) * std::ssize(table->second) +
                   static_cast<int64_t>(add_once(table->second, column))};
    view.power_of_two = all_of(column, [&](NodeId id) { return operations_.tape()[id].power_of_two; });
    return add(std::move(view));
  }

  NodeId operand(size_t place, size_t slot) {
    const Pattern::Source& source = sources(place)[slot];
    const TapeNode& model = operations_.tape()[source.node];
    switch (source.from) {
      case Pattern::From::invariant: return carried_.size() + add_once(found_.invariants, source.node);
      case Pattern::From::scalar: return read_table(model.type, operands(place, slot, loop_.count));
      case Pattern::From::constant: return add(model);
      default: return source.distance > place ? state_of(carried_to(place, slot)) : copies_[place - source.distance];
    }
  }

  void add_operation(size_t place) {
    const TapeNode& first = at(0, place);
    TapeNode node(static_cast<const Op&>(first));
    for (size_t slot = 0; slot < first.inputs.size(); ++slot) node.inputs.push_back(operand(place, slot));
    for (const int64_t stride : pattern_.strides(loop_.start + place))
      node.starts.push_back(first.start(node.starts.size()) + Index(found_.step.counter) * stride);
    copies_.push_back(add(std::move(node)));
  }

  const Operations& operations_;
  const Pattern& pattern_;
  const Repetition& loop_;
  FoundStep found_;
  std::vector<Carried> carried_;
  std::map<DType, std::vector<Nodes>> columns_;
  Nodes copies_;  // by place
};

}  // namespace

std::optional<FoundStep> extract_step(const Operations& operations, const Pattern& pattern, const Repetition& loop) {
  return Extractor(operations, pattern, loop).run();
}

}  // namespace sinter::jit
