// Recurrences along an axis. A GPU's item takes all the steps of one line, and a CPU's those of a few vectors of lines.

#include "base/containers.hpp"
#include "cost/instructions.hpp"
#include "schedule/choose.hpp"
#include "schedule/cpu_sweep.hpp"
#include "transform/axes.hpp"
#include "tuning.hpp"

namespace sinter::jit {
namespace {

/// For the lines at which `var` has these values.
void take_steps(TreeBuilder& tree, const Stage& stage, const Var& var, const std::vector<Index>& lines) {
  Builder& builder = tree.builder();
  const Stores stores = substitute_each(builder, stage.stores, var, lines);
  Exprs carried, firsts, next;
  for (const Exprs& copy : builder.substitute_each(stage.operands, var, lines)) {
    carried.insert(carried.end(), copy.begin(), copy.begin() + std::ssize(copy) / 2);
    next.insert(next.end(), copy.begin() + std::ssize(copy) / 2, copy.end());
  }
  for (Expr value : carried) firsts.push_back(value->operands[0]);
  Exprs roots = roots_of(stores);
  append(roots, next);

  tree.compute(roots);
  tree.add(statements::Declare{carried, firsts});
  tree.loop(stage.step.value(), carried, [&] {
    // A step reads all before it writes, and two of its stores may be to one place.
    tree.compute(roots);
    for (const Store& store : stores) tree.write({store});
    return next;
  });
}

void on_gpu(TreeBuilder& tree, Stage& stage) {
  const Var line = flatten_axes(tree.builder(), stage, std::vector<Var>(stage.domain));
  // Lines are often few, and small groups spread them over the most units.
  const int64_t items = std::min<int64_t>(2 * tuning::warp_items, tree.target().max_group_size);
  const int64_t groups = ceil_div(line.extent(), items);
  const Index first = Index(tree.groups(groups)) * items;
  const Var item = tree.let(first + tree.items(items), {0, groups * items});
  tree.when(tree.builder().less(item, line.extent()),
            [&] { take_steps(tree, stage, line, {tree.let(item, line.range)}); });
}

void on_cpu(TreeBuilder& tree, Stage& stage) {
  if (stage.domain.empty()) flatten_axes(tree.builder(), stage, {});
  Builder& builder = tree.builder();
  const Var across = stage.domain.back();
  const int64_t extent = across.extent();
  Vectors vectors{choose_vectors(stage.roots(), across, extent).width, 1};
  // Each step waits for the last, so only other lines can fill the time. Lines that lie apart would crowd the cache.
  const bool are_adjacent = all_of(stage.stores, [&](const Store& store) { return store.index.stride(across) <= 1; });
  if (are_adjacent && extent >= 16 * vectors.width && 2 * text_size(stage.roots()) <= tuning::max_unrolled_text)
    vectors.copies = 2;

  const int64_t span = vectors.span();
  const int64_t whole = extent / span;
  Shape counts = stage.shape();
  counts[counts.size() - 1] = ceil_div(extent, span);
  const std::vector<Var> at = tree.grid(counts);
  for (size_t axis = 0; axis + 1 < at.size(); ++axis) tree.bind(stage.domain[axis], at[axis]);
  // Its range keeps both tests, so that the text is the same for any extent.
  const Var block = tree.let(at.back(), {0, whole + 1});
  tree.when(builder.less(block, whole), [&] {
    const Index start = Index(tree.let(block, {0, std::max<int64_t>(whole - 1, 0)})) * span;
    take_steps(tree, stage, across, progression(start + tree.lanes(vectors.width), vectors.copies, vectors.width));
  });
  tree.when(builder.less(whole - 1, block), [&] {
    tree.loop({across, whole * span, extent, 1, span}, [&] { take_steps(tree, stage, across, {across}); });
  });
}

}  // namespace

Schedule recurrence(TreeBuilder& tree, Stage stage) {
  tree.target().gpu_schedules ? on_gpu(tree, stage) : on_cpu(tree, stage);
  return tree.finish("a recurrence");
}

}  // namespace sinter::jit
