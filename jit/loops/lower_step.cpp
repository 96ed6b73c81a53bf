#include "loops/lower_step.hpp"

#include <algorithm>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "fuse/compute.hpp"
#include "fuse/reads.hpp"
#include "fuse/reductions.hpp"
#include "loops/lines.hpp"
#include "loops/refine.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// Like placement, it finds the uses from the last node back, and then their values from the first on. Coordinates
/// within a line are constants, so short reductions are written out, and a `stack` is only a choice of register.
class StepLowering {
 public:
  StepLowering(const Step& step, const Lines& lines, const Target& target)
      : step_(step), tape_(step.tape), lines_(lines), target_(target), uses_(tape_.size()), values_(tape_.size()) {
    for (const int64_t extent : lines.shape) body_.line.push_back(LoopBody::line_var(body_.line.size(), extent));
  }

  std::optional<LoopBody> run() {
    for (size_t state = 0; state < step_.next.size(); ++state) {
      if (!add_state(state)) return std::nullopt;
    }
    std::vector<bool> follows_state(tape_.size());
    for (NodeId id = 0; id < tape_.size(); ++id) {
      follows_state[id] =
          id < step_.next.size() || any_of(tape_[id].inputs, [&](NodeId input) { return follows_state[input]; });
    }
    for (NodeId id = tape_.size(); id-- > 0;) {
      if (!all_of(uses_[id], [&](const Use& use) { return can_compute(id, use); })) return std::nullopt;
      if (follows_state[id] && reads_many_lines(id)) return std::nullopt;
      for (Use& use : uses_[id]) read_inputs(id, use);
      // Views and folded choices take no text, but few steps are mostly those.
      if (use_count_ > 8 * tuning::max_kernel_text) return std::nullopt;
    }
    for (NodeId id = 0; id < tape_.size(); ++id) {
      for (const Use& use : uses_[id]) values_[id].push_back(value_of(id, use));
    }
    for (const UseId use : next_) body_.next.push_back(value(use));
    for (size_t i = 0; i < stored_.size(); ++i) body_.stores[i].value = value(stored_[i]);
    return std::move(body_);
  }

 private:
  Builder& builder() const { return *body_.builder; }
  Expr value(UseId id) const { return values_[id.node][id.index]; }

  UseId add_use(NodeId id, Coordinates at) { return add_use(id, {.nest = 0, .at = std::move(at)}); }

  UseId add_use(NodeId id, Use use) {
    std::vector<Use>& uses = uses_[id];
    for (size_t index = 0; index < uses.size(); ++index) {
      if (uses[index].at == use.at && uses[index].gathers == use.gathers) return {id, index};
    }
    ++use_count_;
    use.pins.clear();
    uses.push_back(std::move(use));
    return {id, uses.size() - 1};
  }

  const Memory* memory_of(NodeId input) {
    const Memory*& memory = memories_[input];
    if (memory == nullptr)
      memory = builder().memory({Memory::Space::global, tape_[input].type, tape_[input].size(), input});
    return memory;
  }

  bool add_state(size_t state) {
    const std::vector<NodeId> writes = moving_writes(step_, state);
    std::vector<LoopBody::Element>& elements = body_.elements.emplace_back();
    if (!writes.empty()) return all_of(writes, [&](NodeId write) { return add_stores(state, write, writes[0]); });
    for (const Coordinates& at : lines_.elements[state]) {
      elements.push_back({at, body_.variables.size()});
      body_.variables.push_back(builder().variable(tape_[state].type));
      body_.firsts.push_back(builder().make({forms::StageRead{state}, tape_[state].type, {}, at}));
      next_.push_back(add_use(step_.next[state], at));
    }
    return true;
  }

  bool add_stores(size_t state, NodeId write, NodeId first_write) {
    const TapeNode& update = tape_[write];
    if (part_shape(update) != part_shape(tape_[first_write])) return false;
    for (const Coordinates& in_part : lines_.elements[state]) {
      const Coordinates at = in_whole(update, in_part);
      if (!is_in_own_line(state, places_.try_emplace(state, at).first->second) || !is_in_own_line(state, at))
        return false;
      body_.stores.push_back({memory_of(state), flatten(at, update.shape), nullptr, builder().truth(true)});
      stored_.push_back(add_use(update.inputs[1], broadcast(in_part, tape_[update.inputs[1]].shape)));
    }
    return true;
  }

  /// Of an array in memory: whether no other line ever writes there.
  bool is_in_own_line(size_t state, const Coordinates& at) const {
    const Coordinates& written = places_.at(state);
    return all_of(body_.line, [&](const Var& var) {
      const auto along =
          std::find_if(written.begin(), written.end(), [&](const Index& index) { return index.uses(var); });
      return along != written.end() && !along->uses(step_.counter) &&
             *along == at[static_cast<size_t>(along - written.begin())];
    });
  }

  /// A stencil would be refused at the state, but its uses multiply on the way there.
  bool reads_many_lines(NodeId id) const {
    std::vector<Index> lines;
    for (const Use& use : uses_[id]) {
      for (const Index& index : use.at) {
        if (any_of(body_.line, [&](const Var& var) { return index.stride(var) == 1; })) add_once(lines, index);
      }
    }
    return lines.size() > 4 * body_.line.size();
  }

  Expr register_at(size_t state, const Coordinates& at) const {
    for (const LoopBody::Element& element : body_.elements[state]) {
      if (element.at == at) return body_.variables[element.variable];
    }
    return nullptr;
  }

  bool can_compute(NodeId id, const Use& use) const {
    const TapeNode& node = tape_[id];
    if (any_of(use.at, [](const Index& index) { return index.weight() > tuning::max_index_weight; })) return false;
    if (id < step_.next.size())
      return use.gathers == 0 &&
             (body_.is_in_memory(id) ? is_in_own_line(id, use.at) : register_at(id, use.at) != nullptr);
    if (node.is<ops::Input>()) return use.gathers == 0 || node.bytes() <= target_.max_buffer_bytes / 2;
    if (is_long_reduction(tape_, id)) {
      // It would be repeated along any axis that it does not vary with.
      const auto varies = [&](const Var& var) {
        return any_of(use.at, [&](const Index& index) { return index.uses(var); });
      };
      return body_.variables.empty() && use.gathers == 0 && use.reductions.empty() && all_of(body_.line, varies);
    }
    return !node.is_primitive() && !node.is<ops::Assert, ops::Loop, ops::Result>() &&
           !(use.gathers > 0 && node.is<ops::Draw>());
  }

  void read_inputs(NodeId id, Use& use) {
    const TapeNode& node = tape_[id];
    if (is_long_reduction(tape_, id)) {
      for (const int64_t extent : reduced_extents(tape_, id))
        use.bound.push_back(body_.reduced.emplace_back(LoopBody::reduction_var(body_.reduced.size(), extent)));
    } else if (node.is<ops::Reduce>()) {
      return read_elements(id, use);
    }
    if (node.is<ops::Gather>()) use.bound = {builder().var(gathered_extent(tape_, id))};
    Expr is_inside = node.is<ops::Update>() ? inside(builder(), node, use.at) : nullptr;
    for (size_t input = 0; input < node.inputs.size(); ++input) {
      // The side that is never taken may lie outside the line.
      const size_t side = is_inside == builder().truth(true) ? 1 : is_inside == builder().truth(false) ? 0 : input;
      const Use read = read_of_input(tape_, id, use, side);
      use.operands.push_back(add_use(node.inputs[side], read));
    }
  }

  void read_elements(NodeId id, Use& use) {
    const Shape extents = reduced_extents(tape_, id);
    for (const int64_t extent : extents) use.bound.push_back(builder().var(extent));
    const Use read = read_of_input(tape_, id, use, 0);
    for (int64_t element = 0; element < element_count(extents); ++element) {
      const Coordinates place = unflatten(element, extents);
      Use one{.nest = 0, .at = read.at, .reductions = use.reductions, .gathers = use.gathers};
      for (Index& index : one.at) {
        for (size_t axis = 0; axis < place.size(); ++axis) index = index.substitute(use.bound[axis], place[axis]);
      }
      use.operands.push_back(add_use(tape_[id].inputs[0], std::move(one)));
    }
  }

  Expr value_of(NodeId id, const Use& use) {
    const TapeNode& node = tape_[id];
    if (id < step_.next.size()) {
      if (!body_.is_in_memory(id)) return register_at(id, use.at);
      // Even one place may hold another value at each step.
      return builder().load(memory_of(id), {address(use.at, node.shape, target_), step_.counter});
    }
    if (node.is<ops::Input>()) {
      if (use.gathers == 0) return builder().make({forms::StageRead{id}, node.type, {}, use.at});
      add_once(body_.gathered, id);
      return builder().load(memory_of(id), {address(use.at, node.shape, target_)});
    }
    Exprs operands;
    for (const UseId operand : use.operands) operands.push_back(value(operand));
    return node.is<ops::Reduce>() && !is_long_reduction(tape_, id)
               ? reduce_elements(builder(), node, operands)
               : compute(builder(), tape_, id, use, operands, target_);
  }

  const Step& step_;
  const Tape& tape_;
  const Lines& lines_;
  const Target& target_;
  LoopBody body_{std::make_shared<Builder>(), step_.counter};
  std::vector<std::vector<Use>> uses_;
  int64_t use_count_ = 0;
  std::vector<Exprs> values_;
  std::vector<UseId> next_, stored_;
  std::map<NodeId, const Memory*> memories_;
  /// For each state array in memory, one of the places that a line writes.
  std::map<size_t, Coordinates> places_;
};

}  // namespace

std::optional<Op> lower_step(const Step& step, const Target& target) {
  for (const Lines& lines : ways_into_lines(step)) {
    std::optional<LoopBody> body = StepLowering(step, lines, target).run();
    if (!body || text_size(body->roots()) > tuning::max_kernel_text) continue;
    body->steps_are_independent = are_independent(*body);
    if (!body->reduced.empty() && !body->steps_are_independent) continue;
    forward_stores(*body);
    allow_early_exit(*body, step);
    body->reads = find_all<forms::StageRead>(body->roots());
    return Op(ops::Loop{std::make_shared<const LoopBody>(std::move(*body))}, step.tape[0].type, lines.shape);
  }
  return std::nullopt;
}

}  // namespace sinter::jit
