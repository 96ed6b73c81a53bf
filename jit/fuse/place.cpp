#include "fuse/place.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/containers.hpp"
#include "fuse/costs.hpp"
#include "fuse/hazards.hpp"
#include "fuse/loops.hpp"
#include "fuse/reads.hpp"
#include "fuse/reductions.hpp"
#include "fuse/stages.hpp"
#include "ir/kernel_ir.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

class Placer {
 public:
  Placer(const Problem& problem, const Hazards& hazards)
      : problem_(problem), tape_(problem.tape), hazards_(hazards), wanted_(problem.wanted) {}

  Placement run() {
    for (const auto& [id, reason] : wanted_) placed_.uses[id];
    // Every reader of a node comes after it, so going backwards meets a node when all its uses are known.
    for (auto entry = placed_.uses.end(); entry != placed_.uses.begin();) place_node((--entry)->first);
    if (problem_.target.gpu_schedules) stage_shared_loads(problem_, placed_);
    return std::move(placed_);
  }

 private:
  void place_node(NodeId id) {
    const TapeNode& node = tape_[id];
    const Estimate& estimate = problem_.estimates[id];
    std::vector<Use>& uses = placed_.uses[id];
    if (const auto write = hazards_.early_reads.find(id);
        write != hazards_.early_reads.end() && !hazards_.copied_bases.contains(write->second)) {
      keep_apart(id, "it is read from an array that is then written");
    }
    if (problem_.available[id]) {
      for (Use& use : uses) use.way = Use::Way::load;
    } else if (node.is<ops::Result>()) {
      placed_.uses[node.inputs[0]];  // it is placed with its loop
      return;
    } else if (node.is<ops::Loop>()) {
      return place_loop(id);
    } else if (node.is_primitive()) {
      place_primitive(id);
    } else if (node.is<ops::Assert>()) {
      place_assertion(id);
    } else if (estimate.in_place && !hazards_.copied_bases.contains(id)) {
      write_in_place(id);
    } else if (const auto wanted = wanted_.find(id); wanted != wanted_.end()) {
      store(id, wanted->second);
    } else if (!problem_.fuse && !node.only_moves_indices() && !node.is_number() && !estimate.is_summed_in_tiles) {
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
    if (is_long_reduction(tape_, id)) return fuse_long_reduction(problem_, placed_, id, under_reduction_.contains(id));
    Choice choice = inline_or_store(problem_, placed_, id, placed_.uses[id]);
    for (const Use& use : placed_.uses[id])
      placed_.fusions[placed_.fusion_of(use)].has_inner_loop |= choice.unrolls_planes;
    return stage_if_better(problem_, placed_, id, choice.cost) ? std::nullopt : std::move(choice.reason_to_store);
  }

  void read_inputs(UseId id) {
    const TapeNode& node = tape_[id.node];
    Use& use = placed_.uses[id.node][id.index];
    if (node.is<ops::Reduce>()) {
      use.bound = reduction_vars(problem_, placed_, id.node, use);
      placed_.fusions[placed_.fusion_of(use)].has_inner_loop |= is_long_reduction(tape_, id.node);
      placed_.fusions[placed_.fusion_of(use)].has_contraction |= is_contraction(tape_, id.node);
    } else if (problem_.estimates[id.node].writes_plane) {
      placed_.fusions[placed_.fusion_of(use)].has_inner_loop |= !placed_.is_pipeline(placed_.fusion_of(use));
    } else if (node.is<ops::Gather>()) {
      use.bound = {placed_.fusions[placed_.fusion_of(use)].builder->var(gathered_extent(tape_, id.node))};
    }
    for (size_t input = 0; input < node.inputs.size(); ++input) {
      if (node.is<ops::Reduce>() || under_reduction_.contains(id.node)) under_reduction_.insert(node.inputs[input]);
      use.operands.push_back(placed_.add_use(node.inputs[input], read_of_input(tape_, id.node, use, input)));
    }
  }

  void store(NodeId id, const std::string& reason) {
    const TapeNode& node = tape_[id];
    if (is_long_reduction(tape_, id) && ride_on_operand(id, reason)) return;
    const size_t readers = placed_.uses[id].size();
    std::optional<UseId> value = problem_.fuse ? fuse_with_first_reader(id) : std::nullopt;
    for (size_t index = 0; index < readers; ++index) {
      Use& use = placed_.uses[id][index];
      if (!value || placed_.fusion_of(use) != placed_.fusion_of(placed_[*value])) use.way = Use::Way::load;
    }
    if (!value) {
      value = placed_.own_use(id, nest_for(id, level_before_readers(id)));
      under_reduction_.erase(id);
    }
    const Use& use = placed_.uses[id][value->index];
    placed_.nests[use.nest].outputs.push_back({*value, id, spread(placed_.nests[use.nest].domain, node.shape), reason});
  }

  /// A reduction of a whole array needs no pass of its own, if some of that array has to be made and stored anyway. And
  /// only so can a window slide under it.
  bool ride_on_operand(NodeId id, const std::string& reason) {
    const NodeId operand = tape_[id].inputs[0];
    const Shape& shape = tape_[operand].shape;
    const bool by_columns = may_ride_on_rows(problem_, id);
    const int level = level_before_readers(id);
    const bool is_spared = problem_.estimates[operand].follows_stencil || has_stored_part(operand, level);
    if (!by_columns && !(is_spared && may_ride(problem_, id))) return false;
    for (Use& use : placed_.uses[id]) use.way = Use::Way::load;
    size_t nest = nest_for(operand, level);
    const size_t fusion = placed_.nests[nest].fusion;
    if (by_columns && (placed_.is_pipeline(fusion) || placed_.fusions[fusion].has_contraction))
      nest = placed_.new_nest(new_fusion(level), shape);
    const std::vector<Var>& domain = placed_.nests[nest].domain;
    const UseId value = placed_.add_use(operand, {nest, spread(domain, shape)});
    placed_.nests[nest].outputs.push_back({value, id, spread({domain.back()}, tape_[id].shape), reason, true});
    placed_.fusions[placed_.nests[nest].fusion].has_inner_loop |= by_columns;
    placed_.fusions[placed_.nests[nest].fusion].notes.push_back(
        fmt::format("reduces {} as its operand is made", describe(tape_, id)));
    return true;
  }

  /// Whether another kernel or the program needs the node, or a value of its shape just under it. A reduction of all of
  /// it at this level does not, since the two can share a loop.
  bool has_stored_part(NodeId id, int level, int depth = 0) const {
    constexpr int deepest = 3;
    const TapeNode& node = tape_[id];
    if (problem_.available[id] || !node.is<ops::Map>()) return false;
    const auto is_beside = [&](const Use& use) {
      return placed_.nests[use.nest].domain.empty() && !use.reductions.empty() &&
             placed_.fusions[placed_.fusion_of(use)].level == level;
    };
    const auto uses = placed_.uses.find(id);
    if (wanted_.contains(id) || (uses != placed_.uses.end() && !all_of(uses->second, is_beside)))
      return !kept_apart_.contains(id);
    return depth < deepest && any_of(node.inputs, [&](NodeId input) {
             return tape_[input].shape == node.shape && has_stored_part(input, level, depth + 1);
           });
  }

  /// A value that must be stored can still be computed by the first kernel that reads it, and stored on the way.
  std::optional<UseId> fuse_with_first_reader(NodeId id) {
    const std::vector<Use>& uses = placed_.uses[id];
    const int level = level_before_readers(id) - 1;
    std::set<size_t> first;
    for (const Use& use : uses) {
      if (placed_.fusions[placed_.fusion_of(use)].level == level) first.insert(placed_.fusion_of(use));
    }
    if (first.size() != 1 || kept_apart_.contains(id)) return std::nullopt;
    const size_t fusion = *first.begin();
    if (placed_.fusions[fusion].is_closed() && (!scatters_as_map(fusion) || tape_[id].is<ops::Reduce>()))
      return std::nullopt;
    const std::vector<Use*> readers = placed_.uses_in(id, fusion);
    const UseId sole{id, static_cast<size_t>(readers[0] - uses.data())};
    const LoopNest& own = placed_.nests[readers[0]->nest];
    if (!has_room_for(fusion, id)) return std::nullopt;
    if (readers.size() == 1 && reduces_rows_of(problem_, own, id, *readers[0])) return sole;
    const bool is_reduction = tape_[id].is<ops::Reduce>();
    if (is_reduction && (placed_.is_pipeline(fusion) || under_reduction_.contains(id))) return std::nullopt;
    if (readers.size() == 1 && reads_own_element(*readers[0], own, tape_[id].shape)) return sole;
    if (is_reduction || problem_.estimates[id].thins) return std::nullopt;
    const double spared = cost_of_launch(problem_.target) + cost_of_bytes(tape_[id].bytes(), problem_.target);
    const std::optional<size_t> nest = stage(problem_, placed_, id, fusion, spared);
    return nest ? placed_.nests[*nest].staged : std::nullopt;
  }

  /// A contraction shares its kernel with no other long reduction, and with no loop.
  bool has_room_for(size_t fusion, NodeId id) const {
    if (is_contraction(tape_, id)) return !placed_.fusions[fusion].has_inner_loop;
    return !placed_.fusions[fusion].has_contraction || !is_long_reduction(tape_, id);
  }

  /// Whether it is a scatter with an item for each element, which has too many places for counters of its own.
  bool scatters_as_map(size_t fusion) const {
    const std::optional<NodeId> id = placed_.fusions[fusion].primitive;
    return problem_.target.gpu_schedules && id && tape_[*id].is<ops::Scatter>() &&
           tape_[*id].bytes() > tuning::histogram_bytes.gpu;
  }

  /// A loop nest of the node's shape that runs at `level`: one that is there already, if any.
  size_t nest_for(NodeId id, int level) {
    const Shape shape = squeezed(tape_[id].shape);
    for (size_t index = 0; problem_.fuse && index < placed_.fusions.size(); ++index) {
      const Fusion& fusion = placed_.fusions[index];
      if (fusion.level != level || fusion.is_closed() || !has_room_for(index, id)) continue;
      if (placed_.is_pipeline(index) && tape_[id].is<ops::Reduce>()) continue;
      for (const size_t nest : fusion.nests) {
        // Only a loop nest that nothing reads can take in more, since it comes after every stage.
        if (!placed_.nests[nest].staged && shape_of(placed_.nests[nest].domain) == shape && nest == fusion.nests[0])
          return nest;
      }
      if (!problem_.estimates[id].follows_stencil || !placed_.is_pipeline(index)) continue;
      if (const std::optional<size_t> nest = join_pipeline(problem_, placed_, index, shape)) return *nest;
    }
    return placed_.new_nest(new_fusion(level), shape);
  }

  /// The kernel of the next write to the array, if that can make this one too.
  std::optional<size_t> next_write_to_join(NodeId id) {
    const std::vector<Use>& uses = placed_.uses[id];
    if (!problem_.fuse || uses.size() != 1 || problem_.estimates[id].readers != 1) return std::nullopt;
    if (tape_[id].survives || problem_.wanted.contains(id) || problem_.needed_later[id]) return std::nullopt;
    if (hazards_.lone_writes.contains(id)) return std::nullopt;
    const size_t fusion = placed_.fusion_of(uses[0]);
    const std::vector<NodeId>& writes = placed_.fusions[fusion].writes;
    const auto suits = [&](NodeId later) {
      return squeezed(part_shape(tape_[later])) == squeezed(part_shape(tape_[id])) &&
             parts_lie_apart(tape_[later], tape_[id]);
    };
    const bool is_next = !writes.empty() && tape_[writes.back()].inputs[0] == id;
    if (!is_next || std::ssize(writes) >= tuning::short_reduction || !all_of(writes, suits)) return std::nullopt;
    return fusion;
  }

  void write_in_place(NodeId id) {
    const TapeNode& node = tape_[id];
    const Shape part = part_shape(node);
    std::optional<size_t> fusion = next_write_to_join(id);
    if (fusion) {
      placed_.uses[id].clear();
      placed_.fusions[*fusion].updates[0].donor = node.inputs[0];
    } else {
      for (Use& use : placed_.uses[id]) use.way = Use::Way::load;
      fusion = new_fusion(level_before_readers(id));
      placed_.fusions[*fusion].updates = {{id, node.inputs[0]}};
      placed_.new_nest(*fusion, part);
    }
    Fusion& own = placed_.fusions[*fusion];
    own.writes.push_back(id);
    const size_t nest = own.nests[0];
    const Coordinates at = in_whole(node, spread(placed_.nests[nest].domain, part));
    Use value = read_of_input(tape_, id, {nest, at}, 1);
    value.pins.clear();
    placed_.nests[nest].outputs.push_back(
        {placed_.add_use(node.inputs[1], std::move(value)), own.writes[0], at, "only its part is written"});

    require_stored(node.inputs[0], {nest, at}, "a part of it is then written");
    if (hazards_.buffered_values.contains(id)) keep_apart(node.inputs[1], "it reads the array that it is written into");
  }

  /// A primitive's operands are computed inline, at each point of the first one's shape, unless it must read them
  /// whole.
  void place_primitive(NodeId id) {
    const TapeNode& node = tape_[id];
    for (Use& use : placed_.uses[id]) use.way = Use::Way::load;
    const size_t fusion = new_fusion(level_before_readers(id));
    placed_.fusions[fusion].primitive = id;
    const bool scatters = node.is<ops::Scatter>();
    const Shape& shape = tape_[node.inputs[scatters ? 1 : 0]].shape;
    const size_t nest = placed_.new_nest(fusion, shape);
    for (NodeId operand : node.inputs) {
      if (node.takes_over_input() && operand == node.inputs[0]) {
        take_over(nest, id, operand, scatters ? "values are then scattered into it" : "a primitive then works in it");
      } else if (node.reads_whole_inputs()) {
        while (tape_[operand].is<ops::Reshape>() && !problem_.available[operand]) operand = tape_[operand].inputs[0];
        placed_.fusions[fusion].stored_operands.push_back(operand);
        require_whole(operand, nest, "a primitive reads it whole");
      } else {
        const Coordinates at = broadcast(spread(placed_.nests[nest].domain, shape), tape_[operand].shape);
        placed_.nests[nest].operands.push_back(placed_.add_use(operand, {nest, at}));
        if (!scatters && operand == node.inputs[0] && scan_should_store(problem_, operand))
          keep_apart(operand, "it is costly, and a scan would compute it twice");
      }
    }
  }

  /// A loop runs once. So its results are placed together, when the uses of all are known.
  void place_loop(NodeId id) {
    const LoopBody& body = body_of(tape_[id]);
    std::vector<NodeId> results;
    for (NodeId result = id + 1; result <= id + body.elements.size(); ++result) {
      if (placed_.uses.contains(result) || problem_.needed_later[result] || body.is_in_memory(result - id - 1))
        results.push_back(result);
    }
    const bool is_wanted =
        any_of(results, [&](NodeId result) { return wanted_.contains(result) || problem_.needed_later[result]; });
    std::optional<Use> use = is_wanted ? std::nullopt : inline_use_of_loop(problem_, placed_, id, results);
    const UseId loop = placed_.add_use(id, use ? std::move(*use) : store_results(id, results));
    for (const NodeId result : results) {
      for (Use& each : placed_.uses[result]) each.operands = {loop};
    }
    Use& own = placed_.uses[id][0];
    Fusion& fusion = placed_.fusions[placed_.fusion_of(own)];
    fusion.has_inner_loop = true;
    fusion.notes.push_back(
        fmt::format("loops over {} steps, with {} in registers", body.step.extent(), body.variables.size()));
    own.bound = {fusion.builder->var(body.step.range)};
    for (const Var& var : body.reduced) own.bound.push_back(fusion.builder->var(var.range));
    for (Expr read : body.reads) {
      const NodeId input = tape_[id].inputs[read->as<forms::StageRead>().stage];
      own.operands.push_back(placed_.add_use(input, read_by_loop(body, own, read)));
      under_reduction_.insert(input);
    }
    for (const size_t input : body.gathered) require_whole(tape_[id].inputs[input], own.nest, "a loop gathers from it");
  }

  /// Returns the use of the loop that does so.
  Use store_results(NodeId id, const std::vector<NodeId>& results) {
    const LoopBody& body = body_of(tape_[id]);
    int level = 0;
    for (const NodeId result : results) level = std::max(level, level_before_readers(result));
    const size_t fusion = new_fusion(level);
    placed_.fusions[fusion].is_recurrence = body.is_recurrence();
    const size_t nest = placed_.new_nest(fusion, tape_[id].shape);
    const Coordinates line = spread(placed_.nests[nest].domain, tape_[id].shape);
    for (const NodeId result : results) {
      const size_t state = result - id - 1;
      std::vector<Use>& uses = placed_.uses[result];
      for (Use& use : uses) use.way = Use::Way::load;
      if (body.is_in_memory(state)) take_over(nest, result, tape_[id].inputs[state], "a loop then writes parts of it");
      for (const LoopBody::Element& element : body.elements[state]) {
        Coordinates at = element.at;
        for (Index& index : at) index = body.placed(index, {body.step}, line);
        uses.push_back({nest, at});
        placed_.nests[nest].outputs.push_back({{result, uses.size() - 1}, result, at, "a loop ends with it"});
      }
    }
    return {nest, line};
  }

  /// An assertion joins the newest kernel of its input's shape, which is most often the one that uses the same indices.
  void place_assertion(NodeId id) {
    const NodeId input = tape_[id].inputs[0];
    const Shape& shape = tape_[input].shape;
    const auto suits = [&](const Fusion& fusion) {
      return problem_.fuse && !fusion.is_closed() && shape_of(placed_.nests[fusion.nests[0]].domain) == squeezed(shape);
    };
    const auto fusion = std::find_if(placed_.fusions.rbegin(), placed_.fusions.rend(), suits);
    const size_t nest =
        fusion != placed_.fusions.rend() ? fusion->nests[0] : placed_.new_nest(new_fusion(deepest_level_), shape);
    const UseId value = placed_.add_use(input, {nest, spread(placed_.nests[nest].domain, shape)});
    placed_.nests[nest].outputs.push_back({value, id, {0}, "it is raised by a bad value"});
  }

  /// Has an earlier kernel store the node.
  void keep_apart(NodeId id, const char* reason) {
    kept_apart_.insert(id);
    wanted_.emplace(id, reason);
  }

  /// The use puts that kernel before the loop nest's.
  void require_stored(NodeId id, Use use, const char* reason) {
    placed_.add_use(id, std::move(use));
    keep_apart(id, reason);
  }

  void require_whole(NodeId id, size_t nest, const char* reason) {
    require_stored(id, {nest, Coordinates(tape_[id].shape.size())}, reason);
  }

  /// Has the loop nest make the node by writing into `copy`. That is made only if something else still needs the values
  /// that it copies.
  void take_over(size_t nest, NodeId id, NodeId copy, const char* reason) {
    std::vector<Donation>& updates = placed_.fusions[placed_.nests[nest].fusion].updates;
    const NodeId original = tape_[copy].inputs[0];
    const bool is_taken = any_of(updates, [&](const Donation& update) { return update.donor == original; });
    const bool copies =
        problem_.available[copy] || hazards_.copied_bases.contains(id) || wanted_.contains(copy) || is_taken;
    updates.push_back({id, copies ? copy : original});
    require_whole(updates.back().donor, nest, reason);
  }

  int level_before_readers(NodeId id) {
    if (!problem_.fuse) return static_cast<int>(tape_.size() - id);  // the program's own order holds the least memory
    int level = 0;
    // A small result of a large array is taken in its turn, so that the array need not outlive its other readers.
    if (placed_.uses[id].empty() && 16 * tape_[id].size() <= problem_.estimates[id].source_size) level = deepest_level_;
    for (const Use& use : placed_.uses[id]) level = std::max(level, placed_.fusions[placed_.fusion_of(use)].level + 1);
    return level;
  }

  size_t new_fusion(int level) {
    deepest_level_ = std::max(deepest_level_, level);
    placed_.fusions.push_back({level, std::make_shared<Builder>()});
    return placed_.fusions.size() - 1;
  }

  const Problem& problem_;
  const Tape& tape_;
  const Hazards& hazards_;
  std::map<NodeId, std::string> wanted_;
  std::set<NodeId> kept_apart_, under_reduction_;

  int deepest_level_ = 0;
  Placement placed_{tape_};
};

}  // namespace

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
