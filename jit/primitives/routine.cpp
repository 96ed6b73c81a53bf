// Shares out the pieces of a routine: one for each item of a GPU, and a stretch of them for each item of a CPU.

#include "primitives/primitives.hpp"
#include "tuning.hpp"

namespace sinter::jit {

void add_routine(Workshop& shop, const Tape& tape, const Fusion& fusion) {
  using statements::Call;
  const TapeNode& node = tape[*fusion.primitive];
  const auto& routine = node.as<ops::Routine>();
  const Target& target = shop.target;

  const BufferId result = routine.is_in_place ? fusion.updates[0].donor : *fusion.primitive;
  Call call{routine.function, routine.element, routine.lanes, {Call::Pointer{shop.memory(result, node.type), true}}};
  for (const NodeId operand : fusion.stored_operands)
    call.arguments.emplace_back(Call::Pointer{shop.memory(operand, tape[operand].type)});
  for (const int64_t size : routine.sizes) call.arguments.emplace_back(Call::Size{size});
  for (const int64_t literal : routine.literals)
    call.arguments.emplace_back(Call::Literal{static_cast<uint64_t>(literal)});
  call.instructions = static_cast<double>(routine.instructions_per_piece);

  shop.add_kernel(false, [&](TreeBuilder& tree) {
    const auto take = [&](const Index& first, const Index& end) {
      call.arguments.insert(call.arguments.begin(), {first, end});
      tree.add(call);
    };
    if (target.gpu_schedules) {
      const int64_t items = std::min<int64_t>(tuning::gpu_group, target.max_group_size);
      const Var piece = shop.builder->var(round_up(routine.pieces, items) + 1);
      tree.let(piece, Index(tree.groups(ceil_div(routine.pieces, items))) * items + tree.items(items));
      tree.when(shop.builder->less(piece, routine.pieces), [&] { take(piece, Index(piece) + 1); });
    } else {
      const int64_t each = std::max(ceil_div(routine.pieces, tuning::cpu_items_per_unit * target.compute_units),
                                    ceil_div(tuning::cpu_work_per_item, routine.instructions_per_piece));
      const statements::Tile tile = tree.tile(tree.grid({ceil_div(routine.pieces, each)})[0], each, routine.pieces);
      take(tile.begin, tile.end);
    }
    return tree.finish(std::string("the routine ") + routine.function);
  });
}

}  // namespace sinter::jit
