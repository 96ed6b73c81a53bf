#include "transform/contraction.hpp"

#include <bit>

#include "base/containers.hpp"
#include "transform/axes.hpp"
#include "transform/combine.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// The axes of the domain that both factors vary with or neither does, those of just the left one, and of the right.
std::array<std::vector<Var>, 3> sort_axes(const Stage& stage, Expr product) {
  std::array<std::vector<Var>, 3> kinds;
  for (const Var& var : stage.domain) {
    const bool left = product->operands[0]->free.has(var);
    const bool right = product->operands[1]->free.has(var);
    kinds[left == right ? 0 : left ? 1 : 2].push_back(var);
  }
  return kinds;
}

Expr find_sum(const Stage& stage) {
  for (Expr sum : outer_reductions(stage.roots())) {
    if (sum->combiner() != Combiner::sum || !sum->operands[0]->applies(Opcode::multiply)) continue;
    const auto [batch, rows, columns] = sort_axes(stage, sum->operands[0]);
    const auto count = [](const std::vector<Var>& vars) { return element_count(shape_of(vars)); };
    if (suits_tiles(sum->type, count(batch), count(rows), count(columns), count(vars_of(sum->axes)))) return sum;
  }
  return nullptr;
}

}  // namespace

bool suits_tiles(DType type, int64_t batches, int64_t rows, int64_t columns, int64_t depth) {
  const double results = static_cast<double>(rows) * static_cast<double>(columns);
  return size_of(type) >= 4 && std::min(rows, columns) >= tuning::narrowest_product &&
         depth >= tuning::shallowest_product && results >= tuning::warp_items * tuning::shortest_tile_side &&
         results * static_cast<double>(batches) * static_cast<double>(depth) >= tuning::smallest_product;
}

void arrange_contraction(KernelIR& ir, const Target& target) {
  Stage stage = ir.stages[0];
  Expr sum = ir.is_contraction && row_vars(stage).empty() ? find_sum(stage) : nullptr;
  ir.is_contraction = false;
  if (sum == nullptr) return;
  auto [batch, rows, columns] = sort_axes(stage, sum->operands[0]);
  // The stores should run along the columns.
  const auto place = [&](const Var& var) { return std::find(stage.domain.begin(), stage.domain.end(), var); };
  if (place(rows.back()) > place(columns.back())) std::swap(rows, columns);
  stage.domain = batch;
  append(stage.domain, rows);
  append(stage.domain, columns);
  for (const std::vector<Var>& vars : {rows, columns, vars_of(sum->axes)}) flatten_axes(*ir.builder, stage, vars);
  if (find_sum(stage) == nullptr || !ProductTiles(stage, target).fits) return;
  ir.stages[0] = std::move(stage);
  ir.is_contraction = ir.is_specialised = true;
}

Contraction::Contraction(const Stage& stage)
    : rows(stage.domain.end()[-2]),
      columns(stage.domain.back()),
      sum(find_sum(stage)),
      depth(sum->axes[0]),
      left(sum->operands[0]->operands[0]),
      right(sum->operands[0]->operands[1]) {
  if (right->free.has(rows)) std::swap(left, right);
}

bool Contraction::runs_along_depth(Expr factor, const Var& side) const {
  const auto steps_by_one = [](const Index& index, const Var& var) {
    return std::abs(index.substitute(var, 1).range().low - index.substitute(var, 0).range().low) == 1;
  };
  int balance = 0;
  for (Expr load : find_all<forms::Load, forms::Gather, forms::Draw>({factor}))
    balance += int{steps_by_one(load->indices[0], depth.var)} - int{steps_by_one(load->indices[0], side)};
  return balance > 0;
}

Stores Contraction::stores_with(Builder& builder, const Stores& stores, Expr value) const {
  Stores own = stores;
  set_roots(own, replace_reductions(builder, roots_of(stores), [&](Expr old, const ExprNode& /*reduction*/) {
              return old == sum ? Tuple{value} : Tuple();
            }));
  return own;
}

ProductTiles::ProductTiles(const Stage& stage, const Target& target) {
  const Contraction product(stage);
  const int64_t bytes = size_of(product.sum->type);
  const int64_t batches = stage.size() / product.rows.extent() / product.columns.extent();
  const auto tiles = [&] {
    return batches * ceil_div(product.rows.extent(), rows) * ceil_div(product.columns.extent(), columns);
  };
  if (!target.gpu_schedules) {
    rows = item_rows = tuning::cpu_product_rows;
    columns = item_columns = tuning::cpu_product_row_bytes / bytes;
    depth = tuning::cpu_product_depth;
    count = tiles();
    fits = true;
    return;
  }

  const auto side = [](const Var& var, int64_t least) {
    return std::clamp(static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(var.extent()))), least,
                      tuning::gpu_product_side);
  };
  // A warp has 8 items down and 4 across, each with at least 4 x 4 results.
  rows = side(product.rows, 32);
  columns = side(product.columns, 16);
  rows = std::min(rows, tuning::gpu_product_area / columns);
  const auto local_bytes = [&] { return 2 * depth * (rows + columns + 8) * bytes + 1024; };
  for (;;) {
    item_rows = rows >= 64 && rows * columns >= 64 * 64 ? 8 : 4;
    item_columns = columns >= 32 && rows * columns >= 128 * 64 ? 8 : 4;
    // A small tile's step is too short to hide the next one's loads, unless it is deep.
    depth = rows * columns >= tuning::gpu_product_area ? tuning::gpu_product_depth : 4 * tuning::gpu_product_depth;
    while (depth > 4 && (local_bytes() > target.local_memory_bytes || depth >= 2 * product.depth.span)) depth /= 2;
    fits = items() <= target.max_group_size && local_bytes() <= target.local_memory_bytes;
    // Deep products get their groups from blocks of the depth.
    const int64_t groups = tiles() * ceil_div(product.depth.span, 4 * tuning::shortest_product_block(target));
    const bool idles = groups < target.compute_units && rows * columns > 64 * 64;
    if ((fits && !idles) || rows * columns == 32 * 16) break;
    (rows >= 2 * columns && rows > 32 ? rows : columns > 16 ? columns : rows) /= 2;
  }
  count = tiles();
}

int64_t depth_per_group(const Stage& stage, const Target& target) {
  const int64_t depth = Contraction(stage).depth.span;
  // A CPU's blocks ignore its count of cores, which keeps a sum the same from machine to machine.
  const int64_t wanted = target.gpu_schedules ? 2 * target.compute_units : 16;
  const int64_t blocks =
      std::min(wanted / ProductTiles(stage, target).count, depth / tuning::shortest_product_block(target));
  return std::min(round_up(ceil_div(depth, std::max<int64_t>(blocks, 1)), 64), tuning::longest_product_block);
}

}  // namespace sinter::jit
