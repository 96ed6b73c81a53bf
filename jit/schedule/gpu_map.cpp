// Element-wise work on a GPU, with any reductions that one item can run. An item takes several elements, so that
// enough loads are in flight and a Philox block's words are all used.

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/choose.hpp"
#include "schedule/reductions.hpp"
#include "transform/axes.hpp"
#include "transform/vector_access.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

int64_t elements_per_item(Builder& builder, const Stage& stage, const Var& flat, const Target& target) {
  const Exprs roots = stage.roots();
  const int64_t text = text_size(roots);
  // Elements in different blocks of a split reduction could not share its loop.
  for (Expr reduction : find_all<forms::Reduction>(roots)) {
    if (!suits_vector_access(builder, reduction->axes[0].begin, flat, tuning::gpu_lanes)) return 1;
  }
  if (!find_all<forms::Draw>(roots).empty() && text <= tuning::gpu_item_text) return tuning::gpu_lanes;
  // Long loops keep an item busy, and then the count of items is what matters.
  const int64_t enough_items = 2 * tuning::items_to_fill_unit(target) * target.compute_units;
  if (work(roots) > 2 * static_cast<double>(text) && stage.size() < enough_items) return 1;
  const bool is_wide =
      2 * std::ssize(find_all<forms::Load>(roots)) > tuning::max_early_loads || stage.stores.size() > 8;
  int64_t lanes = is_wide ? tuning::gpu_lanes / 2 : tuning::gpu_lanes;
  while (lanes > 1 && lanes * text > tuning::gpu_item_text) lanes /= 2;
  return lanes;
}

/// Neighbouring elements suit vectors. Otherwise an item's elements lie a group apart, and its accesses coalesce.
bool prefers_neighbours(Builder& builder, const Stage& stage, const Var& flat, int64_t lanes, const Target& target) {
  const auto needs_neighbours = [&](Expr expr) {
    return expr->is<forms::Draw>() || (expr->is<forms::Reduction>() && expr->axes[0].begin.uses(flat));
  };
  if (any_of(reachable(stage.roots()), needs_neighbours)) return true;
  if (flat.extent() % lanes != 0 || target.sizes_vary) return false;
  int balance = 0;
  for (const Store& store : stage.stores) balance += suits_vector_access(builder, store.index, flat, lanes) ? 1 : -2;
  for (Expr load : find_all<forms::Load>(stage.roots())) {
    if (load->free.has(flat)) balance += suits_vector_access(builder, load->indices[0], flat, lanes) ? 1 : -1;
  }
  return balance > 0;
}

bool replaces(const Store& store) { return store.mode == Store::Mode::replace; }

bool writes_part_in_place(const Stage& stage) {
  const Store& store = stage.stores[0];
  return replaces(store) && store.memory->size > stage.size() &&
         all_of(stage.stores, [&](const Store& other) { return other.memory == store.memory; }) &&
         any_of(find_all<forms::Load>(stage.roots()), [&](Expr load) { return load->memory() == store.memory; });
}

/// Where an item's elements go atomically to the same place one after another, only the last does, with them all.
void combine_runs(Builder& builder, Stores& stores) {
  for (size_t i = 1; i < stores.size(); ++i) {
    Store& before = stores[i - 1];
    Store& store = stores[i];
    const bool adds = store.mode == Store::Mode::add_atomically;
    if ((!adds && store.mode != Store::Mode::max_atomically) || store.index != before.index) continue;
    Expr is_same = builder.both(store.guard, builder.apply(Opcode::equal, {before.offset, store.offset}));
    Expr both = builder.apply(adds ? Opcode::add : Opcode::maximum, {before.value, store.value});
    store.value = builder.select(builder.both(before.guard, is_same), both, store.value);
    before.guard = builder.both(before.guard, builder.apply(Opcode::logical_not, {is_same}));
  }
}

}  // namespace

Schedule gpu_map(TreeBuilder& tree, Stage stage) {
  Builder& builder = tree.builder();
  const bool large = tree.is_specialised();
  const Var flat = flatten_axes(builder, stage, std::vector<Var>(stage.domain));
  const int64_t size = flat.extent();
  const int64_t items = std::min<int64_t>(tuning::gpu_group, tree.target().max_group_size);
  const int64_t lanes = large ? elements_per_item(builder, stage, flat, tree.target()) : 1;
  const bool neighbours = lanes == 1 || prefers_neighbours(builder, stage, flat, lanes, tree.target());
  const int64_t groups = ceil_div(size, items * lanes);
  const Index first_item = Index(tree.groups(groups)) * items;
  const Var id = tree.items(items);
  ReductionLowering(builder, !large ? 1 : lanes == 1 ? 8 : 4).lower(stage.stores);

  const auto write = [&](const std::vector<Index>& elements) {
    // The guard is made for a variable of the wider range, since it would fold away for the domain's own.
    const Var padded = builder.var(groups * items * lanes + 1);
    Stores stores = substitute(builder, stage.stores, flat, padded);
    restrict_to(builder, stores, builder.less(padded, size));
    stores = substitute_each(builder, stores, padded, elements);
    if (large && !tree.target().sizes_vary) vectorize_loads(builder, stores);
    combine_runs(builder, stores);
    tree.write(stores);
  };
  if (neighbours) {
    const int64_t count = ceil_div(size, lanes);
    const Var item = tree.let(first_item + id, {0, groups * items});
    tree.when(builder.less(item, count), [&] {
      write(progression(Index(tree.let(item, {0, count - 1})) * lanes, lanes));
    });
  } else if (writes_part_in_place(stage) || (tree.target().sizes_vary && all_of(stage.stores, replaces))) {
    // Past the end lies what others write, and tests of it vary with the size. So an item repeats its last element.
    const Var item = tree.let(first_item * lanes + id, {0, groups * items * lanes});
    tree.when(builder.less(item, size), [&] {
      const Var first = tree.let(item, {0, size - 1});
      const Var left = builder.var(size + lanes * items);
      tree.bind(left, Index(size - 1) - first);
      const Var more = tree.let(div(left, items), {0, lanes + size / items});
      std::vector<Index> elements;
      for (int64_t lane = 0; lane < lanes; ++lane)
        elements.emplace_back(tree.let(min(more, lane) * items + first, flat.range));
      tree.write(substitute_each(builder, stage.stores, flat, elements));
    });
  } else {
    write(progression(tree.let(first_item * lanes + id, (first_item * lanes + id).range()), lanes, items));
  }
  return tree.finish("element-wise, " + std::to_string(lanes) + " an item");
}

}  // namespace sinter::jit
