#include "planner.hpp"

#include <utility>

#include "base/containers.hpp"
#include "fuse/costs.hpp"
#include "fuse/cut.hpp"
#include "fuse/lower.hpp"
#include "fuse/place.hpp"
#include "fuse/reductions.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

using Nodes = std::vector<NodeId>;
/// With the reason for storing each.
using Wanted = std::map<NodeId, std::string>;

Nodes nodes_of(const Wanted& wanted) {
  Nodes nodes;
  for (const auto& entry : wanted) nodes.push_back(entry.first);
  return nodes;
}

Cost total_cost(const std::vector<Draft>& drafts) {
  Cost total;
  for (const Draft& draft : drafts) total = {total.actual + draft.cost.actual, total.least + draft.cost.least};
  return total;
}

/// Whether the node is a view whose innermost axis is another one of its input.
bool transposes(const Tape& tape, NodeId id) {
  const TapeNode& node = tape[id];
  if (!node.is<ops::View>() || node.size() > tape[node.inputs[0]].size()) return false;
  const auto innermost = [](const Shape& shape) {
    size_t axis = shape.size();
    while (axis > 0 && shape[axis - 1] == 1) --axis;
    return static_cast<int>(axis) - 1;
  };
  const int own = innermost(node.shape);
  const int other = innermost(tape[node.inputs[0]].shape);
  return own >= 0 && other >= 0 && node.rules()[static_cast<size_t>(other)].axis != own;
}

class Planner {
 public:
  Planner(const Tape& tape, const std::vector<Estimate>& estimates, const Target& target, const MakeKernels& make)
      : tape_(tape), estimates_(estimates), target_(target), make_(make) {
    for (const TapeNode& node : tape) {
      made.buffers.push_back({.type = node.type, .size = node.size(), .cleared = node.is<ops::Assert>()});
      available_.push_back(node.is<ops::Input>());
    }
  }

  /// `later` is what will be computed afterwards, and so must find its inputs as they were.
  void compute(Wanted wanted, Nodes later, bool fuse = true) {
    std::erase_if(wanted, [&](const auto& entry) { return available_[entry.first]; });
    if (wanted.empty()) return;
    const Nodes nodes = nodes_of(wanted);
    std::vector<bool> afterwards = available_;
    for (const NodeId id : nodes) afterwards[id] = true;
    const Problem problem{tape_, estimates_, target_, fuse, available_, wanted, needed_for(tape_, afterwards, later)};
    const Placement placement = place(problem);
    std::vector<KernelIR> irs = lower(problem, placement);
    const std::vector<std::string> notes = describe(tape_, placement);
    const std::vector<Nodes> computed = placement.computed();

    Nodes rest = later;
    append(rest, nodes);
    bool has_cut = false;
    for (const size_t index : placement.order()) {
      // What a cut has stored is read from then on, since its inputs may be gone.
      if (has_cut && any_of(computed[index], [&](NodeId id) { return available_[id]; }))
        return compute(std::move(wanted), std::move(later), fuse);
      const Wanted outputs = placement.outputs(index);
      std::optional<std::vector<Draft>> whole =
          make_({problem, placement.fusions[index], outputs.rbegin()->first, std::move(irs[index]), notes[index]},
                made.buffers);
      if (!whole) {
        split(outputs, rest, placement.last_stage(index));
        has_cut = true;
      } else if (fuse && cut_for_speed(outputs, rest, computed[index], total_cost(*whole))) {
        has_cut = true;
      } else {
        append(made.kernels, *whole);
        for (const auto& output : outputs) available_[output.first] = true;
      }
    }
  }

  Drafts made;

 private:
  /// Stores `first`, apart from the rest.
  void compute_first(const Nodes& first, const char* reason, const Wanted& wanted, const Nodes& later) {
    Wanted part;
    for (const NodeId id : first) part[id] = wanted.contains(id) ? wanted.at(id) : reason;
    compute(std::move(part), later);
  }

  /// `later` includes what is wanted.
  void split(const Wanted& wanted, const Nodes& later, std::optional<NodeId> stage) {
    const Nodes nodes = nodes_of(wanted);
    Nodes first = independent_half(tape_, available_, nodes);
    if (first.empty()) {
      const Cut cut = choose_cut(tape_, available_, nodes);
      first = cut.nodes;
      // Halfway through the work on a window, a value may be alive for each of its taps.
      int64_t bytes = 0;
      for (const NodeId id : first) bytes += tape_[id].bytes();
      if (stage && cut.steps == 0 && !available_[*stage] && !wanted.contains(*stage) &&
          bytes > tuning::cut_to_stage * tape_[*stage].bytes())
        first = {*stage};
    }
    compute_first(first, "one kernel would be too large", wanted, later);
    compute(wanted, later, !first.empty());
  }

  /// Returns whether it has found something cheaper than the `whole` kernel, and has added that.
  bool cut_for_speed(const Wanted& wanted, const Nodes& later, const Nodes& computed, const Cost& whole) {
    // A cut adds at least a launch, and the model is good to some tens of percent.
    double best = (whole.actual - cost_of_launch(target_)) / 1.25;
    if (best <= whole.least) return false;
    Nodes views, reductions;
    for (const NodeId id : computed) {
      if (wanted.size() == 1 && wanted.contains(id)) continue;
      if (tape_[id].bytes() > target_.max_buffer_bytes / 2) continue;
      if (transposes(tape_, id)) views.push_back(id);
      if (is_long_reduction(tape_, id)) reductions.push_back(id);
    }
    std::optional<Planner> chosen;
    best += cost_of_launch(target_);
    for (const auto& [cuts, reason] : {std::pair(&views, "its readers would run across its rows"),
                                       std::pair(&reductions, "fused, it would use the device badly")}) {
      if (cuts->empty()) continue;
      Planner trial = fork();
      for (const NodeId id : *cuts) trial.compute_first({id}, reason, wanted, later);
      trial.compute(wanted, later);
      if (const double cost = total_cost(trial.made.kernels).actual; cost < best) {
        best = cost;
        chosen.emplace(std::move(trial));
      }
    }
    if (!chosen) return false;
    append(made.kernels, chosen->made.kernels);
    made.buffers = std::move(chosen->made.buffers);
    available_ = std::move(chosen->available_);
    return true;
  }

  /// A copy without the kernels so far.
  Planner fork() {
    std::vector<Draft> kernels = std::exchange(made.kernels, {});
    Planner copy = *this;
    made.kernels = std::move(kernels);
    return copy;
  }

  const Tape& tape_;
  const std::vector<Estimate>& estimates_;
  const Target& target_;
  const MakeKernels& make_;
  std::vector<bool> available_;
};

}  // namespace

Drafts draft_plan(const Tape& tape, const Target& target, bool fuse, const MakeKernels& make) {
  Wanted outputs;
  for (NodeId id = 0; id < tape.size(); ++id) {
    if (tape[id].output) outputs[id] = "it is a result";
  }
  const std::vector<Estimate> estimates = estimate(tape, target);
  Planner planner(tape, estimates, target, make);
  planner.compute(outputs, {}, fuse);
  return std::move(planner.made);
}

}  // namespace sinter::jit
