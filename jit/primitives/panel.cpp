// The steps of blocked factorisations that are no products, by the functions of emit/cl/panels.cl and panels_lu.cl. A
// group takes one matrix of the batch, or some columns of one that is solved for.

#include <bit>

#include "base/containers.hpp"
#include "primitives/primitives.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

using statements::Call;

using Work = ops::Panel::Work;

constexpr int64_t widest = ops::Panel::max_width;

/// A few sizes serve all panels, since each is a build.
int64_t group_for(int64_t wanted, const Target& target) {
  if (!target.gpu_schedules) return 1;
  const int64_t size = wanted <= tuning::warp_items  ? tuning::warp_items
                       : wanted <= tuning::gpu_group ? tuning::gpu_group
                                                     : 1024;
  return std::min(size, target.power_of_two_group());
}

/// A call of one of those functions, and its grid.
class PanelKernel {
 public:
  PanelKernel(Workshop& shop, const TapeNode& node, BufferId result)
      : shop_(shop), shape_(node.shape), groups_(shape_[0]), call_{"", node.type, static_cast<int>(shape_[3]), {}} {
    call_.arguments = {Call::Pointer{shop.memory(result, node.type), true}, Call::Size{shape_[1]},
                       Call::Size{shape_[2]}};
  }

  void lu() {
    const int64_t held_rows = 16 / (size_of(call_.type) * call_.lanes);
    items_ = group_for(ceil_div(shape_[2], held_rows), shop_.target);
    if (items_ == 1) return add("factor_lu_alone", "an LU factorisation of a panel");
    share(call_.type, 8 * (widest + 3) * call_.lanes);
    share(DType::u32, items_ + 1);
    share(DType::i32, items_ + 8);
    add(shape_[2] <= held_rows * items_ ? "factor_lu" : "factor_tall_lu", "an LU factorisation of a panel");
  }

  void qr() {
    items_ = group_for(shape_[2] / 2, shop_.target);
    share(call_.type, widest * (widest + 2) * call_.lanes);
    add("factor_qr", "a QR factorisation of a panel");
  }

  void cholesky(const std::vector<NodeId>& operands) {
    by_columns(operands);
    add("factor_cholesky", "some rows of a Cholesky factor");
  }

  void solve(const std::vector<NodeId>& operands, const Shape& triangle, Work work) {
    by_columns(operands);
    append(call_.arguments, {Call::Size{triangle[1]}, Call::Size{triangle[2]}, Call::Size{work == Work::solve_upper},
                             Call::Size{work == Work::solve_unit_lower}});
    add("solve_triangle", "a small triangular solve");
  }

 private:
  void share(DType type, int64_t size) {
    call_.arguments.emplace_back(Call::Pointer{shop_.builder->memory({Memory::Space::group, type, size})});
  }

  /// A group takes some columns, with a few items for each row.
  void by_columns(const std::vector<NodeId>& operands) {
    groups_ *= ceil_div(shape_[2], widest);
    items_ = group_for(4 * shape_[1], shop_.target);
    share(call_.type, round_up(shape_[1], widest / 2) * (2 * widest + 1) * call_.lanes);
    call_.arguments.emplace_back(Call::Literal{static_cast<uint64_t>(items_)});
    for (const NodeId operand : operands)
      call_.arguments.emplace_back(Call::Pointer{shop_.memory(operand, call_.type)});
  }

  void add(const char* function, const char* name) {
    call_.function = function;
    shop_.add_kernel(false, [&](TreeBuilder& tree) {
      call_.arguments.insert(call_.arguments.begin(), Index(tree.groups(groups_)));
      tree.items(items_);
      tree.add(call_);
      return tree.finish(name);
    });
  }

  Workshop& shop_;
  Shape shape_;
  int64_t groups_, items_ = 1;
  Call call_;
};

}  // namespace

void add_panel(Workshop& shop, const Tape& tape, const Fusion& fusion) {
  const TapeNode& node = tape[*fusion.primitive];
  const ops::Panel panel = node.as<ops::Panel>();
  PanelKernel kernel(shop, node, panel.is_in_place() ? fusion.updates[0].donor : *fusion.primitive);
  switch (panel.work) {
    case Work::lu: return kernel.lu();
    case Work::qr: return kernel.qr();
    case Work::cholesky: return kernel.cholesky(fusion.stored_operands);
    default: return kernel.solve(fusion.stored_operands, tape[node.inputs[1]].shape, panel.work);
  }
}

}  // namespace sinter::jit
