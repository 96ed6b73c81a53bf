#include "fuse/placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/containers.hpp"
#include "fuse/costs.hpp"
#include "fuse/reads.hpp"
#include "ir/kernel_ir.hpp"

namespace sinter::jit {
namespace {

/// Writes that cannot simply take over their buffer, as earlier attempts at a placement have found.
struct Hazards {
  std::set<NodeId> buffered_values;  // the right side reads what the write changes
  std::set<NodeId> copied_bases;     // something else still needs the old values

  friend bool operator==(const Hazards&, const Hazards&) = default;
};

class Placer {
 public:
  Placer(const Problem& problem, const Hazards& hazards)
      : problem_(problem), tape_(problem.tape), hazards_(hazards), wanted_(problem.wanted) {}

  Placement run() {
    for (const auto& [id, reason] : wanted_) uses_[id];
    // Every reader of a node comes after it, so going backwards meets a node when all its uses are known.
    for (auto entry = uses_.end(); entry != uses_.begin();) place_node((--entry)->first);
    if (problem_.target.gpu_schedules) stage_shared_loads();
    return {std::move(fusions_), std::move(nests_), std::move(uses_)};
  }

 private:
  void place_node(NodeId id) {
    const TapeNode& node = tape_[id];
    const Estimate& estimate = problem_.estimates[id];
    std::vector<Use>& uses = uses_[id];
    if (problem_.available[id]) {
      for (Use& use : uses) use.way = Use::Way::load;
    } else if (node.is_primitive()) {
      place_primitive(id);
    } else if (node.is<ops::Assert>()) {
      place_assertion(id);
    } else if (estimate.in_place && !hazards_.copied_bases.contains(id)) {
      write_in_place(id);
    } else if (const auto wanted = wanted_.find(id); wanted != wanted_.end()) {
      store(id, wanted->second);
    } else if (!problem_.fuse && !node.only_moves_indices() && !node.is_number()) {
      store(id, "fusion is off");
    } else if (const std::optional<std::string> reason = inline_or_stage(id)) {
      store(id, *reason);
    }
    for (size_t index = 0; index < uses.size(); ++index) {
      if (uses[index].way == Use::Way::compute) read_inputs({id, index});
    }
  }

  /// Returns the reason if the node can be neither.
  std::optional<std::string> inline_or_stage(NodeId id) {
    const TapeNode& node = tape_[id];
    if (node.is<ops::Reduce>() && element_count(reduced_extents(tape_, id)) > max_expanded_reduction) {
      return fuse_wide_reduction(id);
    }
    // Kernels that read it at offsets each get a stage, unless others need it too.
    if (const std::optional<size_t> fusion = sole_fusion(id);
        fusion && wants_stage(id, *fusion) && stage(id, *fusion)) {
      return std::nullopt;
    }
    return reason_to_store(problem_, id, uses_[id], nests_);
  }

  bool wants_stage(NodeId id, size_t fusion) {
    const TapeNode& node = tape_[id];
    const Estimate& estimate = problem_.estimates[id];
    const std::vector<Use>& uses = uses_[id];
    if (!problem_.fuse || node.is<ops::Iota>()) return false;
    if (!node.only_moves_indices() && !cheap_to_repeat(estimate, uses.size())) return true;
    if (!problem_.target.gpu_schedules) return false;
    // A GPU keeps fixed offsets in registers, and clamped ones only in local memory. So a padded array is a stage,
    // and what it pads is another, which is then read through a clamp just once.
    const bool pads = node.is<ops::View>() && any_of(node.as<ops::View>().rules, [](const AxisRule& rule) {
                        return rule.border != Border::constant && rule.border != Border::wrap;
                      });
    if (pads) return uses.size() > (is_pipeline(fusion) || estimate.follows_stencil ? 1 : max_bordered_loads);
    return !node.only_moves_indices() && estimate.follows_stencil && is_pipeline(fusion) &&
           any_of(uses[0].at, [](const Index& index) { return straighten(index).excess.extent() > 1; });
  }

  /// A reduction fuses with its reader if that computes each result once: as it stands, or once a row.
  std::optional<std::string> fuse_wide_reduction(NodeId id) {
    const TapeNode& node = tape_[id];
    std::vector<Use>& uses = uses_[id];
    if (uses.size() > 1) return "it is a reduction that is read at several places";
    const Use& use = uses[0];
    const LoopNest& nest = nests_[use.nest];
    if (is_pipeline(nest.fusion)) return "it is a reduction that a streamed kernel reads";
    if (fusions_[nest.fusion].primitive || use.gathered) return "it is a reduction that a primitive or a gather reads";

    const Shape extents = reduced_extents(tape_, id);
    const int64_t length = element_count(extents);
    const size_t invariant = invariant_inner_axes(use, nest);
    const auto row_start = nest.domain.end() - static_cast<std::ptrdiff_t>(invariant);
    int64_t evaluations = element_count(shape_of({nest.domain.begin(), row_start}));
    for (const std::vector<Var>& reduction : use.reductions) evaluations *= element_count(shape_of(reduction));
    if (evaluations > node.size() || !use.pins.empty()) return "it is a reduction that is broadcast across rows";

    const char* rule = "as it is read";
    if (!use.reductions.empty()) {
      const bool rereads = tape_[node.inputs[0]].size() > 4 * problem_.estimates[id].source_size;
      if (length > 2 * max_expanded_reduction && !rereads) return "it is a long reduction within another";
      if (element_count(shape_of({row_start, nest.domain.end()})) > 4) return "it is broadcast within a reduction";
      rule = "within another reduction";
    } else if (invariant > 0 || feeds_other_reduction(id)) {
      const bool same_row = invariant == 0 || shape_of({row_start, nest.domain.end()}) == extents;
      if (!same_row || !reduces_innermost_axes(tape_, id)) return "it is a reduction that is broadcast across rows";
      if (!rows_fill_device(evaluations, length, problem_.target)) return "its rows are too few and too long to fuse";
      rule = "once a row";
    }
    if (!problem_.fuse) return "fusion is off";
    fusions_[nest.fusion].notes.push_back(fmt::format("reduces {} {}", describe(tape_, id), rule));
    return std::nullopt;
  }

  bool feeds_other_reduction(NodeId id) const { return under_reduction_.contains(id); }

  /// Reductions of the same extents share variables, with each other and with the innermost axes of the domain.
  /// The values that they have in common are then the same expressions, and their loops run as one.
  std::vector<Var> reduction_vars(NodeId id, const Use& use) {
    const Shape extents = reduced_extents(tape_, id);
    LoopNest& nest = nests_[use.nest];
    const auto is_unused = [&](const std::vector<Var>& vars) {
      return !contains(use.reductions, vars) && !any_of(vars, [&](const Var& var) {
        return any_of(use.at, [&](const Index& index) { return index.uses(var); });
      });
    };
    const size_t invariant = invariant_inner_axes(use, nest);
    const std::vector<Var> row(nest.domain.end() - static_cast<std::ptrdiff_t>(invariant), nest.domain.end());
    if (shape_of(row) == extents && use.reductions.empty() && !is_pipeline(nest.fusion) &&
        !fusions_[nest.fusion].primitive && (nest.row.empty() || nest.row == row)) {
      return nest.row = row;
    }
    for (const std::vector<Var>& vars : nest.reduction_vars) {
      if (shape_of(vars) == extents && is_unused(vars)) return vars;
    }
    return nest.reduction_vars.emplace_back(new_vars(nest.fusion, extents));
  }

  void read_inputs(UseId id) {
    const TapeNode& node = tape_[id.node];
    Use& use = uses_[id.node][id.index];
    if (node.is<ops::Reduce>()) {
      use.bound = reduction_vars(id.node, use);
      const bool wide = element_count(shape_of(use.bound)) > max_expanded_reduction;
      fusions_[nests_[use.nest].fusion].has_wide_reduction |= wide;
    } else if (node.is<ops::Gather>()) {
      use.bound = {fusions_[nests_[use.nest].fusion].builder->var(gathered_extent(tape_, id.node))};
    }
    for (size_t input = 0; input < node.inputs.size(); ++input) {
      if (node.is<ops::Reduce>() || under_reduction_.contains(id.node)) under_reduction_.insert(node.inputs[input]);
      use.operands.push_back(add_use(node.inputs[input], read_of_input(tape_, id.node, use, input)));
    }
  }

  UseId add_use(NodeId id, Use use) {
    if (tape_[id].is_number()) use.pins.clear();
    if (!tape_[id].only_moves_indices()) follow_pins(use, nests_[use.nest], tape_[id].shape);
    std::vector<Use>& uses = uses_[id];
    for (size_t index = 0; index < uses.size(); ++index) {
      Use& known = uses[index];
      if (known.nest != use.nest || known.at != use.at || known.pins != use.pins) continue;
      known.gathered = known.gathered || use.gathered;
      if (use.reductions.size() > known.reductions.size()) known.reductions = use.reductions;
      return {id, index};
    }
    uses.push_back(std::move(use));
    return {id, uses.size() - 1};
  }

  /// Gives the node a loop nest of its own in `fusion`, from which its uses there read it.
  std::optional<size_t> stage(NodeId id, size_t fusion, Use::Way way = Use::Way::compute) {
    const TapeNode& node = tape_[id];
    std::vector<Use*> readers = uses_in(id, fusion);
    if (!worth_staging(node, problem_.target) ||
        !admit_stage(fusions_[fusion], nests_, readers, node.shape, problem_.target)) {
      return std::nullopt;
    }
    const size_t nest = new_nest(fusion, node.shape);
    for (Use* use : readers) {
      use->way = Use::Way::read_stage;
      use->source_nest = nest;
    }
    nests_[nest].staged = own_use(id, nest);
    uses_[id].back().way = way;
    return nest;
  }

  /// A GPU pipeline loads each input once, and keeps it as it does a stage.
  void stage_shared_loads() {
    for (auto& [id, uses] : uses_) {
      std::set<size_t> loaders;
      for (const Use& use : uses) {
        if (use.way == Use::Way::load && is_pipeline(nests_[use.nest].fusion)) loaders.insert(nests_[use.nest].fusion);
      }
      for (const size_t fusion : loaders) {
        if (uses_in(id, fusion).size() > 1) stage(id, fusion, Use::Way::load);
      }
    }
  }

  void store(NodeId id, const std::string& reason) {
    const TapeNode& node = tape_[id];
    const size_t readers = uses_[id].size();
    std::optional<UseId> value = problem_.fuse ? fuse_with_first_reader(id) : std::nullopt;
    const std::optional<size_t> home =
        value ? std::optional(nests_[uses_[id][value->index].nest].fusion) : std::nullopt;
    for (size_t index = 0; index < readers; ++index) {
      Use& use = uses_[id][index];
      if (nests_[use.nest].fusion != home) use.way = Use::Way::load;
    }
    if (!value) value = own_use(id, nest_for(id, level_before_readers(id)));
    const Use& use = uses_[id][value->index];
    nests_[use.nest].outputs.push_back({*value, id, spread(nests_[use.nest].domain, node.shape), reason});
  }

  /// A value that must be stored can still be computed by the first kernel that reads it, and stored on the way.
  std::optional<UseId> fuse_with_first_reader(NodeId id) {
    const std::vector<Use>& uses = uses_[id];
    const int level = level_before_readers(id) - 1;
    std::set<size_t> first;
    for (const Use& use : uses) {
      if (fusions_[nests_[use.nest].fusion].level == level) first.insert(nests_[use.nest].fusion);
    }
    if (first.size() != 1 || fusions_[*first.begin()].is_closed() || kept_apart_.contains(id)) return std::nullopt;
    const size_t fusion = *first.begin();
    const std::vector<Use*> readers = uses_in(id, fusion);
    const bool is_reduction = tape_[id].is<ops::Reduce>();
    if (is_reduction && (is_pipeline(fusion) || feeds_other_reduction(id))) return std::nullopt;
    if (readers.size() == 1 && reads_own_element(*readers[0], nests_[readers[0]->nest], tape_[id].shape)) {
      return UseId{id, static_cast<size_t>(readers[0] - uses.data())};
    }
    if (is_reduction) return std::nullopt;
    const std::optional<size_t> nest = stage(id, fusion);
    return nest ? nests_[*nest].staged : std::nullopt;
  }

  /// A loop nest of the node's shape that runs at `level`: one that is there already, if any.
  size_t nest_for(NodeId id, int level) {
    const Shape shape = squeezed(tape_[id].shape);
    const bool stencil = problem_.estimates[id].follows_stencil && worth_staging(tape_[id], problem_.target);
    for (size_t index = 0; problem_.fuse && index < fusions_.size(); ++index) {
      const Fusion& fusion = fusions_[index];
      if (fusion.level != level || fusion.is_closed()) continue;
      if (is_pipeline(index) && tape_[id].is<ops::Reduce>()) continue;
      for (const size_t nest : fusion.nests) {
        // Only a loop nest that nothing reads can take in more, since it comes after every stage.
        if (!nests_[nest].staged && shape_of(nests_[nest].domain) == shape && nest == fusion.nests[0]) return nest;
      }
      if (stencil && is_pipeline(index) && nearly_same(shape_of(nests_[fusion.nests[0]].domain), shape) &&
          admit_stage(fusions_[index], nests_, {}, shape, problem_.target)) {
        return new_nest(index, shape);
      }
    }
    return new_nest(new_fusion(level), shape);
  }

  void write_in_place(NodeId id) {
    const TapeNode& node = tape_[id];
    for (Use& use : uses_[id]) use.way = Use::Way::load;
    const size_t fusion = new_fusion(level_before_readers(id));
    fusions_[fusion].update = {id, node.inputs[0]};
    const Shape part = part_shape(node);
    const size_t nest = new_nest(fusion, part);
    const Coordinates at = in_whole(node, spread(nests_[nest].domain, part));
    Use value = read_of_input(tape_, id, {nest, at}, 1);
    value.pins.clear();
    nests_[nest].outputs.push_back({add_use(node.inputs[1], std::move(value)), id, at, "only its part is written"});

    require_stored(node.inputs[0], {nest, at}, "a part of it is then written");
    if (hazards_.buffered_values.contains(id)) keep_apart(node.inputs[1], "it reads the array that it is written into");
  }

  /// A primitive's operands are computed inline, at each point of the first one's shape, unless it must read them
  /// whole.
  void place_primitive(NodeId id) {
    const TapeNode& node = tape_[id];
    for (Use& use : uses_[id]) use.way = Use::Way::load;
    const size_t fusion = new_fusion(level_before_readers(id));
    fusions_[fusion].primitive = id;
    const bool scatters = node.is<ops::Scatter>();
    const Shape& shape = tape_[node.inputs[scatters ? 1 : 0]].shape;
    const size_t nest = new_nest(fusion, shape);
    const auto whole = [&](NodeId operand) { return Use{nest, Coordinates(tape_[operand].shape.size())}; };
    for (NodeId operand : node.inputs) {
      if (node.is<ops::Sort, ops::Matmul>()) {
        while (tape_[operand].is<ops::Reshape>() && !problem_.available[operand]) operand = tape_[operand].inputs[0];
        fusions_[fusion].stored_operands.push_back(operand);
        require_stored(operand, whole(operand), "a primitive reads it whole");
      } else if (scatters && operand == node.inputs[0]) {
        // The copy is made only if something else still needs the old values.
        if (!problem_.available[operand] && !hazards_.copied_bases.contains(id) && !wanted_.contains(operand))
          operand = tape_[operand].inputs[0];
        fusions_[fusion].update = {id, operand};
        require_stored(operand, whole(operand), "values are then scattered into it");
      } else {
        const Coordinates at = broadcast(spread(nests_[nest].domain, shape), tape_[operand].shape);
        nests_[nest].operands.push_back(add_use(operand, {nest, at}));
        if (!scatters && operand == node.inputs[0] && scan_should_store(problem_, operand))
          keep_apart(operand, "it is costly, and a scan would compute it twice");
      }
    }
  }

  /// An assertion joins the newest kernel of its input's shape, which is most often the one that uses the same indices.
  void place_assertion(NodeId id) {
    const NodeId input = tape_[id].inputs[0];
    const Shape& shape = tape_[input].shape;
    const auto suits = [&](const Fusion& fusion) {
      return problem_.fuse && !fusion.is_closed() && shape_of(nests_[fusion.nests[0]].domain) == squeezed(shape);
    };
    const auto fusion = std::find_if(fusions_.rbegin(), fusions_.rend(), suits);
    const size_t nest = fusion != fusions_.rend() ? fusion->nests[0] : new_nest(new_fusion(deepest_level_), shape);
    const UseId value = add_use(input, {nest, spread(nests_[nest].domain, shape)});
    nests_[nest].outputs.push_back({value, id, {0}, "it is raised by a bad value"});
  }

  /// Has an earlier kernel store the node.
  void keep_apart(NodeId id, const char* reason) {
    kept_apart_.insert(id);
    wanted_.emplace(id, reason);
  }

  /// The use puts that kernel before the loop nest's.
  void require_stored(NodeId id, Use use, const char* reason) {
    add_use(id, std::move(use));
    keep_apart(id, reason);
  }

  UseId own_use(NodeId id, size_t nest) {
    uses_[id].push_back({nest, spread(nests_[nest].domain, tape_[id].shape)});
    return {id, uses_[id].size() - 1};
  }

  std::vector<Use*> uses_in(NodeId id, size_t fusion) {
    std::vector<Use*> found;
    for (Use& use : uses_[id]) {
      if (nests_[use.nest].fusion == fusion) found.push_back(&use);
    }
    return found;
  }

  std::optional<size_t> sole_fusion(NodeId id) {
    const size_t fusion = nests_[uses_[id][0].nest].fusion;
    return uses_in(id, fusion).size() == uses_[id].size() ? std::optional(fusion) : std::nullopt;
  }

  int level_before_readers(NodeId id) {
    if (!problem_.fuse) return static_cast<int>(tape_.size() - id);  // the program's own order holds the least memory
    int level = 0;
    // A small result of a large array is taken in its turn, so that the array need not outlive its other readers.
    if (uses_[id].empty() && 16 * tape_[id].size() <= problem_.estimates[id].source_size) level = deepest_level_;
    for (const Use& use : uses_[id]) level = std::max(level, fusions_[nests_[use.nest].fusion].level + 1);
    return level;
  }

  bool is_pipeline(size_t fusion) const { return fusions_[fusion].nests.size() > 1; }

  std::vector<Var> new_vars(size_t fusion, const Shape& shape) {
    std::vector<Var> vars;
    for (const int64_t extent : squeezed(shape)) vars.push_back(fusions_[fusion].builder->var(extent));
    return vars;
  }

  size_t new_nest(size_t fusion, const Shape& shape) {
    nests_.push_back({fusion, new_vars(fusion, shape)});
    fusions_[fusion].nests.push_back(nests_.size() - 1);
    return nests_.size() - 1;
  }

  size_t new_fusion(int level) {
    deepest_level_ = std::max(deepest_level_, level);
    fusions_.push_back({level, std::make_shared<Builder>()});
    return fusions_.size() - 1;
  }

  const Problem& problem_;
  const Tape& tape_;
  const Hazards& hazards_;
  std::map<NodeId, std::string> wanted_;
  std::set<NodeId> kept_apart_, under_reduction_;
  int deepest_level_ = 0;
  std::vector<Fusion> fusions_;
  std::vector<LoopNest> nests_;
  std::map<NodeId, std::vector<Use>> uses_;
};

bool operands_load(const Placement& placement, std::vector<UseId> operands, NodeId node) {
  std::set<std::pair<NodeId, size_t>> seen;
  while (!operands.empty()) {
    const UseId id = operands.back();
    operands.pop_back();
    if (id.node == node) return true;
    if (seen.emplace(id.node, id.index).second) append(operands, placement[id].operands);
  }
  return false;
}

/// Adds the writes in place that would change what something else reads.
void find_hazards(const Problem& problem, const Placement& placement, Hazards& hazards) {
  for (size_t index = 0; index < placement.fusions.size(); ++index) {
    const Fusion& fusion = placement.fusions[index];
    if (!fusion.update) continue;
    const auto [id, base] = *fusion.update;
    const TapeNode& update = problem.tape[id];
    if (problem.tape[base].survives || problem.wanted.contains(base) || problem.needed_later[base]) {
      hazards.copied_bases.insert(id);
    }
    for (const Use& use : placement.uses.at(base)) {
      const LoopNest& nest = placement.nests[use.nest];
      if (nest.fusion != index && placement.fusions[nest.fusion].level <= fusion.level) {
        hazards.copied_bases.insert(id);
      } else if (nest.fusion == index && fusion.primitive) {
        if (operands_load(placement, nest.operands, base)) hazards.copied_bases.insert(id);
      } else if (nest.fusion == index && write_may_disturb(update, nest, use)) {
        (update.inputs[1] == base ? hazards.copied_bases : hazards.buffered_values).insert(id);
      }
    }
  }
}

}  // namespace

NodeId Placement::owner(size_t fusion) const {
  return fusions[fusion].primitive ? *fusions[fusion].primitive : nests[fusions[fusion].nests[0]].outputs[0].node;
}

std::vector<size_t> Placement::schedule() const {
  std::vector<size_t> order(fusions.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return fusions[a].level > fusions[b].level; });
  return order;
}

Placement place(const Problem& problem) {
  Hazards hazards;
  for (;;) {
    const Hazards known = hazards;
    Placement placement = Placer(problem, known).run();
    find_hazards(problem, placement, hazards);
    if (hazards == known) return placement;
  }
}

}  // namespace sinter::jit
