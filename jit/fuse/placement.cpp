#include "fuse/placement.hpp"

#include <algorithm>
#include <numeric>

#include "base/containers.hpp"
#include "fuse/reads.hpp"

namespace sinter::jit {

NodeId Fusion::holder_of(NodeId id) const {
  for (const auto& [receiver, donor] : updates) {
    if (receiver == id) return donor;
  }
  return id;
}

std::vector<Use*> Placement::uses_in(NodeId id, size_t fusion) {
  std::vector<Use*> found;
  for (Use& use : uses[id]) {
    if (nests[use.nest].fusion == fusion) found.push_back(&use);
  }
  return found;
}

std::optional<size_t> Placement::sole_fusion(NodeId id) {
  const size_t fusion = nests[uses[id][0].nest].fusion;
  return uses_in(id, fusion).size() == uses[id].size() ? std::optional(fusion) : std::nullopt;
}

UseId Placement::add_use(NodeId id, Use use) {
  if (tape[id].is_number()) use.pins.clear();
  if (!tape[id].only_moves_indices()) follow_pins(use, nests[use.nest], tape[id].shape);
  std::vector<Use>& own = uses[id];
  for (size_t index = 0; index < own.size(); ++index) {
    Use& known = own[index];
    if (known.nest != use.nest || known.at != use.at || known.pins != use.pins) continue;
    known.gathers = std::max(known.gathers, use.gathers);
    known.stepped = known.stepped || use.stepped;
    if (use.reductions.size() > known.reductions.size()) known.reductions = use.reductions;
    return {id, index};
  }
  own.push_back(std::move(use));
  return {id, own.size() - 1};
}

UseId Placement::own_use(NodeId id, size_t nest) {
  uses[id].push_back({nest, spread(nests[nest].domain, tape[id].shape)});
  return {id, uses[id].size() - 1};
}

std::vector<Var> Placement::new_vars(size_t fusion, const Shape& shape) {
  std::vector<Var> vars;
  for (const int64_t extent : squeezed(shape)) vars.push_back(fusions[fusion].builder->var(extent));
  return vars;
}

size_t Placement::new_nest(size_t fusion, const Shape& shape) {
  nests.push_back({fusion, new_vars(fusion, shape)});
  fusions[fusion].nests.push_back(nests.size() - 1);
  return nests.size() - 1;
}

std::map<NodeId, std::string> Placement::outputs(size_t fusion) const {
  std::map<NodeId, std::string> stored;
  if (fusions[fusion].primitive) stored[*fusions[fusion].primitive] = "it is a primitive";
  for (const Donation& update : fusions[fusion].updates) stored.emplace(update.receiver, "it is written in parts");
  for (const size_t nest : fusions[fusion].nests) {
    for (const LoopNest::Output& output : nests[nest].outputs) stored[output.node] = output.reason;
  }
  return stored;
}

std::optional<NodeId> Placement::last_stage(size_t fusion) const {
  std::optional<NodeId> last;
  for (const size_t nest : fusions[fusion].nests) {
    if (const std::optional<UseId>& staged = nests[nest].staged) last = std::max(last.value_or(0), staged->node);
  }
  return last;
}

std::vector<std::vector<NodeId>> Placement::computed() const {
  std::vector<std::vector<NodeId>> nodes(fusions.size());
  for (const auto& [id, own] : uses) {
    for (const Use& use : own) {
      std::vector<NodeId>& list = nodes[fusion_of(use)];
      if (use.way == Use::Way::compute && (list.empty() || list.back() != id)) list.push_back(id);
    }
  }
  return nodes;
}

std::vector<size_t> Placement::order() const {
  std::vector<size_t> order(fusions.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return fusions[a].level > fusions[b].level; });
  return order;
}

}  // namespace sinter::jit
