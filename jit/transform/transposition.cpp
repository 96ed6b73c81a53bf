#include "transform/transposition.hpp"

#include <cstdlib>

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// A CPU's tile is as large for any load as for one of four bytes, and a GPU's half as wide, or what local memory
/// holds.
int64_t tile_side(const Stage& stage, const Transposition& found, const Target& target) {
  int64_t bytes = 0;
  for (Expr load : found.loads) bytes += size_of(load->type);
  int64_t side = tuning::longest_tile_side(target);
  if (!target.gpu_schedules) return bytes <= 4 ? side : side / 2;
  const bool is_ragged = std::min(found.across.extent(), found.down.extent()) < 2 * side;
  if (bytes > 4 || is_ragged || 8 * text_size(stage.roots()) > tuning::gpu_item_text) side /= 2;
  return side * (side + 1) * bytes <= target.local_memory_bytes * 3 / 4 ? side : tuning::shortest_tile_side;
}

}  // namespace

bool runs_along(Expr load, const Var& along, const Var& other) {
  const Index& index = load->indices[0];
  return index.linear_in(along) && index.linear_in(other) && index.stride(along) == 1 &&
         std::abs(index.stride(other)) >= tuning::shortest_tile_side;
}

std::optional<Transposition> find_transposition(const Stage& stage, const Var& across, const Var& down,
                                                const Target& target) {
  constexpr size_t max_tiles = 4;  // of the shortest side, as many doubles fit the least local memory
  if (std::min(across.extent(), down.extent()) < tuning::shortest_tile_side) return std::nullopt;
  if (target.gpu_schedules && target.max_group_size < tuning::shortest_tile_side * tuning::shortest_tile_side)
    return std::nullopt;
  VarSet stepped;
  for (Expr loop : find_all<forms::Loop>(stage.roots())) stepped.add(loop->axes[0].var);
  Transposition found{across, down, find_all<forms::Load>(stage.roots()), 0};
  std::erase_if(found.loads, [&](Expr load) { return load->free.meets(stepped) || !runs_along(load, down, across); });
  if (found.loads.empty()) return std::nullopt;
  found.loads.resize(std::min(found.loads.size(), max_tiles));
  found.side = tile_side(stage, found, target);
  return found;
}

std::optional<Transposition> find_tiles(const KernelIR& ir, const Target& target) {
  const Stage& stage = ir.stages[0];
  if (!ir.is_specialised || stage.domain.empty() || works_in_place(stage.stores)) return std::nullopt;
  const Var& across = stage.domain.back();
  if (ir.tiled_reduction) return find_transposition(stage, across, *ir.tiled_reduction, target);
  if (!find_all<forms::Reduction>(stage.roots()).empty()) return std::nullopt;
  for (auto down = stage.domain.rbegin() + 1; down != stage.domain.rend(); ++down) {
    if (std::optional<Transposition> found = find_transposition(stage, across, *down, target)) return found;
  }
  return std::nullopt;
}

}  // namespace sinter::jit
