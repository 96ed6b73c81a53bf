// The steps of blocked factorisations that are no products, by the functions of emit/cl/panels.cl. A group takes one
// matrix of the batch, or some columns of one that is solved for.

#include <bit>

#include "base/containers.hpp"
#include "primitives/primitives.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

using statements::Call;

/// A few sizes serve all panels, since each is a build.
int64_t group_for(int64_t rows, const Target& target) {
  if (!target.gpu_schedules) return 1;
  const int64_t wanted = rows <= 2 * tuning::warp_items ? tuning::warp_items : rows <= 1024 ? tuning::gpu_group : 1024;
  return std::min(wanted, target.power_of_two_group());
}

}  // namespace

void add_panel(Workshop& shop, const Tape& tape, const Fusion& fusion) {
  using Work = ops::Panel::Work;
  constexpr int64_t widest = ops::Panel::max_width;
  const TapeNode& node = tape[*fusion.primitive];
  const ops::Panel panel = node.as<ops::Panel>();
  const Shape& shape = tape[node.inputs[0]].shape;
  const int64_t parts = shape[3];
  const auto shared = [&](DType type, int64_t size) {
    return Call::Pointer{shop.builder->memory({Memory::Space::group, type, size})};
  };

  const int64_t groups = shape[0] * (panel.is_in_place() ? 1 : ceil_div(shape[2], widest));
  const int64_t items = group_for(panel.is_in_place() ? shape[2] : 8 * shape[1], shop.target);
  Call call{"", node.type, static_cast<int>(parts), {}};
  call.arguments = {
      Call::Pointer{shop.memory(panel.is_in_place() ? fusion.updates[0].donor : *fusion.primitive, node.type), true},
      Call::Size{shape[1]}, Call::Size{shape[2]}};
  const bool is_alone = panel.work == Work::lu && items == 1;
  const int64_t room = panel.is_in_place() ? widest * (widest + 2) : round_up(shape[1], widest / 2) * (2 * widest + 1);
  if (!is_alone) call.arguments.emplace_back(shared(node.type, room * parts));
  for (const NodeId operand : fusion.stored_operands)
    call.arguments.emplace_back(Call::Pointer{shop.memory(operand, node.type)});
  const char* name = "";
  if (panel.solves()) {
    const Shape& triangle = tape[node.inputs[1]].shape;
    append(call.arguments,
           {Call::Size{triangle[1]}, Call::Size{triangle[2]}, Call::Size{panel.work == Work::solve_upper},
            Call::Size{panel.work == Work::solve_unit_lower}});
    std::tie(call.function, name) = std::pair("solve_triangle", "a small triangular solve");
  } else if (panel.work == Work::lu) {
    if (!is_alone) append(call.arguments, {shared(DType::u32, items + 1), shared(DType::i32, items + widest)});
    call.function = is_alone ? "factor_lu_alone" : "factor_lu";
    name = "an LU factorisation of a panel";
  } else if (panel.work == Work::qr) {
    std::tie(call.function, name) = std::pair("factor_qr", "a QR factorisation of a panel");
  } else {
    std::tie(call.function, name) = std::pair("factor_cholesky", "some rows of a Cholesky factor");
  }
  shop.add_kernel(false, [&](TreeBuilder& tree) {
    const Var group = tree.groups(groups);
    tree.items(items);
    call.arguments.insert(call.arguments.begin(), Index(group));
    tree.add(call);
    return tree.finish(name);
  });
}

}  // namespace sinter::jit
