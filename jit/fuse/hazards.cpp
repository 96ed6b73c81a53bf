#include "fuse/hazards.hpp"

#include "base/containers.hpp"
#include "fuse/reads.hpp"

namespace sinter::jit {
namespace {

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

/// The parameter that an index starts from, if it is no more than that and a distance within its slices.
const Parameter* parameter_of(const Index& index) {
  for (const Index::Summand& term : index.terms()) {
    const Parameter& parameter = term.atom->parameter;
    if (term.atom->kind == Atom::Kind::parameter && term.factor == 1 &&
        (index - Index(term)).range().within(0, parameter.width - 1)) {
      return &parameter;
    }
  }
  return nullptr;
}

/// Whether no value of one coordinate is a value of the other.
bool lie_apart(Index a, Index b) {
  const Parameter* p = parameter_of(a);
  const Parameter* q = parameter_of(b);
  if (p != nullptr && q != nullptr && p->extent == q->extent) {
    if (p->number != q->number) return true;
    const Index start(*p);
    a = a - start;
    b = b - start;
  }
  return a.range().high < b.range().low || b.range().high < a.range().low;
}

/// Whether a write in place could change what `use` reads from the same buffer.
bool write_may_disturb(const TapeNode& update, const LoopNest& nest, const Use& use) {
  const Coordinates written = in_whole(update, spread(nest.domain, part_shape(update)));
  if (use.at == written && use.reductions.empty()) return false;
  for (size_t axis = 0; axis < written.size(); ++axis) {
    const Index phase = mod(use.at[axis] - update.start(axis), update.rules()[axis].step);
    // A read out of range is clamped or lands in another row, so only one in range is known to be apart.
    const bool apart = lie_apart(written[axis], use.at[axis]) || (phase.is_constant() && phase.constant() != 0);
    if (apart && use.at[axis].range().within(0, update.shape[axis] - 1)) return false;
  }
  return true;
}

/// Each use that a small view makes of its input, and that view.
std::map<const Use*, NodeId> small_reads(const Placement& placement) {
  std::map<const Use*, NodeId> views;
  for (const auto& [id, uses] : placement.uses) {
    const TapeNode& node = placement.tape[id];
    if (!node.is<ops::View>() || 8 * node.size() > placement.tape[node.inputs[0]].size()) continue;
    for (const Use& use : uses) {
      if (use.way == Use::Way::compute) views[&placement[use.operands[0]]] = id;
    }
  }
  return views;
}

/// One early read often makes the step before need one too. To find those one at a time would take a placement for each
/// step, so all that other kernels read between the writes to an array is then stored.
void spread_early_reads(const Placement& placement, const std::map<const Use*, NodeId>& views, Hazards& hazards) {
  std::map<NodeId, NodeId> first_version;
  for (const auto& [id, uses] : placement.uses) {
    const TapeNode& node = placement.tape[id];
    first_version[id] =
        node.is<ops::Update>() && first_version.contains(node.inputs[0]) ? first_version[node.inputs[0]] : id;
  }
  std::set<NodeId> arrays;
  for (const auto& [view, write] : hazards.early_reads) arrays.insert(first_version[write]);
  for (size_t index = 0; index < placement.fusions.size(); ++index) {
    const Fusion& fusion = placement.fusions[index];
    for (const auto& [last, base] : fusion.updates) {
      const NodeId write = fusion.first_write(last);
      if (!arrays.contains(first_version[write])) continue;
      for (const Use& use : placement.uses.at(base)) {
        if (placement.fusion_of(use) != index && views.contains(&use)) hazards.early_reads[views.at(&use)] = write;
      }
    }
  }
}

}  // namespace

bool parts_lie_apart(const TapeNode& one, const TapeNode& other) {
  for (size_t axis = 0; axis < one.shape.size(); ++axis) {
    const auto along = [&](const TapeNode& update) {
      const AxisRule& rule = update.rules()[axis];
      return update.start(axis) + Index(Var{0, {0, rule.count - 1}}) * rule.step;
    };
    if (lie_apart(along(one), along(other))) return true;
  }
  return false;
}

void find_hazards(const Problem& problem, const Placement& placement, Hazards& hazards) {
  const std::map<const Use*, NodeId> views = small_reads(placement);
  const std::map<NodeId, NodeId> tried = hazards.early_reads;
  for (size_t index = 0; index < placement.fusions.size(); ++index) {
    const Fusion& fusion = placement.fusions[index];
    for (const auto& [last, base] : fusion.updates) {
      const NodeId id = fusion.first_write(last);
      const TapeNode& update = problem.tape[id];
      if (problem.tape[base].survives || problem.wanted.contains(base) || problem.needed_later[base]) {
        hazards.copied_bases.insert(id);
      }
      for (const Use& use : placement.uses.at(base)) {
        const LoopNest& nest = placement.nests[use.nest];
        if (nest.fusion != index && placement.fusions[nest.fusion].level <= fusion.level) {
          // Storing the little that is read is cheaper than copying all, if that then comes in time.
          if (const auto view = views.find(&use); view != views.end() && !tried.contains(view->second)) {
            hazards.early_reads[view->second] = id;
          } else {
            hazards.copied_bases.insert(id);
          }
        } else if (nest.fusion == index && fusion.primitive) {
          if (operands_load(placement, nest.operands, base)) hazards.copied_bases.insert(id);
        } else if (nest.fusion == index && fusion.is_recurrence) {
          if (operands_load(placement, placement.uses.at(update.inputs[0])[0].operands, base))
            hazards.copied_bases.insert(id);
        } else if (nest.fusion == index && any_of(fusion.writes, [&](NodeId write) {
                     return write_may_disturb(problem.tape[write], nest, use);
                   })) {
          std::set<NodeId>& cure = fusion.writes.size() > 1   ? hazards.lone_writes
                                   : update.inputs[1] == base ? hazards.copied_bases
                                                              : hazards.buffered_values;
          cure.insert(fusion.writes.begin(), fusion.writes.end());
        }
      }
    }
  }
  if (!tried.empty() && hazards.early_reads != tried) spread_early_reads(placement, views, hazards);
}

}  // namespace sinter::jit
