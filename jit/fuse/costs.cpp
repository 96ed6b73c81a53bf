#include "fuse/costs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "fuse/loops.hpp"
#include "fuse/reads.hpp"
#include "fuse/reductions.hpp"
#include "ir/kernel_ir.hpp"
#include "transform/axes.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// Estimates count a graph as a tree, so they must saturate.
constexpr double ceiling = 1e6;

void count_readers(const Tape& tape, std::vector<Estimate>& estimates) {
  for (const TapeNode& node : tape) {
    for (const NodeId input : node.inputs) ++estimates[input].readers;
  }
  for (NodeId id = 0; id < tape.size(); ++id) {
    if (!tape[id].is<ops::View>()) continue;
    const NodeId input = tape[id].inputs[0];
    estimates[id].thins =
        tape[input].is<ops::Map>() && estimates[input].readers == 1 && 2 * tape[id].size() <= tape[input].size();
  }
}

/// For each node, at how many different places it is read. Views pass their readers on.
std::vector<int> count_places(const Tape& tape, const std::vector<Estimate>& estimates) {
  std::vector<int> through_views(tape.size());
  std::vector<int> places(tape.size());
  for (NodeId id = tape.size(); id-- > 0;) {
    places[id] = std::min(places[id] + through_views[id], 1000);
    for (const NodeId input : tape[id].inputs) {
      if (tape[id].only_moves_indices() && !estimates[id].thins) {
        through_views[input] += std::max(places[id], 1);
      } else {
        places[input] = 1;
      }
    }
  }
  return places;
}

void mark_writes_of_planes(const Tape& tape, std::vector<Estimate>& estimates, const Target& target) {
  for (NodeId id = 0; id < tape.size(); ++id) {
    if (!writes_planes(tape[id]) || tape[id].rules()[0].count > 1 || !has_few_planes(tape[id].shape, target)) continue;
    const NodeId base = tape[id].inputs[0];
    const bool is_ground = tape[base].is<ops::View>() && tape[tape[base].inputs[0]].size() < tape[base].size();
    estimates[id].writes_plane = is_ground || (estimates[base].writes_plane && estimates[base].readers == 1);
  }
}

void mark_writes_in_place(const Tape& tape, std::vector<Estimate>& estimates) {
  const auto is_small_write = [&](NodeId id) {
    return tape[id].is<ops::Update>() && !estimates[id].writes_plane &&
           2 * element_count(part_shape(tape[id])) <= tape[id].size();
  };
  std::vector<int> writes_from(tape.size());
  for (NodeId id = tape.size(); id-- > 0;) {
    if (is_small_write(id)) writes_from[tape[id].inputs[0]] = ++writes_from[id];
  }
  for (NodeId id = 0; id < tape.size(); ++id) {
    if (!is_small_write(id)) continue;
    const NodeId base = tape[id].inputs[0];
    const bool base_is_free = (tape[base].is<ops::Input>() || is_written_by_loop(tape, base)) && !tape[base].survives;
    // Fused, a write with gaps would gather its values one by one.
    const bool has_gaps = any_of(tape[id].rules(), [](const AxisRule& rule) { return rule.step > 1; });
    estimates[id].in_place =
        base_is_free || has_gaps || estimates[base].in_place || writes_from[id] > tuning::max_fused_writes;
  }
}

/// How many times a use is evaluated.
double evaluations(const Use& use, const LoopNest& nest, bool unrolls_planes) {
  const auto varies = [&](const Var& var) {
    return use.gathers > 0 || any_of(use.at, [&](const Index& i) { return i.uses(var); });
  };
  const size_t hoisted = use.reductions.empty() ? invariant_inner_axes(use, nest) : 0;
  double count = 1;
  for (size_t axis = 0; axis + hoisted < nest.domain.size(); ++axis) {
    const Var& var = nest.domain[axis];
    const bool unrolled =
        (axis + 1 == nest.domain.size() && var.extent() <= tuning::gpu_lanes) || (axis == 0 && unrolls_planes);
    if (varies(var) || !unrolled) count *= static_cast<double>(var.extent());
  }
  for (const std::vector<Var>& reduction : use.reductions) {
    for (const Var& var : reduction) {
      if (!contains(nest.domain, var)) count *= static_cast<double>(var.extent());
    }
  }
  for (const auto& pin : use.pins) {
    if (!varies(pin.first) && hoisted == 0) count /= static_cast<double>(pin.first.extent());
  }
  return count;
}

/// Whether the first of several kernels that read the node could store it on the way.
bool needs_no_launch(const Placement& placement, NodeId id, const std::vector<Use>& uses) {
  const auto level = [&](const Use& use) { return placement.fusions[placement.fusion_of(use)].level; };
  const Use& first =
      *std::max_element(uses.begin(), uses.end(), [&](const Use& a, const Use& b) { return level(a) < level(b); });
  return uses.size() > 1 && all_of(uses, [&](const Use& use) { return &use == &first || level(use) < level(first); }) &&
         !placement.fusions[placement.fusion_of(first)].is_closed() &&
         reads_own_element(first, placement.nests[first.nest], placement.tape[id].shape);
}

Choice weigh(const Problem& problem, const Placement& placement, NodeId id, const std::vector<Use>& uses,
             bool unrolls_planes) {
  const std::vector<LoopNest>& nests = placement.nests;
  const TapeNode& node = problem.tape[id];
  const Estimate& own = problem.estimates[id];
  const Target& target = problem.target;
  if (node.is_number() || node.is<ops::Iota>()) return {};
  const auto size = static_cast<double>(node.size());
  // An item works out such a number before its loops, for no more than it spends on a few elements.
  const bool is_hoisted = node.size() == 1 && own.source_size <= 1 && !own.follows_reduction &&
                          own.instructions <= 4 * static_cast<double>(tuning::light_text);
  double total = 0;
  for (const Use& use : uses) {
    const double count = is_hoisted ? 1 : evaluations(use, nests[use.nest], unrolls_planes);
    const bool is_factor = placement.fusions[placement.fusion_of(use)].has_contraction && !use.reductions.empty();
    total += is_factor ? std::max(count / static_cast<double>(tuning::factor_reuse), std::min(count, size)) : count;
  }
  // Reads beyond one for each use find the value in a cache.
  const double passes = std::min(total / size, static_cast<double>(uses.size()));
  const double stored = (1 + passes) * cost_of_bytes(node.bytes(), target) + total +
                        (needs_no_launch(placement, id, uses) ? 0 : cost_of_launch(target));

  for (const Use& use : uses) {
    if (any_of(use.at, [](const Index& index) { return index.weight() > tuning::max_index_weight; }))
      return {"its index arithmetic has grown too long", stored};
    if (use.gathers > 0 && node.is<ops::Reduce, ops::Draw>()) return {"a gather reads it", stored};
    if (use.gathers >= tuning::max_nested_gathers && node.is<ops::Gather>() && node.bytes() <= target.max_buffer_bytes)
      return {"it is a gather under several others", stored};
  }
  if (node.only_moves_indices() && !own.thins) return {};
  // Each step of a loop would otherwise repeat all the earlier ones, and have a text of its own.
  const auto is_elsewhere = [&](const Use& use) { return nests[use.nest].fusion != nests[uses[0].nest].fusion; };
  if (node.size() == 1 && own.follows_reduction && own.instructions > static_cast<double>(tuning::light_text) &&
      any_of(uses, is_elsewhere)) {
    return {"it ends a chain of reductions, and several kernels read it", stored};
  }

  const bool fits = node.bytes() <= target.max_buffer_bytes;
  if (node.size() > 1 && node.is<ops::Map>() && own.stands_for_reduction && fits && any_of(uses, is_elsewhere))
    return {"it is made of a reduction, and several kernels read it", stored};
  const double repeated_text = static_cast<double>(uses.size() - 1) * own.instructions;
  // Under a stencil the repeats multiply, and one that does not fit would still have text without end.
  const bool blows_up = fits ? own.follows_stencil || repeated_text > static_cast<double>(tuning::max_repeated_text)
                             : std::ssize(uses) > tuning::max_repeated_text;
  if (blows_up && !cheap_to_repeat(own, uses.size()))
    return {fmt::format("it is costly, and is read at {} places that no window can serve", uses.size()), stored};

  const double reread = (passes - 1) * own.bytes * cost_of_bytes(node.size(), target);
  const double inlined = std::max((total - size) * own.instructions + reread, 0.0);
  // What a cast widens is the smaller thing to store.
  const bool widens = node.maps(Opcode::cast) && problem.tape[node.inputs[0]].bytes() < node.bytes();
  if (!fits || widens || inlined <= stored) return {std::nullopt, inlined};
  return {fmt::format("inline, each element would be computed {:.3g} times", total / size), stored};
}

}  // namespace

std::vector<Estimate> estimate(const Tape& tape, const Target& target) {
  std::vector<Estimate> estimates(tape.size());
  count_readers(tape, estimates);
  mark_writes_of_planes(tape, estimates, target);
  mark_writes_in_place(tape, estimates);
  const std::vector<int> places = count_places(tape, estimates);
  for (NodeId id = 0; id < tape.size(); ++id) {
    const TapeNode& node = tape[id];
    Estimate& own = estimates[id];
    own.instructions = static_cast<double>(instructions_of(node));
    own.follows_reduction = own.stands_for_reduction = is_long_reduction(tape, id);
    if (is_contraction(tape, id)) estimates[node.inputs[0]].is_summed_in_tiles = true;
    const bool in_memory = node.is<ops::Input>() || node.is_primitive() || is_written_by_loop(tape, id);
    if (in_memory) own.bytes = size_of(node.type);
    if (node.is_source() || in_memory) own.source_size = node.size();
    if (in_memory) continue;

    std::vector<NodeId> inputs;
    for (const NodeId input : node.inputs) add_once(inputs, input);
    for (const NodeId input : inputs) {
      const Estimate& below = estimates[input];
      const TapeNode& source = tape[input];
      const bool wide = is_long_reduction(tape, input);
      const bool broadcast =
          8 * source.size() <= node.size() && below.instructions > static_cast<double>(tuning::short_reduction);
      const bool at_hand = below.shared || below.in_place || wide || broadcast;
      const double ratio = static_cast<double>(source.size()) / static_cast<double>(node.size());
      const double reads = node.is<ops::Reduce>() ? ratio : 1;
      own.instructions += reads * (at_hand ? 1 : below.instructions);
      own.bytes += (at_hand ? size_of(source.type) : below.bytes) * std::min(ratio, reads);
      own.source_size = std::max(own.source_size, below.source_size);
      own.follows_reduction |= below.follows_reduction && source.size() == node.size();
      own.stands_for_reduction |= below.stands_for_reduction && below.readers == 1 && node.is<ops::Map>() &&
                                  source.size() == node.size() && source.bytes() >= node.bytes();
      own.follows_stencil |= !node.is<ops::Reduce>() && (below.shared ? !below.thins : below.follows_stencil);
    }
    if (node.is<ops::Gather>() && tape[node.inputs[0]].bytes() > tuning::nearest_cache_bytes &&
        tape[node.inputs[1]].size() == node.size()) {
      own.bytes += static_cast<double>(tuning::gathered_bytes);
    }
    own.instructions = std::min(own.instructions, ceiling);
    own.bytes = std::min(own.bytes, ceiling);
    own.shared = (!node.only_moves_indices() || own.thins) && node.size() > 1 &&
                 !cheap_to_repeat(own, static_cast<size_t>(places[id]));
  }
  return estimates;
}

bool cheap_to_repeat(const Estimate& estimate, size_t uses) {
  return uses <= 1 ||
         static_cast<double>(uses - 1) * estimate.instructions <= static_cast<double>(tuning::stage_instructions);
}

size_t invariant_inner_axes(const Use& use, const LoopNest& nest) {
  size_t count = 0;
  for (auto var = nest.domain.rbegin(); var != nest.domain.rend(); ++var, ++count) {
    if (use.gathers > 0 || any_of(use.at, [&](const Index& index) { return index.uses(*var); })) break;
  }
  return count;
}

Choice inline_or_store(const Problem& problem, const Placement& placement, NodeId id, const std::vector<Use>& uses) {
  const auto may_unroll_planes = [&](const Use& use) {
    const Fusion& fusion = placement.fusions[placement.fusion_of(use)];
    return fusion.nests.size() == 1 && !fusion.primitive && !fusion.has_contraction && !fusion.is_recurrence &&
           has_few_planes(shape_of(placement.nests[use.nest].domain), problem.target);
  };
  Choice plain = weigh(problem, placement, id, uses, false);
  if (!plain.reason_to_store || problem.tape[id].is<ops::Loop>() || !all_of(uses, may_unroll_planes)) return plain;
  // The tests then fold away, and leave what was written.
  const auto is_at_own_point = [&](const Use& use) {
    const Coordinates own = spread(placement.nests[use.nest].domain, problem.tape[id].shape);
    return std::equal(own.begin() + 1, own.end(), use.at.begin() + 1);
  };
  const auto has_shape = [&](const Use& use) {
    return use.nest == uses[0].nest && shape_of(placement.nests[use.nest].domain) == squeezed(problem.tape[id].shape);
  };
  if (problem.estimates[id].writes_plane && all_of(uses, has_shape) && all_of(uses, is_at_own_point))
    return {std::nullopt, 0, true};
  const Choice unrolled = weigh(problem, placement, id, uses, true);
  return unrolled.reason_to_store ? plain : Choice{std::nullopt, 0, true};
}

double cost_of_stage(const Problem& problem, NodeId id, int64_t width, int64_t halo, bool starts_pipeline) {
  const Estimate& own = problem.estimates[id];
  const Target& target = problem.target;
  const auto keeping = static_cast<double>(tuning::stage_instructions);
  const double idle = (own.instructions + keeping) * (idle_lanes(width, target) - 1);
  const auto useful = static_cast<double>(std::max<int64_t>(tuning::widest_strip(target) - halo, 1));
  const double repeated =
      (own.instructions + own.bytes * cost_of_bytes(1, target)) * static_cast<double>(halo) / useful;
  // A window walks its rows one after another, so even the least takes about half a launch longer.
  return static_cast<double>(problem.tape[id].size()) * (keeping + idle + repeated) +
         (starts_pipeline ? cost_of_launch(target) / 2 : 0);
}

bool scan_should_store(const Problem& problem, NodeId operand) {
  const TapeNode& node = problem.tape[operand];
  const Estimate& own = problem.estimates[operand];
  const Target& target = problem.target;
  if (node.bytes() > target.max_buffer_bytes / 2) return false;
  // A long scan reads its operand twice, and on a CPU not in vectors.
  const double per_byte = cost_of_bytes(1, target);
  const double repeated = own.instructions * (target.gpu_schedules ? 1 : 8) + own.bytes * per_byte;
  const double stored = 3 * cost_of_bytes(node.bytes(), target) + cost_of_launch(target);
  return (repeated - static_cast<double>(tuning::light_text)) * static_cast<double>(node.size()) > stored;
}

bool rows_fill_device(int64_t rows, int64_t length, const Target& target) {
  return length <= tuning::longest_lone_row(target) || rows >= tuning::rows_to_fill_unit(target) * target.compute_units;
}

}  // namespace sinter::jit
