#include "fuse/placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/containers.hpp"
#include "fuse/costs.hpp"
#include "fuse/reads.hpp"
#include "ir/formula.hpp"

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
    if (problem_.target.gpu_schedule()) stage_shared_loads();
    return {std::move(groups_), std::move(sites_), std::move(uses_)};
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
    } else if (node.kind == Kind::alarm) {
      place_alarm(id);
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
    if (node.kind == Kind::reduce && element_count(reduced_extents(tape_, id)) > max_expanded_fold) {
      return fuse_wide_reduction(id);
    }
    // Kernels that read it at offsets each get a stage, unless others need it too.
    if (const std::optional<size_t> group = sole_group(id); group && wants_stage(id, *group) && stage(id, *group)) {
      return std::nullopt;
    }
    return reason_to_store(problem_, id, uses_[id], sites_);
  }

  bool wants_stage(NodeId id, size_t group) {
    const TapeNode& node = tape_[id];
    const Estimate& estimate = problem_.estimates[id];
    const std::vector<Use>& uses = uses_[id];
    if (!problem_.fuse || node.kind == Kind::iota) return false;
    if (!node.only_moves_indices() && !cheap_to_repeat(estimate, uses.size())) return true;
    if (!problem_.target.gpu_schedule()) return false;
    // A GPU keeps fixed offsets in registers, and clamped ones only in local memory. So a padded array is a stage,
    // and what it pads is another, which is then read through a clamp just once.
    const bool pads = node.kind == Kind::view && any_of(node.rules, [](const AxisRule& rule) {
                        return rule.border != Border::constant && rule.border != Border::wrap;
                      });
    if (pads) return uses.size() > (streams(group) || estimate.follows_stencil ? 1 : max_bordered_loads);
    return !node.only_moves_indices() && estimate.follows_stencil && streams(group) &&
           any_of(uses[0].at, [](const Index& index) { return straighten(index).excess.extent() > 1; });
  }

  /// A reduction fuses with its reader if that computes each result once: as it stands, or once a row.
  std::optional<std::string> fuse_wide_reduction(NodeId id) {
    const TapeNode& node = tape_[id];
    std::vector<Use>& uses = uses_[id];
    if (uses.size() > 1) return "it is a reduction that is read at several places";
    const Use& use = uses[0];
    const Site& site = sites_[use.site];
    if (streams(site.group)) return "it is a reduction that a streamed kernel reads";
    if (groups_[site.group].primitive || use.gathered) return "it is a reduction that a primitive or a gather reads";

    const Shape extents = reduced_extents(tape_, id);
    const int64_t length = element_count(extents);
    const size_t invariant = invariant_inner_axes(use, site);
    const auto row_start = site.domain.end() - static_cast<std::ptrdiff_t>(invariant);
    int64_t evaluations = element_count(shape_of({site.domain.begin(), row_start}));
    for (const std::vector<Var>& fold : use.folds) evaluations *= element_count(shape_of(fold));
    if (evaluations > node.size() || !use.pins.empty()) return "it is a reduction that is broadcast across rows";

    const char* rule = "as it is read";
    if (!use.folds.empty()) {
      const bool rereads = tape_[node.inputs[0]].size() > 4 * problem_.estimates[id].source_size;
      if (length > 2 * max_expanded_fold && !rereads) return "it is a long reduction within another";
      if (element_count(shape_of({row_start, site.domain.end()})) > 4) return "it is broadcast within a reduction";
      rule = "within another reduction";
    } else if (invariant > 0 || feeds_other_reduction(id)) {
      const bool same_row = invariant == 0 || shape_of({row_start, site.domain.end()}) == extents;
      if (!same_row || !reduces_innermost_axes(tape_, id)) return "it is a reduction that is broadcast across rows";
      if (!rows_fill_device(evaluations, length, problem_.target)) return "its rows are too few and too long to fuse";
      rule = "once a row";
    }
    if (!problem_.fuse) return "fusion is off";
    groups_[site.group].notes.push_back(fmt::format("reduces {} {}", describe(tape_, id), rule));
    return std::nullopt;
  }

  bool feeds_other_reduction(NodeId id) const { return under_reduction_.contains(id); }

  /// Reductions of the same extents share variables, with each other and with the innermost axes of the domain.
  /// The values that they have in common are then the same expressions, and their loops run as one.
  std::vector<Var> reduction_vars(NodeId id, const Use& use) {
    const Shape extents = reduced_extents(tape_, id);
    Site& site = sites_[use.site];
    const auto is_unused = [&](const std::vector<Var>& vars) {
      return !contains(use.folds, vars) && !any_of(vars, [&](const Var& var) {
        return any_of(use.at, [&](const Index& index) { return index.uses(var); });
      });
    };
    const size_t invariant = invariant_inner_axes(use, site);
    const std::vector<Var> row(site.domain.end() - static_cast<std::ptrdiff_t>(invariant), site.domain.end());
    if (shape_of(row) == extents && use.folds.empty() && !streams(site.group) && !groups_[site.group].primitive &&
        (site.row.empty() || site.row == row)) {
      return site.row = row;
    }
    for (const std::vector<Var>& vars : site.fold_vars) {
      if (shape_of(vars) == extents && is_unused(vars)) return vars;
    }
    return site.fold_vars.emplace_back(new_vars(site.group, extents));
  }

  void read_inputs(UseId id) {
    const TapeNode& node = tape_[id.node];
    Use& use = uses_[id.node][id.index];
    if (node.kind == Kind::reduce) {
      use.bound = reduction_vars(id.node, use);
      const bool wide = element_count(shape_of(use.bound)) > max_expanded_fold;
      groups_[sites_[use.site].group].has_wide_fold |= wide;
    } else if (node.kind == Kind::gather) {
      use.bound = {groups_[sites_[use.site].group].builder->var(gathered_extent(tape_, id.node))};
    }
    for (size_t input = 0; input < node.inputs.size(); ++input) {
      if (node.kind == Kind::reduce || under_reduction_.contains(id.node)) under_reduction_.insert(node.inputs[input]);
      use.operands.push_back(add_use(node.inputs[input], read_of_input(tape_, id.node, use, input)));
    }
  }

  UseId add_use(NodeId id, Use use) {
    if (tape_[id].is_number()) use.pins.clear();
    if (!tape_[id].only_moves_indices()) follow_pins(use, sites_[use.site], tape_[id].shape);
    std::vector<Use>& uses = uses_[id];
    for (size_t index = 0; index < uses.size(); ++index) {
      Use& known = uses[index];
      if (known.site != use.site || known.at != use.at || known.pins != use.pins) continue;
      known.gathered = known.gathered || use.gathered;
      if (use.folds.size() > known.folds.size()) known.folds = use.folds;
      return {id, index};
    }
    uses.push_back(std::move(use));
    return {id, uses.size() - 1};
  }

  /// Gives the node a site of its own in `group`, from which its uses there read it.
  std::optional<size_t> stage(NodeId id, size_t group, Use::Way way = Use::Way::compute) {
    const TapeNode& node = tape_[id];
    std::vector<Use*> readers = uses_in(id, group);
    if (!worth_streaming(node, problem_.target) ||
        !admit_stage(groups_[group], sites_, readers, node.shape, problem_.target)) {
      return std::nullopt;
    }
    const size_t site = new_site(group, node.shape);
    for (Use* use : readers) {
      use->way = Use::Way::read_stage;
      use->source_site = site;
    }
    sites_[site].staged = own_use(id, site);
    uses_[id].back().way = way;
    return site;
  }

  /// A streamed GPU kernel loads each input once, and keeps it as it does a stage.
  void stage_shared_loads() {
    for (auto& [id, uses] : uses_) {
      std::set<size_t> loaders;
      for (const Use& use : uses) {
        if (use.way == Use::Way::load && streams(sites_[use.site].group)) loaders.insert(sites_[use.site].group);
      }
      for (const size_t group : loaders) {
        if (uses_in(id, group).size() > 1) stage(id, group, Use::Way::load);
      }
    }
  }

  void store(NodeId id, const std::string& reason) {
    const TapeNode& node = tape_[id];
    const size_t readers = uses_[id].size();
    std::optional<UseId> value = problem_.fuse ? fuse_with_first_reader(id) : std::nullopt;
    const std::optional<size_t> home = value ? std::optional(sites_[uses_[id][value->index].site].group) : std::nullopt;
    for (size_t index = 0; index < readers; ++index) {
      Use& use = uses_[id][index];
      if (sites_[use.site].group != home) use.way = Use::Way::load;
    }
    if (!value) value = own_use(id, site_for(id, level_before_readers(id)));
    const Use& use = uses_[id][value->index];
    sites_[use.site].outputs.push_back({*value, id, spread(sites_[use.site].domain, node.shape), reason});
  }

  /// A value that must be stored can still be computed by the first kernel that reads it, and stored on the way.
  std::optional<UseId> fuse_with_first_reader(NodeId id) {
    const std::vector<Use>& uses = uses_[id];
    const int level = level_before_readers(id) - 1;
    std::set<size_t> first;
    for (const Use& use : uses) {
      if (groups_[sites_[use.site].group].level == level) first.insert(sites_[use.site].group);
    }
    if (first.size() != 1 || groups_[*first.begin()].is_closed() || kept_apart_.contains(id)) return std::nullopt;
    const size_t group = *first.begin();
    const std::vector<Use*> readers = uses_in(id, group);
    const bool is_reduction = tape_[id].kind == Kind::reduce;
    if (is_reduction && (streams(group) || feeds_other_reduction(id))) return std::nullopt;
    if (readers.size() == 1 && reads_own_element(*readers[0], sites_[readers[0]->site], tape_[id].shape)) {
      return UseId{id, static_cast<size_t>(readers[0] - uses.data())};
    }
    if (is_reduction) return std::nullopt;
    const std::optional<size_t> site = stage(id, group);
    return site ? sites_[*site].staged : std::nullopt;
  }

  /// A site of the node's shape that runs at `level`: one that is there already, if any.
  size_t site_for(NodeId id, int level) {
    const Shape shape = squeezed(tape_[id].shape);
    const bool stencil = problem_.estimates[id].follows_stencil && worth_streaming(tape_[id], problem_.target);
    for (size_t index = 0; problem_.fuse && index < groups_.size(); ++index) {
      const Group& group = groups_[index];
      if (group.level != level || group.is_closed()) continue;
      if (streams(index) && tape_[id].kind == Kind::reduce) continue;
      for (const size_t site : group.sites) {
        // Only a site that nothing reads can take in more, since it comes after every stage.
        if (!sites_[site].staged && shape_of(sites_[site].domain) == shape && site == group.sites[0]) return site;
      }
      if (stencil && streams(index) && nearly_same(shape_of(sites_[group.sites[0]].domain), shape) &&
          admit_stage(groups_[index], sites_, {}, shape, problem_.target)) {
        return new_site(index, shape);
      }
    }
    return new_site(new_group(level), shape);
  }

  void write_in_place(NodeId id) {
    const TapeNode& node = tape_[id];
    for (Use& use : uses_[id]) use.way = Use::Way::load;
    const size_t group = new_group(level_before_readers(id));
    groups_[group].update = {id, node.inputs[0]};
    const Shape part = part_shape(node);
    const size_t site = new_site(group, part);
    const Coordinates at = in_whole(node, spread(sites_[site].domain, part));
    Use value = read_of_input(tape_, id, {site, at}, 1);
    value.pins.clear();
    sites_[site].outputs.push_back({add_use(node.inputs[1], std::move(value)), id, at, "only its part is written"});

    require_stored(node.inputs[0], {site, at}, "a part of it is then written");
    if (hazards_.buffered_values.contains(id)) keep_apart(node.inputs[1], "it reads the array that it is written into");
  }

  /// A primitive's operands are computed inline, at each point of the first one's shape, unless it must read them
  /// whole.
  void place_primitive(NodeId id) {
    const TapeNode& node = tape_[id];
    for (Use& use : uses_[id]) use.way = Use::Way::load;
    const size_t group = new_group(level_before_readers(id));
    groups_[group].primitive = id;
    const bool scatters = node.kind == Kind::scatter;
    const Shape& shape = tape_[node.inputs[scatters ? 1 : 0]].shape;
    const size_t site = new_site(group, shape);
    const auto whole = [&](NodeId operand) { return Use{site, Coordinates(tape_[operand].shape.size())}; };
    for (NodeId operand : node.inputs) {
      if (node.kind == Kind::sort || node.kind == Kind::matmul) {
        while (tape_[operand].kind == Kind::reshape && !problem_.available[operand]) operand = tape_[operand].inputs[0];
        groups_[group].stored_operands.push_back(operand);
        require_stored(operand, whole(operand), "a primitive reads it whole");
      } else if (scatters && operand == node.inputs[0]) {
        // The copy is made only if something else still needs the old values.
        if (!problem_.available[operand] && !hazards_.copied_bases.contains(id) && !wanted_.contains(operand))
          operand = tape_[operand].inputs[0];
        groups_[group].update = {id, operand};
        require_stored(operand, whole(operand), "values are then scattered into it");
      } else {
        const Coordinates at = broadcast(spread(sites_[site].domain, shape), tape_[operand].shape);
        sites_[site].operands.push_back(add_use(operand, {site, at}));
        if (!scatters && operand == node.inputs[0] && scan_should_store(problem_, operand))
          keep_apart(operand, "it is costly, and a scan would compute it twice");
      }
    }
  }

  /// An alarm joins the newest kernel of its input's shape, which is most often the one that uses the same indices.
  void place_alarm(NodeId id) {
    const NodeId input = tape_[id].inputs[0];
    const Shape& shape = tape_[input].shape;
    const auto suits = [&](const Group& group) {
      return problem_.fuse && !group.is_closed() && shape_of(sites_[group.sites[0]].domain) == squeezed(shape);
    };
    const auto group = std::find_if(groups_.rbegin(), groups_.rend(), suits);
    const size_t site = group != groups_.rend() ? group->sites[0] : new_site(new_group(deepest_level_), shape);
    const UseId value = add_use(input, {site, spread(sites_[site].domain, shape)});
    sites_[site].outputs.push_back({value, id, {0}, "it is raised by a bad value"});
  }

  /// Has an earlier kernel store the node.
  void keep_apart(NodeId id, const char* reason) {
    kept_apart_.insert(id);
    wanted_.emplace(id, reason);
  }

  /// The use puts that kernel before the site's.
  void require_stored(NodeId id, Use use, const char* reason) {
    add_use(id, std::move(use));
    keep_apart(id, reason);
  }

  UseId own_use(NodeId id, size_t site) {
    uses_[id].push_back({site, spread(sites_[site].domain, tape_[id].shape)});
    return {id, uses_[id].size() - 1};
  }

  std::vector<Use*> uses_in(NodeId id, size_t group) {
    std::vector<Use*> found;
    for (Use& use : uses_[id]) {
      if (sites_[use.site].group == group) found.push_back(&use);
    }
    return found;
  }

  std::optional<size_t> sole_group(NodeId id) {
    const size_t group = sites_[uses_[id][0].site].group;
    return uses_in(id, group).size() == uses_[id].size() ? std::optional(group) : std::nullopt;
  }

  int level_before_readers(NodeId id) {
    if (!problem_.fuse) return static_cast<int>(tape_.size() - id);  // the program's own order holds the least memory
    int level = 0;
    // A small reading of a large array is taken in its turn, so that the array need not outlive its other readers.
    if (uses_[id].empty() && 16 * tape_[id].size() <= problem_.estimates[id].source_size) level = deepest_level_;
    for (const Use& use : uses_[id]) level = std::max(level, groups_[sites_[use.site].group].level + 1);
    return level;
  }

  bool streams(size_t group) const { return groups_[group].sites.size() > 1; }

  std::vector<Var> new_vars(size_t group, const Shape& shape) {
    std::vector<Var> vars;
    for (const int64_t extent : squeezed(shape)) vars.push_back(groups_[group].builder->var(extent));
    return vars;
  }

  size_t new_site(size_t group, const Shape& shape) {
    sites_.push_back({group, new_vars(group, shape)});
    groups_[group].sites.push_back(sites_.size() - 1);
    return sites_.size() - 1;
  }

  size_t new_group(int level) {
    deepest_level_ = std::max(deepest_level_, level);
    groups_.push_back({level, std::make_shared<Builder>()});
    return groups_.size() - 1;
  }

  const Problem& problem_;
  const Tape& tape_;
  const Hazards& hazards_;
  std::map<NodeId, std::string> wanted_;
  std::set<NodeId> kept_apart_, under_reduction_;
  int deepest_level_ = 0;
  std::vector<Group> groups_;
  std::vector<Site> sites_;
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
  for (size_t index = 0; index < placement.groups.size(); ++index) {
    const Group& group = placement.groups[index];
    if (!group.update) continue;
    const auto [id, base] = *group.update;
    const TapeNode& update = problem.tape[id];
    if (problem.tape[base].survives || problem.wanted.contains(base) || problem.needed_later[base]) {
      hazards.copied_bases.insert(id);
    }
    for (const Use& use : placement.uses.at(base)) {
      const Site& site = placement.sites[use.site];
      if (site.group != index && placement.groups[site.group].level <= group.level) {
        hazards.copied_bases.insert(id);
      } else if (site.group == index && group.primitive) {
        if (operands_load(placement, site.operands, base)) hazards.copied_bases.insert(id);
      } else if (site.group == index && write_may_disturb(update, site, use)) {
        (update.inputs[1] == base ? hazards.copied_bases : hazards.buffered_values).insert(id);
      }
    }
  }
}

}  // namespace

NodeId Placement::owner(size_t group) const {
  return groups[group].primitive ? *groups[group].primitive : sites[groups[group].sites[0]].outputs[0].node;
}

std::vector<size_t> Placement::schedule() const {
  std::vector<size_t> order(groups.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return groups[a].level > groups[b].level; });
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
